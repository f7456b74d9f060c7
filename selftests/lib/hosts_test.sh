#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# How jobs form among hosts and shells: names, keys, restarts, interfaces and
# inad. Each case has namespaces of its own, which end with it.
# shellcheck disable=SC2317,SC2016 # ktap_run calls them by name; for inner shells

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"

# Runs the calling case again inside, and is true only there.
isolated() {
	[[ -z ${inside-} ]] || return 0
	need_root
	need_command ip unshare
	unshare --net --mount-proc --pid --fork --kill-child bash -ec "
		$(declare -p TMP ktap_dir; declare -f); inside=y; begin; ${FUNCNAME[1]}"
	exit
}

begin() {
	local build=$INA_BUILD

	cd "$TMP"
	mount -t tmpfs none /run
	ip link set lo up
	unset "${!INA_@}" MASTER_ADDR
	export HOME=$TMP INA_WORLD_SIZE=2 INA_ENGINE=user INA_TIMEOUT=60
	PATH=$build/selftests/lib:$build/examples:$build/bin:$PATH
}

# plug HOST INTERFACE ADDRESS...: into the one bridge.
plug() {
	ip link add switch up type bridge 2>/dev/null || true
	[[ -e /run/netns/$1 ]] || { ip netns add "$1"; ip -n "$1" link set lo up; }
	ip link add "$1$2" master switch up type veth peer name "$2" netns "$1"
	ip -n "$1" link set "$2" addrgenmode none
	ip -n "$1" address add "${@:3}" dev "$2"
	ip -n "$1" link set "$2" up
}

two_hosts() {
	plug h0 eth0 10.9.0.1/24
	plug h1 eth0 10.9.0.2/24
	export INA_ROOT=10.9.0.1
}

# on RANK COMMAND...
on() {
	INA_RANK=$1 nsenter --net="/run/netns/h$1" "${@:2}"
}

on_both() {
	on 1 "$@" &
	on 0 "$@"
	wait $!
}

two_unnamed_jobs_on_the_same_hosts_do_not_mix() {
	isolated
	two_hosts
	for rank in 0 1; do
		expect_status 1 on "$rank" sum_rank --count 100
		expect_match 'export INA_JOB=[0-9]+$' stderr
	done
	# These two numbers have the same port.
	INA_JOB=1 on 0 sum_rank --count 100 &
	INA_JOB=500 expect_status 1 on 1 sum_rank --count 100
	expect_match 'wrong key or job number' stderr
	INA_JOB=1 on 1 sum_rank --count 100
	wait $!
}

two_unnamed_jobs_from_two_shells_do_not_mix() {
	isolated
	export INA_ROOT=127.0.0.1
	INA_RANK=0 sum_rank --count 100 &
	expect_status 1 bash -c 'INA_RANK=1 sum_rank --count 100; exit'
	expect_match 'from one shell.*export INA_JOB=[0-9]+$' stderr
	# A subshell, a wrapper and a script that is the rank are no other shell.
	(timeout 60 env INA_RANK=1 bash -c 'sum_rank --count 100; exit'; exit)
	wait $!
}

hosts_whose_keys_differ_are_told_the_cure() {
	isolated
	two_hosts
	export INA_JOB=1
	mkdir other
	on 0 sum_rank --count 100 &
	HOME=$TMP/other expect_status 1 on 1 sum_rank --count 100
	expect_match "copy rank 0's key file to $TMP/other/.config/ina/job-key .*INA_KEY" stderr
	cp .config/ina/job-key other/.config/ina/
	HOME=$TMP/other on 1 sum_rank --count 100
	wait $!
}

# has_received N: so many UDP datagrams have found a socket.
has_received() {
	awk -v n="$1" '$1 == "Udp:" && $2 + 0 >= n { ok = 1 } END { exit !ok }' /proc/net/snmp
}

a_killed_rank_restarts_after_the_last_one_has_come() {
	local root last

	isolated
	export INA_ROOT=127.0.0.1:23100 INA_WORLD_SIZE=3
	INA_RANK=0 sum_rank --count 100 &
	root=$!
	INA_RANK=1 sum_rank --count 100 &
	wait_until 30 has_received 10
	kill -KILL $!
	wait $! || true
	INA_RANK=2 sum_rank --count 100 &
	last=$!
	wait_until 30 has_received 30
	INA_RANK=1 sum_rank --count 100
	wait "$root"
	wait "$last"
}

link_of() {
	ip -n "$1" -j -s link show "$2" | jq -r ".[0].$3"
}

# Both interfaces answer ARP for both addresses. Here the wrong one has won.
the_second_of_two_interfaces_in_one_subnet() {
	need_command jq
	isolated
	two_hosts
	plug h0 eth1 10.9.0.11/24
	plug h1 eth1 10.9.0.12/24
	ip -n h0 neigh add 10.9.0.12 dev eth1 lladdr "$(link_of h1 eth0 address)"
	ip -n h1 neigh add 10.9.0.11 dev eth1 lladdr "$(link_of h0 eth0 address)"
	export INA_JOB=1 INA_IFNAME=eth1
	on_both sum_rank --count 100000
	on_both overlap
	for host in h0 h1; do
		(($(link_of "$host" eth1 stats64.tx.bytes) > 400000))
		(($(link_of "$host" eth0 stats64.tx.bytes) < 20000))
	done
}

hosts_with_only_link_local_addresses() {
	isolated
	plug h0 eth0 fe80::1/64 nodad
	plug h1 eth0 fe80::2/64 nodad
	export INA_JOB=1
	MASTER_ADDR=fe80::1%eth0 on_both overlap
	INA_ROOT='[fe80::1]:23100' INA_IFNAME=eth0 on_both overlap
}

lists_a_flow() {
	ina job show --json | jq -e '.. | objects | select(has("rank"))' >/dev/null
}

a_stopped_inad_is_not_waited_for_and_serves_once_it_continues() {
	local inad

	isolated
	need_command jq inad
	export INA_ROOT=127.0.0.1:23100 INA_SHM=off INA_AGENT=$TMP/agent
	(umask 077; head -c 32 /dev/urandom >key)
	printf '%s\n' version=1 key_file=key socket=agent state_dir=state '[host]' >inad.conf
	inad --config inad.conf 2>inad.log &
	inad=$!
	wait_until 30 grep -qsw ready inad.log
	kill -STOP "$inad"
	wait_until 30 grep -q '^State:.T' /proc/"$inad"/status

	INA_RANK=1 sum_rank --count 100 &
	INA_RANK=0 INA_LOG=info expect_status 0 sum_rank --count 100
	wait $!
	expect_match "no switch endpoint: inad is stopped; .* $inad\$" stderr

	# The same port is free again.
	INA_RANK=1 sum_rank --count 100 --until enough >/dev/null &
	INA_RANK=0 sum_rank --count 100 --until enough >sums &
	wait_until 30 test -s sums
	kill -CONT "$inad"
	wait_until 30 lists_a_flow
	touch enough
	wait $!
}

# This inad never answers. It reads the flag INA_AGENT_RUNNING of two flows.
ranks_on_one_host_tell_inad_only_once_they_run() {
	need_command /usr/bin/python3
	isolated
	export INA_ROOT=127.0.0.1:23100 INA_AGENT=$TMP/agent
	/usr/bin/python3 -c '
import os, socket
listener = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
listener.bind("new")
listener.listen()
os.rename("new", "agent")
flags = []
while len(flags) < 2:
    message = listener.accept()[0].recv(1 << 16)
    flags += message[4:5] if message[:1] == b"\1" else []
print("running", *(flag & 1 for flag in flags))' >heard &
	wait_until 30 test -S agent
	INA_RANK=1 sum_rank --count 100 &
	INA_RANK=0 sum_rank --count 100
	wait
	expect_match '^running 1 1$' heard
}

ktap_run two_unnamed_jobs_on_the_same_hosts_do_not_mix two_unnamed_jobs_from_two_shells_do_not_mix \
	hosts_whose_keys_differ_are_told_the_cure a_killed_rank_restarts_after_the_last_one_has_come \
	the_second_of_two_interfaces_in_one_subnet hosts_with_only_link_local_addresses \
	a_stopped_inad_is_not_waited_for_and_serves_once_it_continues \
	ranks_on_one_host_tell_inad_only_once_they_run
