#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# Where inad brings XDP, what it does when XDP's frames are lost, and what an
# upgrade leaves of it.
# shellcheck disable=SC2317 # lab_run calls the cases by name

# shellcheck source=selftests/lab/jobs.sh
. "$(dirname "$0")/jobs.sh"

has_xdp() {
	on "$1" ip link | grep -q xdp
}

has_no_xdp() {
	! has_xdp "$1"
}

# doctor_says NODE STATUS REGEX: of a finding's text and cure, on one line.
doctor_says() {
	local status=0

	on "$1" ina doctor --json >"$TMP/doctor" || status=$?
	jq -r '.findings[] | "\(.level): \(.text); \(.cure)"' "$TMP/doctor" >"$TMP/doctor.0.err"
	((status == $2)) && grep -Eq "$3" "$TMP/doctor.0.err" &&
		! grep -Eq '^broken.*(firewall|open the UDP)' "$TMP/doctor.0.err"
}

# datapath_is xdp|user: of switch0's one job, which all ranks have joined.
datapath_is() {
	on switch0 ina switch --json |
		jq -e ".switch.jobs | length == 1 and (.[0] |
			.datapath == \"$1\" and (.members | length) == .size)" >/dev/null
}

# gro NODE INTERFACE on|off
gro() {
	on "$1" ethtool -K "$2" gro "$3"
}

auto_lab() {
	need_command ethtool jq
	lab --ranks 2 "$@"
}

auto_leaves_a_veth_its_batches() {
	auto_lab
	run_job --count 100
	expect_ranks '!fast_path'
	expect_match "fast path off: .*turn off its peer's GSO" "$TMP/job.0.err"
	expect_status 1 grep 'XDP is on' "$INA_LAB/host0/inad.log"
	doctor_says host0 0 "on eth0, fast_path = auto uses batched sockets: .*GSO"
}

auto_uses_xdp_for_small_messages_without_offloads() {
	auto_lab --offloads off --switch none
	doctor_says host0 0 'on eth0, fast_path = auto uses XDP for messages of up to [0-9]+ bytes'
	start_job --count 100 --until "$TMP/stop"
	wait_until "$patience" shows host0 'fast path  yes: XDP for messages of up to'
	mark
	await 'began > mark + 1200'
	has_xdp host0
	end_stream
	expect_match 'fast path on, for messages of up to' "$TMP/job.0.err"

	# A veth copies every frame for XDP, so XDP is detached while messages are large.
	rm "$TMP/stop"
	start_stream
	await 1
	wait_until "$patience" has_no_xdp host0
	end_stream
	expect_ranks 'fast_path && sent_xdp * 100 < sent'
}

shows() {
	on "$1" ina job show 23002 2>&1 | grep -Eq "$2"
}

auto_takes_xdp_away_where_its_frames_are_lost() {
	auto_lab --offloads off --switch user
	gro switch0 host1 off
	mark
	start_job --count 100 --until "$TMP/stop"
	wait_until "$patience" shows host1 'fast path  no: the frames that XDP sends do not arrive'
	wait_until "$patience" has_no_xdp host1
	has_xdp host0
	mark
	await 1
	end_stream
	doctor_says host1 1 '^broken: .* on eth0 are dropped.* veth peer has neither GRO nor an XDP'
	doctor_says host0 0 .
	gro switch0 host1 on
	kill -HUP "$(daemon_pid host1)"
	wait_until "$patience" doctor_says host1 0 .
}

# A veth refuses XDP while its peer has more queues than it.
a_driver_that_refuses_gets_no_generic_xdp() {
	auto_lab --fast-path on --switch none
	on host0 ip link add eth1 numrxqueues 1 type veth peer eth2 numtxqueues 4
	on host0 ethtool -L eth2 tx 4
	configure host0 '/^fast_path/a interfaces = eth1'
	expect_match 'eth1: its driver refuses at MTU 1500, or with its channels' "$INA_LAB/host0/inad.log"
	run_job --count 100
	expect_ranks 'fast_path == (rank != 0)'
	has_no_xdp host0
}

switch_lab() {
	export INA_FLOATS=fixed
	auto_lab --switch xdp --fast-path off --rate 100mbit
}

# The wire's port takes the switch's frames for host1.
the_switch_does_without_xdp_whose_frames_are_lost() {
	switch_lab
	gro wire host1-up off
	start_stream
	await "$mostly_merged"
	datapath_is user
	doctor_says switch0 1 '^broken: .* on host1 are dropped.* veth peer has neither GRO nor an XDP'
	gro wire host1-up on
	wait_until "$patience" datapath_is xdp
	mark
	await "$mostly_merged"
	doctor_says switch0 0 'host1 has native XDP'

	gro wire host1-up off
	mark
	wait_until "$patience" datapath_is user
	note "the workers had the job after $((${EPOCHREALTIME/[.,]/} / 1000 - mark)) ms"
	mark
	await "$mostly_merged"
	end_stream
	note "longest sum $(result 0 longest_ms; echo "$result") ms"
	doctor_says host1 1 '^broken: the frames that XDP sends on .* do not reach this machine'
}

# As mlx5 does with one channel. A veth's peer runs on the CPU that sent to it,
# and only XDP's frames leave the switch with a TTL of 64.
frames_that_are_lost_on_one_cpu_are_noticed() {
	taskset -c 0 taskset -c 1 true 2>/dev/null || skip "needs the CPUs 0 and 1"
	switch_lab
	on switch0 sysctl -qw net.ipv4.ip_default_ttl=99
	filter 'ip saddr 10.23.2.1 ip ttl 64 meta cpu != 0 drop'
	mark
	start_rank 0 taskset -c 0 "$sum_rank" "${stream[@]}"
	start_rank 1 taskset -c 1 "$sum_rank" "${stream[@]}"
	wait_until "$patience" doctor_says switch0 1 'redirects on CPU [1-9].*ethtool -L host'
	mark
	await "$mostly_merged"
	wait_until "$patience" datapath_is user
	end_stream
}

# Junk for the join port comes from host1's address, with another link address.
only_verified_joins_teach_link_addresses() {
	switch_lab
	no_early_time_outs
	start_stream
	await "$mostly_merged"
	datapath_is xdp
	on wire nft 'add table bridge forged; add chain bridge forged links {
		type filter hook forward priority 2; };
		add rule bridge forged links udp dport 23001 udp sport != 23001 ether saddr set 02:00:00:00:00:66;
		add rule bridge forged links ether daddr 02:00:00:00:00:66 counter'
	on switch0 bridge link set dev host1 learning off
	# For longer than joins are apart, so often that junk always arrives last.
	# shellcheck disable=SC2016 # Perl's variables
	on host1 perl -MSocket -e 'socket(my $udp, AF_INET, SOCK_DGRAM, 0) or die;
		for (1 .. 1200) {
			send($udp, "x" x 168, 0, sockaddr_in(23001, inet_aton("10.23.2.1"))) for 1 .. 4;
			select(undef, undef, undef, 0.001);
		}'
	on switch0 bpftool -j map dump pinned "$INA_LAB/bpf/switch0/map_arrivals" >"$TMP/arrivals"
	expect_match '"0x02","0x00","0x00","0x00","0x00","0x66"' "$TMP/arrivals"
	on wire nft list table bridge forged >"$TMP/rules"
	expect_match 'counter packets 0 ' "$TMP/rules"
	datapath_is xdp
	end_stream
}

# as_if_older NODE MAP [LAYOUT]: leaves pinned state as from an inad whose MAP differs.
as_if_older() {
	local state=$INA_LAB/bpf/$1

	ina lab daemon "$1" stop
	rm "$state/map_$2"
	bpftool map create "$state/map_$2" type hash key 4 value 8 entries 1 name "$2"
	[[ -z ${3-} ]] || ln -sfn "$3" "$state/layout"
	ina lab daemon "$1" start
	expect_match 'made the other maps anew' "$INA_LAB/$1/inad.log"
}

an_upgrade_with_other_maps_keeps_xdp() {
	need_command bpftool jq
	xdp_lab --ranks 2 --rate 100mbit
	start_stream
	await "$mostly_merged && sent_xdp > 0"
	as_if_older host0 flows older
	as_if_older host1 flows
	as_if_older switch0 jobs older
	wait_until "$patience" datapath_is xdp
	mark
	await "$mostly_merged && sent_xdp > 0"
	end_stream
	expect_ranks fast_path
	# Each was attached once, and stayed.
	[[ $(cat "$INA_LAB"/{host[01],switch0}/inad.log | grep -cE 'XDP is o(n|ff) ') == 4 ]]
}

lab_run auto_{leaves_a_veth_its_batches,uses_xdp_for_small_messages_without_offloads} \
	auto_takes_xdp_away_where_its_frames_are_lost a_driver_that_refuses_gets_no_generic_xdp \
	the_switch_does_without_xdp_whose_frames_are_lost \
	frames_that_are_lost_on_one_cpu_are_noticed only_verified_joins_teach_link_addresses \
	an_upgrade_with_other_maps_keeps_xdp
