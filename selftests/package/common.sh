# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=bash
#
# What the tests of installed files share.

# shellcheck source=selftests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

# A make that hears nothing of the one that runs the tests.
fresh_make() {
	env -u MAKEFLAGS -u MAKELEVEL -u O -u WERROR -u PREFIX -u DESTDIR -u INA_BUILD \
		make -s -j"$(nproc)" "$@"
}

# $shared is a folder that lasts from case to case.
share_folder() {
	shared=$(mktemp -d)
	chmod 755 "$shared"
	trap 'rm -rf --one-file-system "$shared"' EXIT
}

# Builds the examples in $TMP, against whatever pkg-config finds.
build_outside() {
	local name flags

	eval "flags=($(pkg-config --cflags --libs ina))"
	for name in allreduce socket; do
		cp "$INA_SOURCE/examples/$name.c" "$TMP"
		(cd "$TMP" && cc -Wall -Werror -o $name $name.c "${flags[@]}")
	done
}

# two_ranks COMMAND... runs a job on loopback. Both ranks write to $TMP/ranks.
two_ranks() {
	local -x INA_WORLD_SIZE=2 INA_ROOT=127.0.0.1:$((31000 + RANDOM % 1000)) INA_TIMEOUT=30
	local -x INA_ENGINE=user INA_AGENT=$TMP/no-agent INA_KEY=$RANDOM$RANDOM
	local other

	: >"$TMP/ranks"
	INA_RANK=1 timeout 60 "$@" >>"$TMP/ranks" &
	other=$!
	INA_RANK=0 timeout 60 "$@" >>"$TMP/ranks"
	wait $other
}

# expect_working_library FILE: an outside program loads that libina, and sums.
expect_working_library() {
	local loaded

	build_outside
	loaded=$(ldd "$TMP/allreduce" | sed -n 's/.*libina.so.1 => \(.*\) (0x.*/\1/p')
	[[ $loaded -ef $1 ]] || fail "the program loads '$loaded', not $1"
	two_ranks "$TMP/allreduce"
	expect_match '^rank 0: the sum of 1 to 2 is 3$' "$TMP/ranks"
	expect_match '^rank 1: the sum of 1 to 2 is 3$' "$TMP/ranks"
}
