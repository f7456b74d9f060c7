#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# Sums have the same bits on every path, and take the path that they should.
# shellcheck disable=SC2317 # lab_run calls the cases by name

# shellcheck source=selftests/lab/jobs.sh
. "$(dirname "$0")/jobs.sh"

# same_bits CONDITION LAB-OPTION...: the condition shows which path ran.
same_bits() {
	[[ $* != *--ipv6* || -e /proc/net/if_inet6 ]] || skip "needs IPv6"
	lab --ranks 8 "${@:2}"
	[[ -z ${INA_GRADIENTS-} ]] || expect_real_gradients engine
	expect_same_bits --count 300001
	expect_ranks "$1"
}

fast='fast_path && sent_xdp > 0' slow='!fast_path && sent_xdp == 0'
merging='merged > 0' direct='endpoints == 0 && merged == 0'

xdp_switch() { same_bits "$fast && $merging"; }
xdp_switch_no_fast_path() { same_bits "$slow && $merging" --fast-path off; }
user_switch() { same_bits "$fast && $merging" --switch user; }
user_switch_no_fast_path() { same_bits "$slow && $merging" --switch user --fast-path off; }
no_switch() { same_bits "$fast && $direct" --switch none; }
no_switch_no_fast_path() { same_bits "$slow && $direct" --switch none --fast-path off; }
few_slots() { same_bits "$fast && $merging && collided > 0" --slots 16 --rate 100mbit; }
ipv6() { same_bits "$fast && $merging && payload_bytes == 1376" --ipv6; }
racks() { same_bits "$fast && $merging" --racks 3; }
one_armed() { same_bits "$fast && $merging && endpoints_up == 4" --one-armed 4; }

lanes() {
	export INA_LANES=4
	same_bits "$fast && $merging && lost > 0" --loss 1%
	expect_match '^ina: 4 lanes' "$TMP/job.0.err"
}

loss_1() {
	same_bits "$fast && $merging && lost > 0" --loss 1%
	expect_total resent_xdp
}

loss_10() { same_bits "$fast && $merging && resent_xdp > 0" --loss 10%; }
loss_10_no_fast_path() { same_bits "$slow && $merging && resent > 0" --loss 10% --fast-path off; }
loss_10_user_switch() { same_bits "$fast && $merging && resent > 0" --loss 10% --switch user; }
loss_10_no_switch() { same_bits "$fast && $direct && resent > 0" --loss 10% --switch none; }
loss_1_racks_ipv6() { same_bits "$fast && $merging && lost > 0" --loss 1% --racks 2 --ipv6; }
loss_1_one_armed() { same_bits "$fast && $merging && lost > 0" --loss 1% --one-armed 8; }

# With INA_GRADIENTS the cases above sum those too.
real_gradients() {
	need_gradients
	lab --ranks 8 --rate 100mbit
	expect_real_gradients engine
}

a_steady_transfer_is_in_xdp_and_merged() {
	lab --ranks 8 --rate 50mbit
	run_job --count 2097152 --repeat 2
	expect_ranks 'sent_xdp * 100 >= sent * 90 && merged * 100 >= fragments * 95'
}

# carried PORT: prints the payload that a shaper of the wire has sent.
carried() {
	on wire tc -s -j qdisc show dev "$1" | jq '.[0] | .bytes - .packets * (14 + 20 + 8 + 64)'
}

# expect_thin_uplinks SWITCH...
expect_thin_uplinks() {
	local count=524288 repeat=2 link bytes most=0

	need_command jq tc
	run_job --count "$count" --repeat "$repeat"
	for link in "${@/%/-up}" "${@/%/-down}"; do
		bytes=$(carried "$link")
		((bytes >= 4 * count * repeat && bytes * 100 <= 4 * count * repeat * 115)) ||
			fail "$link carried $bytes bytes for $((4 * count * repeat))"
		((bytes < most)) || most=$bytes
	done
	note "at most $most bytes on an uplink for $((4 * count * repeat))"
	expect_ranks "$mostly_merged"
}

uplinks_carry_the_message_once() {
	lab --ranks 16 --racks 4 --rate 25mbit
	expect_thin_uplinks switch{0..3}
}

# hang_under SWITCH PARENT: moves its uplink from the spine.
hang_under() {
	power_off "$1"
	on spine ip link set "$1" netns "$INA_LAB/$2/net"
	on "$2" ip link set "$1" master br0 up
	sed -i "s/^parent = .*/parent = $(<"$INA_LAB/$2/address")/" "$INA_LAB/$1/inad.conf"
	ina lab daemon "$1" start
}

#   switch1 -- switch0 -- spine -- switch2 -- switch3, with two hosts on each switch
three_levels() {
	lab --ranks 8 --racks 4 --rate 25mbit
	power_off spine
	hang_under switch1 switch0
	hang_under switch3 switch2
	ina lab daemon spine start
	expect_thin_uplinks switch{0..3}
	expect_match 'merged in XDP' "$INA_LAB/spine/inad.log"
	expect_same_bits --count 300001
}

two_jobs_share_hosts_and_switch() {
	lab --ranks 4 --rate 50mbit
	serve_metrics switch0
	job=one start_stream
	job=two INA_ROOT=10.23.0.1:23003 start_job "${stream[@]}" --seed 2
	job=two await 1
	mark
	for job in one two; do
		await "$mostly_merged && sent_xdp > 0"
	done
	expect_metrics switch0 'switch_jobs_xdp == 2'
	job=one end_stream
	job=two end_stream
}

lab_run {xdp,user,no}_switch{,_no_fast_path} few_slots ipv6 racks one_armed lanes \
	loss_1{,_racks_ipv6,_one_armed} loss_10{,_no_fast_path,_user_switch,_no_switch} \
	real_gradients a_steady_transfer_is_in_xdp_and_merged uplinks_carry_the_message_once \
	three_levels two_jobs_share_hosts_and_switch
