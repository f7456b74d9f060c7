#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# Daemons and switches fail under a running job. Every sum stays exact, none
# waits for a lease to run out, and merging comes back. The times are noted.
# shellcheck disable=SC2317 # lab_run calls the cases by name

# shellcheck source=selftests/lab/jobs.sh
. "$(dirname "$0")/jobs.sh"

healthy=$mostly_merged
# Longer than a lease, so that the neighbours notice.
outlast_leases='began > mark + 4500'

running() {
	lab --ranks 4 --rate 50mbit "${xdp[@]}" "$@"
	start_stream
	await "$healthy"
}

# in_xdp FUNCTION ARGUMENT...: with XDP everywhere, and words that it can merge.
xdp=()
in_xdp() {
	export INA_FLOATS=fixed
	xdp=(--switch xdp --fast-path on) healthy+=' && sent_xdp > 0'
	"$@"
}

start_again() {
	ina lab daemon "$1" start
	mark
	expect_return "$healthy"
}

# killed NODE LAB-OPTION...
killed() {
	running "${@:2}"
	ina lab daemon "$1" kill
	mark
	await "$outlast_leases"
	start_again "$1"
	expect_no_stall
}

inad_of_a_host_is_killed() { in_xdp killed host1; }
inad_of_a_leaf_is_killed() { in_xdp killed switch1 --racks 2; }
inad_of_the_spine_is_killed() { in_xdp killed spine --racks 2; }
inad_of_an_endpoint_is_killed() { in_xdp killed endpoint1 --one-armed 4; }

# lost NODE CONDITION LAB-OPTION...: the condition shows the job without it.
lost() {
	running "${@:3}"
	power_off "$1"
	mark
	await "$2"
	start_again "$1"
	expect_no_stall
}

# The failed switch is logged once. A rank never marks it down itself if it first
# hears that all the others have.
said_once() {
	grep -q 'endpoint_failures=[1-9]' "$TMP"/job.*.out || fail "no rank gave it up"
	grep -q 'endpoint_failures=[1-9]' "$TMP/job.0.out" || return 0
	[[ $(grep -c 'given up' "$TMP/job.0.err") == 1 ]] || fail "$(<"$TMP/job.0.err")"
	expect_match 'switch endpoint 10.23.2.1.* is in use again' "$TMP/job.0.err"
}

the_switch_is_lost() {
	lost switch0 'merged == 0 && resent == 0'
	said_once
}

the_xdp_switch_is_lost() { in_xdp the_switch_is_lost; }

# The other switches wait for the lost one until its leases expire.
a_leaf_is_lost() { lost switch1 "merged == 0 && $outlast_leases" --racks 2; }
the_spine_is_lost() { lost spine "merged == 0 && $outlast_leases" --racks 2; }

# It served rank 1's fragments, which their reducer gets from the others anyway.
an_endpoint_is_lost() {
	lost endpoint1 'merged > 0 && (endpoints_up == 3 || rank == 1)' --one-armed 4
}

# dropping RULE: the rule drops data to the switch, while joins still get through.
dropping() {
	running
	filter "$1"
	mark
	await 'merged == 0'
	await 'merged == 0 && began > mark + 3000'
	filter
	mark
	expect_return "$healthy"
	expect_no_stall
	said_once
}

the_switch_drops_all_data() { dropping 'udp dport 23000 drop'; }
the_switch_answers_probes_only() { dropping 'udp dport 23000 @th,64,8 != 0x24 drop'; }

the_switch_drops_data_from_the_start() {
	lab --ranks 4 --rate 50mbit
	filter 'udp dport 23000 drop'
	start_stream
	await 'merged == 0'
	wait_until "$patience" grep -q 'merged in userspace' "$INA_LAB/switch0/inad.log"
	filter
	mark
	expect_return "$healthy"
	expect_no_stall
	[[ $(grep -c 'does not answer' "$TMP/job.0.err") == 1 ]]
}

every_inad_is_upgraded() {
	local node stopped slow=0

	no_early_time_outs
	in_xdp running --racks 2
	for node in host0 host3 switch0 spine; do
		mark
		stopped=$mark
		ina lab daemon "$node" stop
		start_again "$node"
		expect_match 'took over what is pinned' "$INA_LAB/$node/inad.log"
		# On a busy machine, verifying the programs can outlast the leases.
		((mark - stopped < 3000)) || slow=1
	done
	# By now no lease of an old daemon's is left.
	await "$outlast_leases && $healthy"
	expect_no_stall
	expect_ranks "fast_path && (endpoint_failures == 0 || $slow)"
}

# A new link address, as after a NIC is replaced or a bond fails over.
a_host_changes_its_mac() {
	local node

	in_xdp running
	on host2 ip link set eth0 address 02:23:00:00:77:77
	for node in host0 host1 host3 switch0; do
		on "$node" ip neigh flush all
	done
	mark
	expect_return "began > mark && $healthy"
	end_stream
}

a_port_leaves_the_bridge_and_joins_again() {
	in_xdp running
	on switch0 ip link set host2 nomaster down
	on switch0 ip link set host2 master br0 up
	mark
	expect_return "began > mark && $healthy"
	on switch0 ip link show host2 | grep -q xdp
	end_stream
}

no_flows() {
	[[ $(bpftool -j map dump pinned "$INA_LAB/bpf/$1/map_memories") == '[]' ]]
}

# killed_job COMMAND...: runs the command, and then kills all ranks.
killed_job() {
	lab --ranks 4 --rate 50mbit --fast-path on "${xdp[@]}"
	need_command bpftool
	serve_metrics switch0
	start_stream
	await "$healthy"
	# Slots stay taken while one rank's contributions are missing.
	filter 'ip saddr 10.23.0.4 udp dport 23000 drop'
	wait_until "$patience" metrics switch0 'switch_jobs == 1 && switch_slots_in_use > 0'
	"$@"
	kill -KILL "${pid[@]}"
	expect_ends 137
	wait_until "$patience" metrics switch0 'switch_jobs == 0 && switch_slots_in_use == 0'
	wait_until "$patience" no_flows host0
	filter
}

a_killed_job_leaves_nothing() {
	killed_job true
	expect_metrics switch0 'joins_left == 4'
	run_job
	expect_ranks "$mostly_merged"
}

leases_of_a_dead_host_run_out() {
	in_xdp killed_job ina lab daemon host1 kill
	expect_metrics switch0 'joins_left == 3 && joins_expired == 1'
	ina lab daemon host1 start
	wait_until "$patience" no_flows host1
}

lab_run inad_of_{a_host,a_leaf,the_spine,an_endpoint}_is_killed \
	{the_switch,the_xdp_switch,a_leaf,the_spine,an_endpoint}_is_lost \
	the_switch_{drops_all_data,answers_probes_only,drops_data_from_the_start} \
	a_host_changes_its_mac a_port_leaves_the_bridge_and_joins_again \
	every_inad_is_upgraded a_killed_job_leaves_nothing leases_of_a_dead_host_run_out
