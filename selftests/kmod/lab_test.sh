#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# The module as owner under inad, and the devices that only a guest's kernel
# is sure to have. Starting inad is slow there, so a lab serves several jobs.
# shellcheck disable=SC2317 # lab_run calls the cases by name

# shellcheck source=selftests/lab/sharing.sh
. "$(dirname "$0")/../lab/sharing.sh"

count=(--count 100001)
xdp=(--fast-path on --switch xdp)

# lose PERCENT: of the frames on all links, evenly spaced.
lose() {
	filter "numgen inc mod $((100 / ($1 ? $1 : 1))) < $(($1 > 0)) drop"
}

owners_agree() {
	local loss

	lab --ranks 4 --rate 20mbit "${xdp[@]}"
	for loss in 0 1 10; do
		lose "$loss"
		engines=(module)
		expect_same_bits "${count[@]}"
		expect_ranks 'module && fast_path && sent_xdp > 0 && merged > 0'
		((loss < 10)) || expect_total resent_xdp
		engines=(user module)
		expect_same_bits "${count[@]}"
		expect_ranks 'module == rank % 2 && sent_xdp > 0 && merged > 0'
	done
	lose 0
	INA_FLOATS=fixed run_job "${count[@]}"
	expect_ranks 'module == rank % 2 && sent_xdp > 0 && merged > 0'
	INA_LANES=2 run_job "${count[@]}"
	expect_ranks 'module == rank % 2 && sent_xdp > 0 && merged > 0'
}

a_stopped_inad_is_not_waited_for() {
	local inad

	inad=$(daemon_pid host0)
	kill -STOP "$inad"
	wait_until "$patience" grep -q '^State:.T' "/proc/$inad/status"
	run_job --count 1000
	kill -CONT "$inad"
	expect_match 'fast path off: the flow did not wait for inad' "$TMP/job.0.err"
}

# With and without a switch, under loss: the module alone, and beside the engine.
the_module_without_a_fast_path() {
	lab --ranks 4 --fast-path off --switch user --ipv6 --loss 1%
	engines=(module)
	expect_same_bits "${count[@]}"
	expect_ranks 'module && !fast_path && sent_xdp == 0 && merged > 0'
	a_stopped_inad_is_not_waited_for
	engines=(user module)
	expect_same_bits "${count[@]}"
	expect_ranks 'module == rank % 2 && merged > 0'
	ina lab daemon host1 stop
	ina lab daemon switch0 stop
	expect_same_bits "${count[@]}"
	expect_ranks 'module == rank % 2 && merged == 0'
	engines=(module)
	expect_same_bits "${count[@]}"
	expect_ranks 'module && endpoints == (rank != 1) && merged == 0'
}

real_gradients() {
	local loss

	need_gradients
	lab --ranks 8 --rate 20mbit "${xdp[@]}"
	for loss in 0 1 10; do
		lose "$loss"
		engines=(module)
		expect_real_gradients "module, $loss% loss"
		expect_ranks 'module && fast_path'
		engines=(user module)
		expect_real_gradients "mixed, $loss% loss"
	done
}

# The example's one message may be over before the switch has taken the joins.
example_is_merged() {
	local r

	for r in 0 1 2; do
		start_rank "$r" "${nobody[@]}" "$TMP/socket"
	done
	end_job
	expect_match ' 0 wrong' "$TMP/job.1.out"
	metrics switch0 'switch_answered > 0 && switch_merged > switch_passed'
}

job_totals_are_kept() {
	scrape host1 | grep -E '^ina_job_merged_total.job_number="23002",uid="65534". [1-9]'
}

an_unprivileged_socket_is_merged() {
	lab --ranks 3 --rate 20mbit
	need_command setpriv
	serve_metrics switch0
	serve_metrics host1
	cp "$INA_BUILD/examples/socket" "$TMP"
	wait_until "$patience" example_is_merged
	wait_until "$patience" job_totals_are_kept
	expect_match 'rank 1 of job 23002 .* uid 65534' "$INA_LAB/host1/inad.log"
}

# Times are not bounded here: the guest is emulated.
module_flows_outlive_inad_and_switch() {
	lab --ranks 3 --rate 20mbit --switch xdp
	engines=(module)
	# With fast_path = auto, only a flow that asks gets XDP.
	run_job --count 1000
	expect_ranks 'module && !fast_path'
	INA_REQUIRE=fast-path start_stream
	await "$mostly_merged && sent_xdp > 0"
	ina lab daemon host1 kill
	power_off switch0
	mark
	await 'merged == 0 && sent_xdp > 0'
	# As after an upgrade that has changed inad's own maps.
	ln -sfn older "$INA_LAB/bpf/host1/layout"
	ina lab daemon host1 start
	expect_match 'made the other maps anew' "$INA_LAB/host1/inad.log"
	ina lab daemon switch0 start
	mark
	await "$mostly_merged && sent_xdp > 0"
	end_stream
	expect_ranks 'module && fast_path'
}

# With inad out of reach, ina can tell only the module.
tenancy_goes_from_netlink_to_the_switch() {
	lab --ranks 2 --rate 20mbit --switch user --fast-path off
	engines=(module)
	export INA_JOB=7
	start_stream
	await_switch switch0 'job(7).tenancy.weight == 100'
	INA_AGENT=$TMP/none ina job set 7 --user root --weight 300 --quota 9 --priority-max 5
	await_switch switch0 'job(7).tenancy == {weight: 300, quota: 9, priority_max: 5}'
	INA_AGENT=$TMP/none ina job set 7 --user root --reset --quota 8
	await_switch switch0 'job(7).tenancy == {weight: 100, quota: 8, priority_max: 255}'
	end_stream
}

# move_address NODE FROM TO TYPE...
move_address() {
	ip_on "$1" "address flush dev $2" "${@:4}" "link set $3 up" \
		"address add $(<"$INA_LAB/$1/address")/16 dev $3"
}

# With GRO on, the kernel can crash as XDP leaves a bonded veth. See bpf/entry.h.
may_leave_a_bond() {
	local node

	for node; do
		on "$node" ethtool -K eth0 gro off
	done
}

a_bond_and_a_vlan() {
	local node

	lab --ranks 3 --rate 20mbit "${xdp[@]}"
	need_command ethtool
	engines=(module user)
	for node in host0 host1; do
		move_address "$node" eth0 bond0 'link add bond0 type bond mode active-backup' \
			'link set eth0 down' 'link set eth0 master bond0'
	done
	expect_same_bits "${count[@]}"
	expect_ranks 'merged > 0 && sent_xdp > 0'
	expect_match 'XDP is on bond0' "$INA_LAB/host0/inad.log"
	may_leave_a_bond host0 host1

	for node in host0:bond0 host1:bond0 host2:eth0 switch0:br0; do
		move_address "${node%:*}" "${node#*:}" vlan7 \
			"link add vlan7 link ${node#*:} type vlan id 7"
	done
	expect_same_bits "${count[@]}"
	expect_ranks 'merged > 0'
	# The switch's ports see the frames without their tags.
	expect_match 'merged in userspace' "$INA_LAB/switch0/inad.log"
}

# The endpoint and its switch are joined by two links, and each end picks one by
# a packet's ports. So many a frame would leave by another slave than it came.
an_xdp_switch_on_a_hashing_bond() {
	local bond='link add bond0 type bond mode balance-xor xmit_hash_policy layer3+4' slave

	[[ -n ${INA_STRESS-} ]] || skip "takes long in a guest; set INA_STRESS"
	export INA_FLOATS=fixed
	lab --ranks 4 --one-armed 1 --switch xdp --fast-path off
	need_command ethtool
	no_early_time_outs
	ina lab daemon endpoint0 stop
	on endpoint0 ip link add eth1 type veth peer second netns "$INA_LAB/switch0/net"
	ip_on switch0 "$bond" 'link set endpoint0 down' 'link set endpoint0 master bond0' \
		'link set second master bond0' 'link set bond0 master br0 up'
	move_address endpoint0 eth0 bond0 "$bond" 'link set eth0 down' \
		'link set eth0 master bond0' 'link set eth1 master bond0'
	for slave in endpoint0 second; do
		on switch0 ethtool -K "$slave" gro on
	done
	may_leave_a_bond endpoint0
	sed -i 's/^interfaces = .*/interfaces = bond0/' "$INA_LAB/endpoint0/inad.conf"
	ina lab daemon endpoint0 start
	start_stream
	await 'merged > 0'
	mark
	await 'merged > 0 && resent == 0'
	end_stream
	expect_match 'merged in XDP' "$INA_LAB/endpoint0/inad.log"
	# XDP_TX would be counted here, or as a redirect that has no ina_copy.
	for slave in eth0 eth1; do
		on endpoint0 ethtool -S "$slave"
	done >"$TMP/counters"
	expect_match 'xdp_redirect: [1-9]' "$TMP/counters"
	expect_status 1 grep 'xdp_tx: [1-9]' "$TMP/counters"
}

lab_run owners_agree the_module_without_a_fast_path real_gradients \
	an_unprivileged_socket_is_merged module_flows_outlive_inad_and_switch a_bond_and_a_vlan \
	tenancy_goes_from_netlink_to_the_switch an_xdp_switch_on_a_hashing_bond
