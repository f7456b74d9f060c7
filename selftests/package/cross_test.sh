#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# The module's sources, as they are installed for DKMS, build for arm64.
# shellcheck disable=SC2317 # ktap_run calls them by name

# shellcheck source=selftests/package/common.sh
. "$(dirname "$0")/common.sh"

the_module_builds_for_arm64() {
	local headers sources

	need_command aarch64-linux-gnu-gcc apt-get modinfo
	headers=$("$INA_SOURCE/scripts/arm64-headers.sh")
	fresh_make -C "$INA_SOURCE" O="$INA_BUILD" install-dkms DESTDIR="$TMP" >/dev/null
	sources=$(echo "$TMP"/usr/src/ina-*)
	fresh_make -C "$headers" M="$sources" ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu- \
		KCFLAGS=-Werror modules
	readelf -h "$sources/ina.ko" >"$TMP/elf"
	expect_match 'Machine: +AArch64' "$TMP/elf"
	modinfo "$sources/ina.ko" >"$TMP/info"
	expect_match '^vermagic: .*-arm64 ' "$TMP/info"
}

ktap_run the_module_builds_for_arm64
