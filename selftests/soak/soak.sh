#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# soak.sh SECONDS SEED: builds the soak's lab, and runs it there. See soak.c.
set -eu

build=${INA_BUILD:-$(dirname "$0")/../../build}
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT

# The lab takes the inad beside ina. Copies also outlast a rebuild.
cp "$build/bin/ina" "$build"/selftests/soak/{soak,rank,inad} "$folder"
# ASan's usual quarantine would grow for longer than the soak lasts.
export ASAN_OPTIONS=quarantine_size_mb=2:malloc_context_size=8 SOAK_FOLDER=$folder
# In a guest the module owns the flows, on links that an emulated CPU keeps up with.
engine=user rate=10mbit
[[ -z ${INA_GUEST-} ]] || engine=module rate=1mbit
# Floats and integers take turns, so both XDP and the workers merge. On two hosts
# only the steady job, which asks for it, has the fast path.
# shellcheck disable=SC2016 # the ranks' shells expand it
"$folder/ina" lab run --ranks 4 --racks 2 --rate $rate --loss 0.05% --slots 64 --engine $engine \
	--switch xdp --fast-path on -- sh -ec '[ "$INA_RANK" = 0 ] || exit 0
		for host in host2 host3; do
			"$SOAK_FOLDER/ina" lab daemon $host stop
			sed -i "s/^fast_path = on/fast_path = auto/" "$INA_LAB/$host/inad.conf"
			"$SOAK_FOLDER/ina" lab daemon $host start
		done
		exec "$@"' sh "$folder/soak" "$@"
