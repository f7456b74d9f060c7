#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# Float sums, digests and fixed point have the same bits in scalar code, with AVX2
# and with NEON.
# shellcheck disable=SC2317 # ktap_run calls them by name

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"

digest_here() {
	local status=0

	"$INA_BUILD/selftests/lib/coding_digest" >"$TMP/here" || status=$?
	cat "$TMP/here"
	[ "$status" != 4 ] || skip "libina uses no vector unit of this processor"
	[ "$status" = 0 ]
}

this_vector_unit_gives_the_scalar_bits() {
	digest_here
	expect_match '^float64 in 8 bytes: [0-9a-f]{16}$' "$TMP/here"
}

# build_for_arm64 NAME ARGUMENT... builds $TMP/NAME.
build_for_arm64() {
	need_command aarch64-linux-gnu-gcc qemu-aarch64
	[ -e "$(aarch64-linux-gnu-gcc -print-file-name=libm.a)" ] ||
		skip "needs libc6-dev-arm64-cross"
	cd "$INA_SOURCE" || return
	aarch64-linux-gnu-gcc -O2 -static -D_GNU_SOURCE -fno-strict-aliasing -Wall -Werror \
		-Iinclude -Iinclude/uapi -Iuserspace -o "$TMP/$1" "${@:2}" -lm
}

neon_gives_the_same_bits_under_qemu() {
	build_for_arm64 digest selftests/lib/{coding_digest,values}.c \
		userspace/lib/math/coding{,_vector}.c
	digest_here
	qemu-aarch64 "$TMP/digest" | diff "$TMP/here" -
	[ "${PIPESTATUS[0]}" = 0 ]
}

neon_passes_the_tests_of_floats_and_digests_under_qemu() {
	local name tools

	tools=$("$INA_SOURCE/scripts/kernel.sh" tools)
	for name in digest floats; do
		build_for_arm64 "$name" -isystem "$tools/tools/testing/selftests" \
			selftests/lib/{"$name"_test,floats_oracle}.c userspace/lib/math/isa*.c
		qemu-aarch64 "$TMP/$name" >"$TMP/output" || fail "$(cat "$TMP/output")"
	done
	expect_match 'testing NEON' "$TMP/output"
}

ktap_run this_vector_unit_gives_the_scalar_bits neon_gives_the_same_bits_under_qemu \
	neon_passes_the_tests_of_floats_and_digests_under_qemu
