#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# Endpoints by name, for inad and in INA_ENDPOINTS. Names come from a DNS server
# on host0 of the lab, or from the lab's own hosts file.
# shellcheck disable=SC2317 # lab_run calls the cases by name

# shellcheck source=selftests/lab/jobs.sh
. "$(dirname "$0")/jobs.sh"

# replace FILE LINE...: in the lab's mount namespace.
replace() {
	printf '%s\n' "${@:2}" >"$TMP/${1##*/}"
	mount --bind "$TMP/${1##*/}" "$1"
}

# start_dns SECONDS: the resolver's time-out, for each of five tries.
start_dns() {
	need_command dnsmasq jq
	replace /etc/nsswitch.conf 'passwd: files' 'group: files' 'hosts: dns'
	replace /etc/resolv.conf 'nameserver 10.23.0.1' "options timeout:$1 attempts:5"
	: >"$TMP/pool"
	dnsmasq --no-daemon --conf-file=/dev/null --no-resolv --no-hosts --local=/#/ \
		--addn-hosts="$TMP/pool" 2>"$TMP/dns.log" &
	dns=$!
	wait_until "$patience" grep -q "read $TMP/pool" "$TMP/dns.log"
}

# pool ADDRESS...: sets the addresses of pool.test.
pool() {
	printf '%s pool.test\n' "$@" >"$TMP/pool"
	kill -HUP "$dns"
}

# reports NODE JQ-CONDITION
reports() {
	on "$1" ina switch --json | jq -e "$2" >/dev/null
}

merges() {
	wait_until "$patience" reports "$1" \
		".switch.counters.merged > $(switch_counter "$1" merged)"
}

# answers_beside_a_lookup NODE PID: inad answers a request while one lookup is pending.
answers_beside_a_lookup() {
	local thread

	thread=$(grep -slx ina-lookup /proc/"$2"/task/*/comm) &&
		reports "$1" '[.endpoints[].address] == ["10.23.5.1"]' && [[ -e $thread ]]
}

endpoints_come_and_go_under_a_job() {
	local node daemon

	lab --ranks 4 --rate 25mbit --one-armed 2
	start_dns 30
	for node in host{0..3}; do
		configure "$node" '/^endpoint/d; /^\[host\]/a endpoint = pool.test capacity=1\nlookup_seconds = 1'
	done
	start_stream
	await 'merged == 0'
	expect_match 'no switch endpoint: .*no IPv4 address for endpoint pool.test' "$TMP/job.0.err"
	expect_status 1 ina doctor
	expect_match 'cannot resolve endpoint pool.test' "$TMP/stdout"

	pool 10.23.5.2
	merges endpoint1
	pool 10.23.5.2 10.23.5.1
	merges endpoint0
	merges endpoint1
	pool 10.23.5.1
	wait_until "$patience" reports endpoint1 '.switch.jobs == []'
	merges endpoint0

	# A silent resolver holds up neither a reload nor a request.
	daemon=$(daemon_pid host1)
	kill -STOP "$dns"
	kill -HUP "$daemon"
	wait_until "$patience" grep -q reloaded "$INA_LAB/host1/inad.log"
	wait_until "$patience" answers_beside_a_lookup host1 "$daemon"
	kill -KILL "$dns"
	ina lab daemon host2 stop
	ina lab daemon host2 start
	reports host2 '.endpoints == [] and .names[0].reason != null'
	end_stream
	expect_ranks 'wrong == 0 && same == 1'
}

# Hosts get the addresses in different orders, and more than they can take.
a_large_pool_and_a_failing_resolver() {
	lab --ranks 1
	start_dns 1
	pool 10.23.9.{20..1} 224.0.0.1
	configure host0 '/^endpoint/d; /^\[host\]/a endpoint = Pool.test\nendpoint = 10.23.9.19\nlookup_seconds = 1'
	want='[.endpoints[].address] == [range(1; 16), 19 | "10.23.9.\(.)"]'
	wait_until "$patience" reports host0 "$want"
	expect_match 'takes 16 endpoints, so [0-9]+ addresses are left out' "$INA_LAB/host0/inad.log"
	kill "$dns"
	wait_until "$patience" reports host0 '.names[0].reason != null'
	reports host0 "$want"
	sed -i '/Pool/d' "$INA_LAB/host0/inad.conf"
	kill -HUP "$(daemon_pid host0)"
	wait_until "$patience" reports host0 '.names == [] and (.endpoints | length) == 1'
}

# user_endpoint NODE ARGUMENT...
user_endpoint() {
	ina lab exec "$1" -- "${nobody[@]}" "$TMP/inad" --user "${@:2}" 2>"$TMP/$1.0.err" &
	pid[$1]=$!
	wait_until "$patience" grep -q ready "$TMP/$1.0.err"
}

# The lab gives the ranks an INA_KEY, and the endpoints have the user's file.
a_job_brings_its_own_without_root() {
	local nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups) rank

	lab --ranks 4 --rate 25mbit --one-armed 2 --switch none --fast-path off
	need_command setpriv
	replace /etc/nsswitch.conf 'passwd: files' 'group: files' 'hosts: files'
	replace /etc/hosts '10.23.5.1 spare'
	cp "$sum_rank" "$INA_BUILD/bin/inad" "$TMP"
	install -d -o 65534 "$TMP/home"
	export HOME=$TMP/home INA_ENDPOINTS='spare,10.23.5.2:23100 capacity=1.0'
	INA_KEY='' user_endpoint endpoint0
	mark
	for rank in 0 1 2 3; do
		start_rank "$rank" "${nobody[@]}" "$TMP/sum_rank" "${stream[@]}"
	done
	await 'endpoints_up == 1 && merged > 0'
	user_endpoint endpoint1 --port 23100 --workers 2
	await 'endpoints_up == 2 && merged > 0'
	kill "${pid[endpoint0]}"
	wait "${pid[endpoint0]}"
	mark
	await 'endpoints_up == 1 && merged > 0'
	end_stream
	expect_ranks 'wrong == 0 && same == 1'

	export INA_REQUIRE=switch
	INA_KEY=another INA_ENDPOINTS=10.23.5.2:23100 start_job --count 1000
	expect_ends 1
	expect_match '5.2:23100 refuses the job: its INA_KEY or job-key' <(cat "$TMP"/job.?.err)
	INA_ENDPOINTS=absent start_job --count 1000
	expect_ends 1
	expect_match 'cannot resolve absent of INA_ENDPOINTS' <(cat "$TMP"/job.?.err)
}

lab_run endpoints_come_and_go_under_a_job a_large_pool_and_a_failing_resolver \
	a_job_brings_its_own_without_root
