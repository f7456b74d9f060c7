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
# shellcheck disable=SC2016 # the ranks' shells expand it
"$folder/ina" lab run --ranks 4 --racks 2 --rate 10mbit --loss 0.05% --slots 64 --engine user -- \
	sh -c '[ "$INA_RANK" != 0 ] || exec "$@"' sh "$folder/soak" "$@"
