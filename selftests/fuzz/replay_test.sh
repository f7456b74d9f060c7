#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# Each fuzz target on its seeds, among them the inputs that once found a fault,
# and on a fixed series of changes to them.
# shellcheck disable=SC2317 # ktap_run calls them by name

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"

here=$INA_SOURCE/selftests/fuzz
targets=()

replay() {
	local program=$INA_BUILD/selftests/fuzz/$1 runs=400

	[[ -x $program ]] || skip "not built; see make deps"
	case $1 in
	host | daemon | remote) runs=60 ;;
	state) runs=25 ;;
	esac
	expect_status 0 "$program" "$runs" "$here/seeds/$1"/*
}

for source in "$here"/*_fuzz.c; do
	target=$(basename "$source" _fuzz.c)
	targets+=("${target}_target")
	eval "${target}_target() { replay $target; }"
done

ktap_run "${targets[@]}"
