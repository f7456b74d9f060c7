#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# Jobs that lose a rank or a host. The time-out outlasts every case.
# shellcheck disable=SC2317 # lab_run calls the cases by name

# shellcheck source=selftests/lab/jobs.sh
. "$(dirname "$0")/jobs.sh"

# all_say PATTERN RANK...
all_say() {
	local rank

	for rank in "${@:2}"; do
		wait_until "$patience" grep -qE "$1" "$TMP/$job.$rank.out" "$TMP/$job.$rank.err"
	done
}

# start_survivors RANKS-PER-HOST
start_survivors() {
	local r

	for ((r = 0; r < INA_WORLD_SIZE; r++)); do
		host=host$((r / $1)) INA_TIMEOUT=600 start_rank "$r" "$INA_BUILD/examples/survive"
	done
	# shellcheck disable=SC2046
	all_say summing $(seq 0 $((INA_WORLD_SIZE - 1)))
}

a_host_loses_both_ranks_behind_an_icmp_filter() {
	lab --ranks 3 --rate 100mbit
	filter 'ip protocol icmp drop'
	INA_WORLD_SIZE=6 start_survivors 2
	kill -KILL "${pid[$job.0]}" "${pid[$job.1]}"
	all_say 'failed: rank [01](, rank 1)? ended without leaving' 2 3 4 5
	all_say 'summing: rank . of 4' 2 3 4 5
	# Only the new rank 0 logs.
	expect_match '^ina: switch endpoint .* is in use' "$TMP/$job.2.err"
}

icmp_tells_without_inad() {
	[[ -e /proc/net/if_inet6 ]] || skip "needs IPv6"
	lab --ranks 3 --rate 100mbit --ipv6 --switch none --fast-path off
	INA_AGENT=$TMP/none start_survivors 1
	kill -KILL "${pid[$job.0]}"
	all_say 'failed: rank 0 ended without leaving' 1 2
	all_say 'summing: rank . of 2' 1 2
}

a_stopped_rank_is_waited_for_and_a_cut_off_one_gets_no_job() {
	lab --ranks 3 --rate 100mbit
	INA_HOST_TIMEOUT=2 start_survivors 1
	kill -STOP "${pid[$job.0]}"
	sleep 2.6
	expect_status 1 grep failed "$TMP/$job".?.out
	kill -CONT "${pid[$job.0]}"
	filter 'ip saddr 10.23.0.1 drop' 'ip daddr 10.23.0.1 drop'
	all_say 'failed: rank 0 and its host sent nothing for 2 s' 1 2
	all_say 'summing: rank . of 2' 1 2
	all_say 'no quorum .* only 1 of the 3 .*: rank 1, rank 2$' 0
}

a_firewall_that_rejects_makes_no_second_job() {
	local rule='meta l4proto udp reject with icmp type port-unreachable'

	lab --ranks 3 --rate 100mbit
	start_survivors 1
	reject() {
		on "$1" nft "table ip wall { chain in { type filter hook input priority 0; $2 $rule; }; }"
	}
	reject host0 'iifname eth0' 2>/dev/null || skip "needs nftables' reject"
	reject host1 'ip saddr 10.23.0.1'
	reject host2 'ip saddr 10.23.0.1'
	all_say 'failed: rank 0 has closed ports' 1 2
	all_say 'summing: rank . of 2' 1 2
	all_say 'no quorum .* only 1 of the 3' 0
}

lab_run a_firewall_that_rejects_makes_no_second_job \
	a_host_loses_both_ranks_behind_an_icmp_filter icmp_tells_without_inad \
	a_stopped_rank_is_waited_for_and_a_cut_off_one_gets_no_job
