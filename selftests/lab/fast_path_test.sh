#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# The hosts' XDP program: what it carries, and what a job does when it breaks.
# shellcheck disable=SC2317,SC2016 # lab_run calls the cases; awk expands

# shellcheck source=selftests/lab/jobs.sh
. "$(dirname "$0")/jobs.sh"

fast_lab() {
	need_command ethtool jq
	lab --ranks 3 --switch user --fast-path on "$@"
}

# Without GRO, a veth drops what its peer's XDP program sends.
set_gro() {
	on switch0 ethtool -K host1 gro "$1"
}

every_type_is_cut_in_jumbo_frames() {
	local type r

	fast_lab --mtu 9000 --offloads off
	for type in int32 int64 half bfloat16 float double; do
		for r in 0 1 2; do
			start_rank "$r" ina bench -b 3M -e 3M -n 1 -w 0 -d "$type"
		done
		end_job
		expect_match 'payload 8896 bytes' "$TMP/job.0.err"
		expect_match ' [1-9][0-9.]*% of [0-9]+ packets sent from XDP' "$TMP/job.0.err"
	done
}

# UDP's InDatagrams counts a GRO batch as one datagram.
datagrams_taken() {
	on "$1" awk '$1 == "Udp:" && $2 ~ /^[0-9]/ { print $2 }' /proc/net/snmp
}

what_xdp_sends_is_joined_by_gro() {
	local total=0 r

	fast_lab
	no_early_time_outs
	run_job --count 4000000
	for r in 0 1 2; do
		result "$r" sent_xdp
		total=$((total + result))
	done
	note "$(datagrams_taken switch0) datagrams for $total frames"
	(($(datagrams_taken switch0) < total)) ||
		fail "$(datagrams_taken switch0) datagrams for $total frames from XDP"
}

frames_are_dropped_from_the_start() {
	fast_lab
	set_gro off
	expect_same_bits --count 300001
	expect_ranks '(fast_path && sent_xdp > 0) == (rank != 1)'
	result 1 sent_xdp
	((result == 0))
	INA_REQUIRE=fast-path start_job --count 1000
	expect_ends 1
	expect_match 'the frames that XDP sends do not arrive' "$TMP/job.1.err"
}

frames_are_dropped_in_mid_job() {
	fast_lab
	start_stream
	await 'sent_xdp > 0'
	set_gro off
	mark
	await 'rank != 1 || sent_xdp == 0'
	note "goes on after $took ms"
	set_gro on
	mark
	await 'sent_xdp > 0'
	end_stream
	expect_ranks 'wrong == 0'
}

lab_run every_type_is_cut_in_jumbo_frames what_xdp_sends_is_joined_by_gro \
	frames_are_dropped_{from_the_start,in_mid_job}
