#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# Sums in fixed point, whose integer words XDP can merge. They have the same bits
# on every path, and take the path that they should.
# shellcheck disable=SC2317 # lab_run calls the cases by name

# shellcheck source=selftests/lab/trees.sh
. "$(dirname "$0")/trees.sh"

# same_bits CONDITION LAB-OPTION...: the condition shows which path ran.
same_bits() {
	[[ $* != *--ipv6* || -e /proc/net/if_inet6 ]] || skip "needs IPv6"
	xdp_lab --ranks 8 "${@:2}"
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
jumbo_frames_no_offloads() { same_bits "$fast && $merging" --offloads off --mtu 9000; }
racks() { same_bits "$fast && $merging" --racks 3; }
one_armed() { same_bits "$fast && $merging && endpoints_up == 4" --one-armed 4; }

loss_1() {
	same_bits "$fast && $merging && lost > 0" --loss 1%
	expect_total resent_xdp
}

loss_10() { same_bits "$fast && $merging && resent_xdp > 0" --loss 10%; }
loss_10_no_fast_path() { same_bits "$slow && $merging && resent > 0" --loss 10% --fast-path off; }
loss_1_racks_ipv6() { same_bits "$fast && $merging && lost > 0" --loss 1% --racks 2 --ipv6; }
loss_1_one_armed() { same_bits "$fast && $merging && lost > 0" --loss 1% --one-armed 8; }

a_steady_transfer_is_in_xdp_and_merged() {
	xdp_lab --ranks 8 --rate 50mbit
	no_early_time_outs
	run_job --count 2097152 --repeat 2
	expect_ranks 'sent_xdp * 100 >= sent * 90 && merged * 100 >= fragments * 95'
}

uplinks_carry_the_message_once() {
	xdp_lab --ranks 16 --racks 4 --rate 25mbit
	expect_thin_uplinks switch{0..3}
}

#   switch1 -- switch0 -- spine -- switch2 -- switch3, with two hosts on each switch
three_levels() {
	xdp_lab --ranks 8 --racks 4 --rate 25mbit
	power_off spine
	hang_under switch1 switch0
	hang_under switch3 switch2
	ina lab daemon spine start
	expect_thin_uplinks switch{0..3}
	expect_match 'merged in XDP' "$INA_LAB/spine/inad.log"
	expect_same_bits --count 300001
}

two_jobs_share_hosts_and_switch() {
	xdp_lab --ranks 4 --rate 50mbit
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

lab_run {xdp,user,no}_switch{,_no_fast_path} few_slots ipv6 racks one_armed \
	jumbo_frames_no_offloads loss_1{,_racks_ipv6,_one_armed} loss_10{,_no_fast_path} \
	a_steady_transfer_is_in_xdp_and_merged uplinks_carry_the_message_once \
	three_levels two_jobs_share_hosts_and_switch
