#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# The module builds for Debian's newest kernel without a warning, and sums there.
# All of its tests run there with: selftests/run.sh --kernel newest kmod bpf
# shellcheck disable=SC2317 # ktap_run calls them by name

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"

the_module_builds_and_sums() {
	local linux

	need_command qemu-system-x86_64
	linux=$("$INA_SOURCE/scripts/kernel.sh" newest 2>"$TMP/fetch") ||
		skip "cannot fetch the newest kernel: $(tail -n 1 "$TMP/fetch")"
	MAKEFLAGS='' expect_status 0 make -s -C "$INA_SOURCE" O="$INA_BUILD" CACHE="${linux%/*}" \
		WERROR=1 "$INA_BUILD/kmod/newest/ina.ko"
	! grep -i warning "$TMP/stderr" || fail "kbuild has warned"
	expect_status 0 "$INA_SOURCE/scripts/guest.sh" --kernel newest -- \
		"$INA_BUILD/selftests/kmod/blocks_test" -t a_large_message_leaves_in_whole_blocks
	expect_match 'pass:2 ' "$TMP/stdout"
}

ktap_run the_module_builds_and_sums
