#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# The DSCP of hosts and switches, as the wire sees it.
# shellcheck disable=SC2317 # lab_run calls the cases by name

# shellcheck source=selftests/lab/jobs.sh
. "$(dirname "$0")/jobs.sh"

# count_marks ip|ip6: a counter for the hosts' packets as they are tuned, before
# and after, one for the switch's, and one for all that is marked otherwise.
count_marks() {
	local ect="$1 ecn { ect0, ce }"

	filter 'meta l4proto != udp accept' 'udp sport 23001 accept' 'udp dport 23001 accept' \
		'@th,64,8 0xe1 accept comment "liveness probes"' \
		"udp sport != 23000 $1 dscp 26 $ect counter accept" \
		"udp sport != 23000 $1 dscp 10 $ect counter accept" \
		"udp sport 23000 $1 dscp 46 $ect counter accept" counter
}

# marks CONDITION: over the counters of count_marks: host, tuned, switch and other.
marks() {
	local n

	mapfile -t n < <(on wire nft list table bridge test | grep -oP 'counter packets \K\d+')
	echo "host=${n[0]} tuned=${n[1]} switch=${n[2]} other=${n[3]}" >"$TMP/marks.0.out"
	satisfies "$(<"$TMP/marks.0.out")" "$1"
}

# count_a_sum ip|ip6 CONDITION: waits for a sum that meets the condition, resets
# the counters, and waits for another.
count_a_sum() {
	mark
	await "$2"
	count_marks "$1"
	mark
	await "$2"
}

# expect_marks ip|ip6 CONDITION
expect_marks() {
	configure_switch switch0 'dscp = 46'
	INA_JOB=7 INA_TUNE=dscp=26 start_stream
	count_a_sum "$@"
	marks 'host > 0 && tuned == 0 && switch > 0 && other == 0'
	on host0 ina tune --job 7 dscp=10
	on host1 ina tune --job 7 dscp=10
	wait_until "$patience" only_the_new_mark "$@"
	end_stream
}

only_the_new_mark() {
	count_a_sum "$@"
	marks 'host == 0 && tuned > 0 && switch > 0 && other == 0'
}

sockets_mark_ipv4() {
	lab --ranks 2 --rate 100mbit --ecn 20mbit
	expect_marks ip 'merged > 0 && ecn > 0'
}

sockets_mark_ipv6() {
	[[ -e /proc/net/if_inet6 ]] || skip "needs IPv6"
	lab --ranks 2 --rate 100mbit --ipv6
	expect_marks ip6 'merged > 0'
}

xdp_marks_ipv4() {
	xdp_lab --ranks 2 --rate 100mbit --ecn 20mbit
	expect_marks ip 'merged > 0 && sent_xdp > 0 && ecn > 0'
	expect_match 'merged in XDP' "$INA_LAB/switch0/inad.log"
}

xdp_marks_ipv6() {
	[[ -e /proc/net/if_inet6 ]] || skip "needs IPv6"
	xdp_lab --ranks 2 --rate 100mbit --ipv6
	expect_marks ip6 'merged > 0 && sent_xdp > 0'
	expect_match 'merged in XDP' "$INA_LAB/switch0/inad.log"
}

lab_run {sockets_mark,xdp_marks}_ipv{4,6}
