#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# The plugin's declarations against NCCL's own, in the checkout that
# $INA_NCCL_SOURCE names. Release 2.30 has every version that the plugin has.
# shellcheck disable=SC2317 # ktap_run calls them by name

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"

# prepare [SED-SCRIPT]: our header, changed by the script, and what NCCL's need.
prepare() {
	local name

	[[ -n ${INA_NCCL_SOURCE-} ]] || skip "INA_NCCL_SOURCE names no checkout of NCCL"
	[[ -e $INA_NCCL_SOURCE/src/include/plugin/net/net_v12.h ]] ||
		fail "$INA_NCCL_SOURCE is no checkout of NCCL 2.30 or later"
	need_command g++
	mkdir -p "$TMP/nccl"
	sed "${1-}" "$INA_SOURCE/userspace/nccl/abi.h" >"$TMP/nccl/abi.h"
	# shellcheck disable=SC2016 # they are placeholders of NCCL's build
	sed 's/${nccl:[A-Za-z]*}/1/' "$INA_NCCL_SOURCE/src/nccl.h.in" >"$TMP/nccl.h"
	for name in runtime fp16 bf16 fp8; do
		echo 'typedef struct stream *cudaStream_t;' >"$TMP/cuda_$name.h"
	done
}

compare() {
	g++ -std=c++17 -fsyntax-only -I"$TMP" "-I$INA_NCCL_SOURCE"/src/include{,/plugin} \
		"$INA_SOURCE/selftests/nccl/headers.cc"
}

the_declarations_agree() {
	prepare
	compare
}

a_wrong_declaration_is_found() {
	local fault

	for fault in 's/NCCL_DECLARE_MEMORY(v6)/NCCL_DECLARE_MEMORY(v8)/;regMr' \
		's/NCCL_DEVICE_V9(8)/NCCL_DEVICE_V9(4)/;ncclNetProperties_v12_t' \
		's/uint32_t bytes/int bytes/;size' 's/int16_t rail/int16_t pad, rail/;railId'; do
		prepare "${fault%;*}"
		expect_status 1 compare
		expect_match "assertion failed: ${fault##*;}" "$TMP/stderr"
	done
}

ktap_run the_declarations_agree a_wrong_declaration_is_found
