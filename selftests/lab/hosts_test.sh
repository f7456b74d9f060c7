#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# Hosts and networks as they are found in clusters. Bonds and VLANs are in the
# guests' kmod/lab_test.sh.
# shellcheck disable=SC2317 # lab_run calls the cases by name

# shellcheck source=selftests/lab/jobs.sh
. "$(dirname "$0")/jobs.sh"

# Rank 1 cannot reach the switch. The others may mark it down too, because without
# rank 1 it can finish no fragment.
only_some_ranks_reach_the_switch() {
	local unreached='endpoints == 1 && (rank != 1 || endpoints_up == 0)'

	lab --ranks 4 --rate 100mbit
	filter 'ip saddr 10.23.0.2 udp dport 23000 drop' 'ip daddr 10.23.0.2 udp sport 23000 drop'
	expect_same_bits --count 300001
	expect_ranks "$unreached"
	filter 'ip saddr 10.23.0.2 ip daddr 10.23.2.1 drop'
	expect_same_bits --count 300001
	expect_ranks "$unreached"
}

only_some_ranks_have_a_fast_path_or_inad() {
	lab --fast-path on --ranks 4 --rate 100mbit
	configure host1 's/fast_path = on/fast_path = off/'
	expect_same_bits --count 300001
	expect_ranks "(sent_xdp > 0) == (rank != 1) && $mostly_merged"
	ina lab daemon host0 stop
	expect_same_bits --count 300001
	expect_ranks '(sent_xdp > 0) == (rank > 1) && endpoints == (rank != 0)'
	expect_match 'no switch endpoint: no inad at' "$TMP/job.0.err"
}

sent_on_eth1() {
	on "$1" cat /sys/class/net/eth1/statistics/tx_bytes
}

# eth1 joins the two hosts directly, on a route of less priority.
several_interfaces() {
	local i

	lab --fast-path on --ranks 2
	need_command ethtool
	on host0 ip link add eth1 type veth peer eth1 netns "$INA_LAB/host1/net"
	for i in 0 1; do
		ip_on "host$i" 'link add docker0 up type bridge' 'address add 172.17.0.1/16 dev docker0' \
			'route add default dev docker0' 'link set eth1 up' \
			"address add 10.23.9.$((i + 1))/16 dev eth1 metric 100"
		on "host$i" ethtool -K eth1 gro on
		on "host$i" sysctl -qw net.ipv4.conf.{all,eth1}.rp_filter=0
	done
	expect_same_bits --count 300001
	expect_ranks 'sent_xdp > 0 && merged > 0'
	(($(sent_on_eth1 host1) < 10000))
	expect_match 'XDP is on eth0' "$INA_LAB/host1/inad.log"

	INA_IFNAME=eth1 expect_same_bits --count 300001
	(($(sent_on_eth1 host0) > 1000000 && $(sent_on_eth1 host1) > 1000000))
}

the_smallest_mtu_is_used() {
	local node mtu payload

	lab --ranks 4 --rate 100mbit
	for node in host0:1400:1280 host2:1200:1088; do
		IFS=: read -r node mtu payload <<<"$node"
		on "$node" ip link set eth0 mtu "$mtu"
		expect_same_bits --count 300001
		expect_ranks "payload_bytes == $payload && $mostly_merged"
	done
}

a_route_too_small_for_a_fragment_is_refused() {
	local status=0

	lab --ranks 2 --switch none
	on host1 ip link set eth0 mtu 500
	INA_TIMEOUT=5 start_rank 1 "$sum_rank" --count 1
	wait "${pid[$job.1]}" || status=$?
	((status == 1))
	expect_match 'route to rank 0 .* has an MTU of 500, and ina needs' "$TMP/job.1.err"
}

# Splits GSO batches as a NIC would, so that nftables sees the length of each packet.
cut_batches() {
	local host

	for host in 0 1 2 3; do
		on "host$host" ip link set eth0 gso_max_segs 1
	done
	on switch0 ip link set br0 gso_max_segs 1
}

a_smaller_path_mtu_is_named() {
	local r

	lab --ranks 4 --rate 100mbit
	cut_batches
	filter 'iifname host2-* ip length > 1200 drop'
	INA_TIMEOUT=3 start_job --count 300001
	expect_ends 1
	for r in 0 1 2 3; do
		expect_match 'none of 1500 bytes.*MTU' "$TMP/job.$r.err"
	done
	INA_MTU=1200 expect_same_bits --count 300001
	expect_ranks "$mostly_merged"
}

a_smaller_mtu_to_the_switch_costs_only_merging() {
	lab --ranks 4 --rate 100mbit
	cut_batches
	filter 'ip daddr 10.23.2.1 ip length > 1200 drop'
	expect_same_bits --count 300001
	expect_ranks 'endpoints_up == 0'
}

mtu_9000() {
	lab --fast-path on --ranks 4 --rate 100mbit --mtu 9000
	expect_same_bits --count 1000000
	expect_ranks "payload_bytes == 8896 && $mostly_merged && sent_xdp > 0"
}

# onto_macvlan NODE: its address moves to a device whose driver has no XDP.
onto_macvlan() {
	ip_on "$1" 'address flush dev eth0' 'link add mv0 link eth0 up type macvlan' \
		"address add $(<"$INA_LAB/$1/address")/16 dev mv0" || skip "needs macvlan"
}

a_host_without_xdp_in_its_driver() {
	lab --fast-path on --ranks 4 --rate 100mbit
	onto_macvlan host0
	expect_same_bits --count 300001
	expect_ranks "$mostly_merged && fast_path == (rank != 0)"
	expect_match 'fast path off: .*mv0: its driver has no XDP' "$TMP/job.0.err"
	on host0 ip link show mv0 >"$TMP/link"
	expect_status 1 grep xdp "$TMP/link"

	configure host0 's/fast_path = on/fast_path = generic/'
	expect_same_bits --count 300001
	expect_ranks "$mostly_merged"
	expect_match 'XDP is on mv0 \(generic\)' "$INA_LAB/host0/inad.log"
}

an_endpoint_without_xdp_in_its_driver() {
	lab --ranks 2 --one-armed 1 --rate 100mbit
	onto_macvlan endpoint0
	expect_same_bits --count 300001
	expect_ranks 'merged > 0'
	expect_status 1 configure endpoint0 's/mode = auto/mode = xdp\ninterfaces = mv0/'
	expect_match 'mv0: its driver has no XDP' "$INA_LAB/endpoint0/inad.log"
}

another_xdp_program_stays() {
	lab --fast-path on --ranks 4 --rate 100mbit
	on host0 "$INA_BUILD/selftests/lab/other_xdp" eth0
	expect_same_bits --count 300001
	expect_ranks "fast_path == (rank != 0) && $mostly_merged"
	expect_match 'fast path off: .*eth0: another XDP program' "$TMP/job.0.err"
	on host0 ip -d link show eth0 >"$TMP/link"
	expect_match 'prog/xdp .* name other ' "$TMP/link"
}

# behind_firewall NODE RULE
behind_firewall() {
	on "$1" nft "add table inet wall;
		add chain inet wall in { type filter hook input priority 0; };
		add rule inet wall in $2"
	INA_TIMEOUT=3 start_job
	expect_ends 1
}

a_firewall_on_rank_0() {
	lab --ranks 3
	behind_firewall host0 'udp dport 23000-23999 drop'
	expect_match 'rank 1, rank 2.*port.*:23002' "$TMP/job.0.err"
	expect_match 'rank 0 \(10.23.0.1:23002\).*port' "$TMP/job.1.err"
}

a_firewall_on_another_rank() {
	lab --ranks 3
	behind_firewall host2 'udp dport 23000-23999 drop'
	expect_match 'rank 2.*port' "$TMP/job.0.err"
	expect_match '(10.23.0.3:23[0-9]{3}|:23002)' "$TMP/job.0.err"
	expect_match 'rank 0 \(10.23.0.1:23002\).*port' "$TMP/job.2.err"
}

a_firewall_between_two_ranks() {
	lab --ranks 3 --switch none --fast-path off
	behind_firewall host2 'ip saddr 10.23.0.2 udp dport 23000-23999 drop'
	expect_match 'rank 1 \(10.23.0.2:23[0-9]{3}\).*firewall' "$TMP/job.2.err"
}

# cut_off IP-COMMAND...: on host1, under a job.
cut_off() {
	lab --fast-path on --ranks 3 --rate 50mbit
	serve_metrics switch0
	serve_metrics host1
	INA_TIMEOUT=3 start_stream
	await "$mostly_merged"
	on host1 ip "$@"
	expect_ends 1
	expect_match 'rank 1 \(10.23.0.2:[0-9]+\) sent nothing' "$TMP/job.0.err"
	expect_match 'ina_allreduce: rank 1 .* heard from no other rank' "$TMP/job.1.err"
	wait_until "$patience" metrics host1 'flows == 0'
	wait_until "$patience" metrics switch0 'switch_jobs == 0 && switch_slots_in_use == 0'
}

an_interface_goes_down() {
	cut_off link set eth0 down
	on host1 ip link set eth0 up
	run_job
	expect_ranks "$mostly_merged && sent_xdp > 0"
}

an_interface_is_deleted() { cut_off link delete eth0; }

# Rank 1 runs in namespaces of its own on host1, plugged into the switch. It has
# an empty /run but for inad's socket, at the usual path.
start_with_container() {
	local r

	need_command ethtool
	mkdir "$TMP/run"
	: >"$TMP/box"
	unshare --net="$TMP/box" true
	on switch0 ip link add box master br0 up type veth peer eth0 netns "$TMP/box"
	nsenter --net="$TMP/box" sh -ec 'ip address add 10.23.9.1/16 dev eth0
		ip link set eth0 up; ethtool -K eth0 gro on'
	mark
	for r in 0 2; do
		start_rank "$r" "$sum_rank" "${stream[@]}"
	done
	# shellcheck disable=SC2016
	start_rank 1 nsenter --net="$TMP/box" unshare --mount sh -ec '
		mount -t tmpfs run "$TMP/run"; mkdir "$TMP/run/ina"; : >"$TMP/run/ina/inad.sock"
		mount --bind "$INA_AGENT" "$TMP/run/ina/inad.sock"; mount --rbind "$TMP/run" /run
		umount "$TMP/box"; unset INA_AGENT; exec "$@"' sh "$sum_rank" "${stream[@]}"
	await "$mostly_merged"
}

a_rank_in_a_container_is_merged() {
	lab --ranks 3
	start_with_container
	end_stream
	expect_match 'rank 1 of job 23002 at 10.23.9.1:' "$INA_LAB/host1/inad.log"
}

box_is_unplugged() {
	! on switch0 test -e /sys/class/net/box
}

# The kernel frees a namespace, and so its veth pair, when nothing holds it.
a_namespace_is_deleted() {
	lab --ranks 3
	INA_TIMEOUT=3 start_with_container
	nsenter --net="$TMP/box" ip link set eth0 down
	umount --lazy "$TMP/box"
	expect_ends 1
	expect_match 'rank 1 \(10.23.9.1:[0-9]+\) sent nothing' "$TMP/job.0.err"
	wait_until "$patience" box_is_unplugged
}

# junk_is_counted LAB-OPTION...
junk_is_counted() {
	local junk=$INA_BUILD/selftests/lab/junk port bad other strange

	lab --ranks 3 --rate 50mbit "$@"
	serve_metrics switch0
	start_stream
	await "$mostly_merged"
	expect_metrics switch0 'switch_malformed == 0'
	metrics switch0 'strange = switch_foreign, 1'
	port=$(sed -n 's/.* at 10.23.0.2:\([0-9]*\),.*/\1/p' "$INA_LAB/host1/inad.log")
	on host2 "$junk" 10.23.0.1 23002 >/dev/null
	on host2 "$junk" 10.23.0.2 "$port" >/dev/null
	on host2 "$junk" 10.23.2.1 23001 >/dev/null
	on host2 "$junk" 10.23.2.1 23000 >"$TMP/sent"
	read -r bad other <"$TMP/sent"
	mark
	await "$mostly_merged"
	expect_metrics switch0 "switch_malformed >= $bad &&
		switch_malformed + switch_foreign - $strange == $bad + $other &&
		joins_malformed + joins_wrong_key == $bad + $other"
	end_stream
	expect_ranks "rank == 2 ? malformed == 0 : malformed == $bad && foreign == $other"
}

junk_is_counted_by_xdp() { INA_FLOATS=fixed junk_is_counted --switch xdp --fast-path on; }
junk_is_counted_by_owners() { junk_is_counted; }

# One packet in 50 gets a changed sequence number, set of ranks or word. The UDP
# checksum is cleared, or the kernel would drop them first.
damage_is_counted() {
	local offset rules=()

	lab --ranks 4 --rate 100mbit "$@"
	serve_metrics switch0
	for offset in 96 320 4000; do
		rules+=("udp length > 1000 numgen random mod 150 == 0 \
			@th,$offset,16 set 0xa5a5 udp checksum set 0")
	done
	cut_batches
	filter "${rules[@]}"
	expect_same_bits --count 1000000
	expect_ranks 'malformed > 0 && merged > 0'
	expect_metrics switch0 'switch_malformed > 0'
}

damage_is_counted_by_xdp() { INA_FLOATS=fixed damage_is_counted --switch xdp --fast-path on; }
damage_is_counted_by_owners() { damage_is_counted; }

lab_run only_some_ranks_{reach_the_switch,have_a_fast_path_or_inad} several_interfaces \
	the_smallest_mtu_is_used a_route_too_small_for_a_fragment_is_refused \
	a_smaller_path_mtu_is_named \
	a_smaller_mtu_to_the_switch_costs_only_merging mtu_9000 \
	{a_host,an_endpoint}_without_xdp_in_its_driver another_xdp_program_stays \
	a_firewall_{on_rank_0,on_another_rank,between_two_ranks} \
	an_interface_{goes_down,is_deleted} a_rank_in_a_container_is_merged \
	a_namespace_is_deleted {junk,damage}_is_counted_by_{xdp,owners}
