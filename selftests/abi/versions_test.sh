#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# A peer of another version gets a refusal that says so, and so does the user.
# Version 1 stands for the earlier ones, and 15 for the later.
# shellcheck disable=SC2317 # ktap_run calls them by name

# shellcheck source=selftests/abi/common.sh
. "$(dirname "$0")/common.sh"

wire=$(sed -n 's/^#define INA_WIRE_VERSION //p' "$INA_SOURCE/include/uapi/linux/ina_wire.h")
other=("${python[@]}" "$here/other_version.py")

begin() {
	need_network
	cd "$TMP"
	make_key
	trap 'kill -KILL $(jobs -p) 2>/dev/null || true; wait' EXIT
	export INA_WORLD_SIZE=2 INA_ROOT=127.0.0.1:23100 INA_JOB=7 INA_KEY=released \
		INA_SHM=off INA_ENGINE=user INA_AGENT=agent INA_TIMEOUT=60
}

# run_inad LINE...
run_inad() {
	printf '%s\n' version=1 key_file=key socket=agent state_dir=state "$@" >inad.conf
	inad --config inad.conf 2>inad.log &
	wait_until 30 grep -qsw ready inad.log
}

# job_fails EXTENDED-REGEX: a job that needs a switch does, with that reason.
job_fails() {
	export INA_REQUIRE=switch
	INA_RANK=1 rank barrier 2>rank1.log &
	INA_RANK=0 expect_status 1 rank barrier
	wait $! || true
	cat rank1.log >>"$TMP/stderr"
	expect_match "$1" "$TMP/stderr"
}

rank_0_refuses_a_hello() {
	local version

	begin
	for version in 1 15; do
		"${other[@]}" rank "$version" >answer &
		INA_RANK=0 expect_status 1 rank barrier
		expect_match "EPROTO: .*rank 1 .*speaks version $version .* version $wire;" "$TMP/stderr"
		wait $!
		expect_match "^refused by version $wire\$" answer
	done
}

a_rank_understands_a_version_packet() {
	begin
	"${other[@]}" root 15 >heard &
	INA_RANK=1 expect_status 1 rank barrier
	expect_match "EPROTO: .*rank 0 .*speaks version 15 .* version $wire;" "$TMP/stderr"
	wait $!
	expect_match "^hello of version $wire\$" heard
}

a_switch_refuses_a_join() {
	begin
	run_inad '[switch]'
	"${other[@]}" host 1 >answer
	expect_match '^refused by version [2-9]$' answer
	wait_until 30 grep -q 'refused a join from 127.0.0.1: it speaks version 1,' inad.log
}

a_host_understands_a_switchs_refusal() {
	begin
	"${other[@]}" switch 15 &
	wait_until 30 grep -q ":$(printf %X 23001) " /proc/self/net/udp
	run_inad '[host]' endpoint=127.0.0.1
	job_fails 'its inad is of another version'
}

inad_refuses_a_libina() {
	local version

	begin
	run_inad '[host]'
	for version in 1 15; do
		"${other[@]}" libina "$version" >reasons
		[[ $(grep -c "^libina speaks version $version to inad" reasons) == 2 ]] ||
			fail "the reasons for no fast path and no switch are: $(<reasons)"
	done
}

libina_refuses_an_inad() {
	begin
	"${other[@]}" inad 1 &
	wait_until 30 test -S agent
	job_fails 'inad speaks version 1, and this libina version [2-9]'
}

ktap_run rank_0_refuses_a_hello a_rank_understands_a_version_packet a_switch_refuses_a_join \
	a_host_understands_a_switchs_refusal inad_refuses_a_libina libina_refuses_an_inad
