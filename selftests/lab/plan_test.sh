#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# Route plans, carried out in labs made from a cluster.
# shellcheck disable=SC2317,SC2016 # lab_run calls the cases; jq and the ranks expand

# shellcheck source=selftests/lab/plans.sh
. "$(dirname "$0")/plans.sh"

light=(--fast-path off)

need_planner() {
	ina route --cluster "$fabric" --workers 'host[0-1]' >/dev/null 2>&1 ||
		skip "ina route has no LP solver"
}

plans_change_under_a_job() {
	fabric_lab --scale 2 "${light[@]}"
	change_plans
}

plans_change_under_a_job_in_xdp() {
	export INA_FLOATS=fixed
	fabric_lab --scale 2 --switch xdp --fast-path on
	change_plans
}

# "left" adds host2 and host3 first, then host1, and host0 last.
a_plan_fixes_the_bits() {
	local planned node

	fabric_lab --plan "$TMP/left.json" "${light[@]}" --scale 2
	run_job --count 100000
	expect_ranks "$by_left"
	result 0 hash
	planned=$result
	[[ $planned != "$(loopback_hash --count 100000)" ]] || fail "the plan makes no groups"
	for node in endpoint0 switch0; do
		(($(switch_counter "$node" merged) > 400)) || fail "$node added no floats"
	done
	run_job --count 100000
	expect_hash "$planned"
	ina lab daemon endpoint0 kill
	run_job --count 100000
	expect_hash "$planned"
	expect_ranks 'merged == 0'
}

# The plan is older than the job, and than the inad of its first rank.
a_plan_outlasts_a_dead_switch() {
	fabric_lab --plan "$TMP/left.json" "${light[@]}" --ipv6 --scale 2
	ina lab daemon host0 kill
	ina lab daemon host0 start
	filter 'numgen random mod 200 < 1 drop'
	start_stream
	await "$by_left"
	ina lab daemon spine0 kill
	mark
	await 'merged == 0 && reduced == (rank == 0 ? fragments : 0)'
	ina lab daemon spine0 start
	mark
	await "$by_left"
	end_stream
	expect_ranks 'wrong == 0'
}

the_report_says_who_took_it() {
	fabric_lab "${light[@]}"
	install -m 600 <(echo 'another key, long enough') "$TMP/key"
	expect_status 1 route apply "$TMP/left.json" --key-file "$TMP/key" --json
	holds '.done == 0 and .failed == 7 and all(.nodes[]; .reason == "the cluster keys differ")'
	on host0 ina switch --json >"$TMP/stdout"
	holds '.plans == []'

	ina lab daemon host2 stop
	configure spine0 's/^\[switch\]/[host]\nfast_path = off/; /^mode/,$d'
	filter "ip daddr $(<"$INA_LAB/host3/address") meta l4proto tcp drop"
	expect_status 1 route apply "$TMP/left.json" --timeout 2 --json
	holds '[.nodes[] | select(.name | test("host[23]|spine0")).done] == [false, false, false]'
	expect_match 'host2 .*is inad running there' "$TMP/stderr"
	expect_match 'host3 .*timed out' "$TMP/stderr"

	filter
	ina lab daemon host2 start
	expect_status 1 route apply "$TMP/left.json" --json
	holds '.done == 6 and (.nodes[] | select(.name == "spine0").reason | test("no .switch. section"))'
	expect_status 0 route apply "$TMP/right.json" --json
	id=$(jq '.plans[0].id' "$TMP/stdout")
	on spine1 ina switch --json >"$TMP/stdout"
	holds "[.plans[].id] == [$id]"
	expect_status 0 route withdraw "$TMP/right.json"
	on spine1 ina switch --json >"$TMP/stdout"
	holds '.plans == []'

	tree host0 256 'host1 switch0 host0' | plan partial
	expect_status 2 route apply "$TMP/partial.json"
	expect_match 'host2' "$TMP/stderr"
}

# replanned PATTERN: since the last call, the watch has logged it and applied a plan.
replanned=0
replanned() {
	tail -n +$((replanned + 1)) "$TMP/watch.out" | sed -n "/$1/,\$p" | grep -q 'took the plan' || return
	replanned=$(wc -l <"$TMP/watch.out")
}

# Loads a link. The wire drops the packets, so counters rise but nothing is delayed.
flood() {
	filter 'udp dport 9 drop'
	on switch0 timeout "$patience" bash -c 'until [[ -e $1 ]]; do
		dd if=/dev/zero bs=1400 count=400 status=none >"/dev/udp/$0/9"
		sleep 0.02
	done' "$(<"$INA_LAB/$1/address")" "$TMP/stop_flood"
}

start_watch() {
	ina route apply --cluster "$fabric" --workers 'host[0-3]' --timeout "$patience" \
		--watch --interval 0.3 --json >"$TMP/stdout" 2>"$TMP/watch.out" &
	watch=$!
	wait_until "$patience" replanned '^plan '
}

a_watch_plans_round_a_failure_under_a_job() {
	need_planner
	fabric_lab "${light[@]}"
	stream_whole_numbers
	start_stream
	start_watch
	ina lab daemon switch0 kill
	wait_until "$patience" replanned 'switch0 does not answer'
	# The others do as well without it, so its return need bring no new plan.
	ina lab daemon switch0 start
	wait_until "$patience" grep -q 'switch0 is back' "$TMP/watch.out"
	kill "$watch"
	wait "$watch"
	holds 'any(.events[]; (.causes | index("switch0 does not answer")) and
		(.applied | .failed == 0 and all(.nodes[]; .name != "switch0")))'
	mark
	await 'fragments > 0'
	end_stream
	expect_ranks 'wrong == 0'
}

# With no job, whose own traffic would look like load while its routes change.
a_watch_follows_load() {
	need_planner
	fabric_lab "${light[@]}"
	start_watch
	flood spine0 &
	wait_until "$patience" replanned 'switch0 -> spine0 carries'
	kill "$watch"
	wait "$watch"
	: >"$TMP/stop_flood"
	holds 'any(.events[]; .rate_before > 0 and .applied.plans[0].rate > 1.1 * .rate_before)'
}

# shaped PORT RATE: of a port in the wire.
shaped() {
	on wire tc qdisc show dev "$1" >"$TMP/qdisc"
	expect_match "rate $2 " "$TMP/qdisc"
}

# host3 is a dedicated reducer, which the lab runs by itself.
the_lab_has_the_clusters_limits() {
	need_command jq
	jq '.switches[].aggregate_gbps |= if . then 0.001 else empty end' "$fabric" >"$TMP/slow.json"
	lab --cluster "$TMP/slow.json" --workers 'host[0-2]' --reducers host3 "${light[@]}"
	shaped link3-down 40Mbit
	shaped link3-up 50Mbit
	shaped link6-up 30Mbit
	[[ ! -e $INA_LAB/plain/inad.conf ]] || fail "a plain switch runs inad"
	run_job --count 300000
	expect_ranks 'wrong == 0 && reduced == 0 && endpoints_up == 1'
	(($(switch_counter switch0 merged) > 0)) || fail "switch0 merged nothing"
	expect_match '^aggregate_gbps = 0.001$' "$INA_LAB/switch0/inad.conf"
}

# refused PATTERN OPTION...
refused() {
	expect_status 2 ina lab "${@:2}" -- true
	expect_match "$1" "$TMP/stderr"
}

bad_labs_are_refused() {
	need_command jq ina
	make_plans
	refused host9 --cluster "$fabric" --workers 'host[1,9]'
	refused 'leave out --rate' run --cluster "$fabric" --rate 10mbit
	refused 'need --cluster' run --ranks 2 --workers host0
	refused 'leave out --workers' --cluster "$fabric" --plan "$TMP/left.json" --workers host0
	jq 'del(.links[3])' "$fabric" >"$TMP/cut.json"
	refused 'host3 is cut off' --cluster "$TMP/cut.json"
	sed 's/"plain"/"..\/up"/' "$fabric" >"$TMP/name.json"
	refused "'../up' cannot name" --cluster "$TMP/name.json"
	expect_status 2 route apply "$TMP/left.json" --key-file "$TMP/none"
	expect_match 'cannot read the cluster key' "$TMP/stderr"
}

lab_run plans_change_under_a_job{,_in_xdp} a_plan_fixes_the_bits \
	a_plan_outlasts_a_dead_switch the_report_says_who_took_it \
	a_watch_plans_round_a_failure_under_a_job a_watch_follows_load \
	the_lab_has_the_clusters_limits bad_labs_are_refused
