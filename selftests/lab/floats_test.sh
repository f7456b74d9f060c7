#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# Native floats. Every rank checks each value's error bound, and the bits depend on
# the config's groups alone: not on who adds them, or on what is lost or dies.
# shellcheck disable=SC2317 # lab_run calls the cases by name

# shellcheck source=selftests/lab/trees.sh
. "$(dirname "$0")/trees.sh"

count=300001
fast='fast_path && sent_xdp > 0' slow='!fast_path && sent_xdp == 0'
merging='merged > 0' direct='endpoints == 0 && merged == 0'

# same_bits CONDITION LAB-OPTION...: the condition shows which path ran.
same_bits() {
	[[ $* != *--ipv6* || -e /proc/net/if_inet6 ]] || skip "needs IPv6"
	lab --ranks 5 "${@:2}"
	expect_same_bits --count "$count"
	expect_ranks "$1"
}

# both_paths CONDITION LAB-OPTION...: by sockets, and then by the fast path.
both_paths() {
	same_bits "$slow && $1" "${@:2}"
	INA_REQUIRE=fast-path expect_same_bits --count "$count"
	expect_ranks "$fast && $1"
}

no_switch() { both_paths "$direct" --switch none; }
xdp_switch() { both_paths "$merging" --switch xdp; }
one_armed() { both_paths "$merging && endpoints_up == 3" --one-armed 3; }
ipv6() { both_paths "$merging && payload_bytes == 1376" --ipv6; }
mtu_576() { both_paths "$merging && payload_bytes < 576" --mtu 576; }
mtu_9000() { both_paths "$merging && payload_bytes > 1500" --mtu 9000; }
three_slots() { both_paths "collided > 0" --slots 3; }
loss_1() { both_paths "$merging && queries > 0" --loss 1%; }
loss_1_one_armed() { same_bits "$merging && queries > 0" --loss 1% --one-armed 5; }
loss_10() { same_bits "$merging && resent > 0" --loss 10% --fast-path off; }
loss_10_no_switch() { same_bits "$direct && resent > 0" --loss 10% --switch none --fast-path off; }

lanes() {
	export INA_LANES=4
	same_bits "$merging && queries > 0" --loss 1% --fast-path off
	expect_match '^ina: 4 lanes' "$TMP/job.0.err"
}

real_gradients() {
	need_gradients
	lab --ranks 8 --rate 100mbit
	expect_real_gradients engine
}

has_no_xdp() {
	! on "$1" ip link | grep -q xdp
}

by_default_batches_pass_whole() {
	same_bits "$slow && $merging"
	expect_match '^ina: fast path off: fast_path = auto' "$TMP/job.0.err"
	has_no_xdp host1
	has_no_xdp switch0
	(($(switch_counter switch0 answered) > 0))
	expect_whole_batch host1 switch0 host1
}

# expect_whole_batch FROM TO PORT: 45 datagrams of one send arrive as one packet.
expect_whole_batch() {
	local packets=/sys/class/net/$3/statistics/rx_packets before

	before=$(on "$2" cat "$packets")
	# shellcheck disable=SC2016 # Perl's variables
	on "$1" perl -MSocket -e 'socket(my $udp, AF_INET, SOCK_DGRAM, 0) or die;
		setsockopt($udp, 17, 103, 1440) or die; # SOL_UDP, UDP_SEGMENT
		send($udp, "x" x (45 * 1440), 0, sockaddr_in(9, inet_aton(shift))) or die' \
		"$(<"$INA_LAB/$2/address")"
	wait_until "$patience" has_more "$2" "$packets" "$before"
	(($(on "$2" cat "$packets") < before + 45)) || fail "the batch was cut up"
}

has_more() {
	(($(on "$1" cat "$2") > $3))
}

xdp_comes_and_goes_with_a_flow_that_asks() {
	export INA_REQUIRE=fast-path
	same_bits "$fast && $merging"
	wait_until "$patience" has_no_xdp host1
	expect_whole_batch switch0 host1 eth0
	configure host1 's/fast_path = auto/fast_path = off/'
	start_job --count 10
	expect_ends 1
	expect_match 'INA_REQUIRE has fast-path.*fast_path = off' "$TMP/job.1.err"
}

three_workers() {
	lab --ranks 5 --fast-path off
	configure_switch switch0 'workers = 3'
	expect_same_bits --count "$count"
	expect_ranks "$merging"
	expect_status 0 on switch0 ina switch
	expect_match '^workers: 3, each with up to 128 MiB$' "$TMP/stdout"
	[[ $(cat "/proc/$(daemon_pid switch0)"/task/*/comm | grep -c ina-worker) == 3 ]]
}

# Seven ranks' windows are 10 MB, which all wait for the slow link of the eighth.
a_worker_short_of_memory() {
	lab --ranks 8 --fast-path off --rate 10gbit --straggler host7:400
	configure_switch switch0 'workers = 1' 'worker_memory_mib = 8' 'slots = 65536'
	export INA_TUNE=window_init=1024,window_min=1024
	expect_same_bits --count 500000
	(($(switch_counter switch0 merged) > 0 && $(switch_counter switch0 passed) > 0))
}

has_taken() {
	(($(switch_counter "$1" contributions) > 100))
}

# kill_in_mid_message NODE: a message takes two seconds, and there is only one.
kill_in_mid_message() {
	start_job --count "$count"
	wait_until "$patience" has_taken "$1"
	ina lab daemon "$1" kill
	end_job
}

the_switch_dies_in_mid_message() {
	local flat

	lab --ranks 5 --rate 5mbit --fast-path off
	flat=$(loopback_hash --count "$count")
	kill_in_mid_message switch0
	expect_hash "$flat"
	expect_total merged
	expect_ranks 'merged < fragments'
}

# expect_tree_bits SWITCH...: the sum's bits stay the same as the switches are killed.
expect_tree_bits() {
	local grouped node

	run_job --count "$count"
	expect_ranks "$merging"
	result 0 hash
	grouped=$result
	[[ $grouped != "$(loopback_hash --count "$count")" ]] || fail "the racks are no groups"
	for node; do
		ina lab daemon "$node" kill
		run_job --count "$count"
		expect_hash "$grouped"
	done
	expect_ranks 'merged == 0'
}

a_tree_has_its_bits_without_its_switches() {
	lab --ranks 7 --racks 3 --fast-path off --loss 1%
	expect_tree_bits switch1 spine switch0 switch2
}

the_spine_dies_in_mid_message() {
	local grouped

	lab --ranks 4 --racks 2 --rate 5mbit --fast-path off
	kill_in_mid_message spine
	expect_total merged
	result 0 hash
	grouped=$result
	ina lab daemon spine start
	run_job --count "$count"
	expect_hash "$grouped"
}

uplinks_carry_the_message_once() {
	lab --ranks 8 --racks 4 --rate 25mbit --fast-path off
	expect_thin_uplinks switch{0..3}
}

bfloat16_crosses_uplinks_at_its_own_width() {
	local r

	lab --ranks 4 --racks 2 --rate 25mbit --fast-path off
	no_early_time_outs
	# ina bench checks every value of its last call.
	for r in 0 1 2 3; do
		start_rank "$r" ina bench -d bfloat16 -b 1M -e 1M -n 2 -w 0
	done
	end_job
	expect_carried $((2 << 20)) switch0 switch1
}

#   switch1 -- switch0 -- spine -- switch2 -- switch3, with two hosts on each switch
three_levels() {
	local pair

	lab --ranks 8 --racks 4 --rate 25mbit --fast-path off
	hang_under switch1 switch0
	hang_under switch3 switch2
	for pair in 2:1 3:1 6:3 7:3; do
		configure "host${pair%:*}" "/^endpoint/a above = 10.23.2.${pair#*:}"
	done
	expect_thin_uplinks switch{0..3}
	expect_tree_bits switch0 spine switch{1..3}
}

# Ranks 5 and 6 only reduce, and the sum is that of the other five.
dedicated_reducers() {
	local flat merged r

	lab --ranks 7 --fast-path off --loss 1%
	export INA_WORLD_SIZE=5
	flat=$(loopback_hash --count "$count")
	export INA_REDUCERS=2
	for merged in "$merging" 'merged == 0'; do
		for r in 5 6; do
			start_rank "$r" env -u INA_RANK ina reducer --index $((r - 5))
		done
		run_job --count "$count"
		wait "${pid[job.5]}"
		wait "${pid[job.6]}"
		expect_hash "$flat"
		expect_ranks "reduced == 0 && $merged"
		[[ $merged != "$merging" ]] || ina lab daemon switch0 kill
	done
}

lab_run by_default_batches_pass_whole xdp_comes_and_goes_with_a_flow_that_asks \
	{no,xdp}_switch one_armed ipv6 mtu_{576,9000} three_slots loss_1{,_one_armed} \
	loss_10{,_no_switch} lanes real_gradients three_workers a_worker_short_of_memory \
	the_{switch,spine}_dies_in_mid_message a_tree_has_its_bits_without_its_switches \
	uplinks_carry_the_message_once bfloat16_crosses_uplinks_at_its_own_width three_levels \
	dedicated_reducers
