#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# Float coding gives the same bits in scalar code, with AVX2 and with NEON.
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

neon_gives_the_same_bits_under_qemu() {
	need_command aarch64-linux-gnu-gcc qemu-aarch64
	[ -e "$(aarch64-linux-gnu-gcc -print-file-name=libm.a)" ] ||
		skip "needs libc6-dev-arm64-cross"
	digest_here
	cd "$INA_SOURCE" || return
	aarch64-linux-gnu-gcc -O2 -static -D_GNU_SOURCE -fno-strict-aliasing -Wall -Werror \
		-Iinclude -Iinclude/uapi -Iuserspace -o "$TMP/digest" \
		selftests/lib/{coding_digest,values}.c userspace/lib/math/coding{,_vector}.c -lm
	qemu-aarch64 "$TMP/digest" | diff "$TMP/here" -
	[ "${PIPESTATUS[0]}" = 0 ]
}

ktap_run this_vector_unit_gives_the_scalar_bits neon_gives_the_same_bits_under_qemu
