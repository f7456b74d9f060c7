#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# An operator's weights, quotas and priority caps, from config to slots.
# shellcheck disable=SC2317 # lab_run calls the cases by name

# shellcheck source=selftests/lab/sharing.sh
. "$(dirname "$0")/sharing.sh"

# set_on NODE JOB OPTION...: for root's job.
set_on() {
	on "$1" ina job set "$2" --user root "${@:3}"
}

# await_tenancy NODE JOB WEIGHT QUOTA PRIORITY
await_tenancy() {
	await_switch "$1" "job($2).tenancy == {weight: $3, quota: $4, priority_max: $5}"
}

# reload NODE LINE...: adds the lines to the node's config.
reload() {
	printf '%s\n' "${@:2}" >>"$INA_LAB/$1/inad.conf"
	kill -HUP "$(daemon_pid "$1")"
}

# The quota's check and increment are not atomic, so each CPU can exceed it by one.
expect_quota() {
	local over _

	over=$(counter over_quota)
	await_switch switch0 ".counters.over_quota > $over + 200"
	for _ in {1..10}; do
		switch_is switch0 "job($1).slots_held < $2 + $(nproc)" || fail "job $1 is over its quota"
	done
}

a_quota_holds() {
	lab --ranks 3 --jobs 2 --rate 50mbit --straggler host2:4 --straggler host5:4 "$@"
	serve_metrics switch0
	set_on switch0 2 --quota 3
	start_streams
	expect_quota 2 3
	await_switch switch0 'job(1).slots_held > 10 and job(2).slots_held > 0'
	expect_status 0 on switch0 ina switch
	expect_match 'user root, weight 100, quota 3, priority up to 255; holds' "$TMP/stdout"
	on switch0 bash -c 'exec 3<>/dev/tcp/127.0.0.1/9423
		printf "GET /metrics HTTP/1.0\r\n\r\n" >&3; cat <&3' >"$TMP/metrics"
	expect_match '^ina_switch_job_quota\{job_number="2",uid="0"\} 3$' "$TMP/metrics"
	expect_match '^ina_switch_job_slots_held\{job_number="1",uid="0"\} [0-9]+$' "$TMP/metrics"
	set_on switch0 2 --reset
	await_switch switch0 'job(2).slots_held > 10'
	end_streams
}

a_quota_holds_in_xdp() { in_xdp a_quota_holds; }

a_second_flow_buys_no_slots() {
	lab --ranks 3 --jobs 2 --rate 50mbit --straggler host2:4 --straggler host5:4
	set_on switch0 1 --quota 3
	use_job 1
	start_here "$sum_rank"
	use_job 2
	INA_JOB=1 start_here "$sum_rank"
	await_switch switch0 '[job(1)] | length == 2'
	expect_quota 1 3
	switch_is switch0 ".slots_in_use < 3 + 2 * $(nproc)"
	end_streams
}

# capped_on NODE...: with a cap of 0 there, priority 255 preempts nothing.
capped_on() {
	local node

	lab_of_one_worker --ranks 3 --jobs 2 --rate 100mbit --slots 16 --straggler host5:2
	export INA_TUNE=collision_threshold=1000,window_max=16
	set_on switch0 2 --priority-max 0
	for node; do
		set_on "$node" 1 --priority-max 0
	done
	start_streams 255 1
	await_tenancy switch0 1 100 0 0
	expect_no_preemption
	for node; do
		set_on "$node" 1 --reset
	done
	await_tenancy switch0 1 100 0 255
	expect_preemption
	end_streams
}

a_cap_on_the_switch_holds() { capped_on switch0; }
a_cap_on_one_host_holds() { capped_on host1; }

a_weight_preempts() {
	lab_of_one_worker --ranks 3 --jobs 2 --rate 100mbit --slots 16 --straggler host5:2 "$@"
	export INA_TUNE=collision_threshold=1000,window_max=16
	reload switch0 '[jobs]' 'priority_max = 0' '[user root job 1]' 'weight = 10000'
	start_streams
	await_tenancy switch0 1 10000 0 0
	expect_preemption
	end_streams
}

a_weight_preempts_in_xdp() { in_xdp a_weight_preempts; }

# host0 and host1 are under switch0, host2 and host3 under switch1.
settings_follow_their_precedence() {
	lab --ranks 4 --racks 2 --rate 10mbit
	use_job 1
	start_here "$sum_rank"
	await_tenancy spine 1 100 0 255
	set_on host0 1 --weight 400 --quota 50
	await_tenancy spine 1 400 50 255
	await_tenancy switch1 1 100 0 255
	reload host1 '[jobs]' 'weight = 200' 'quota = 0' '[user root]' 'weight = 300'
	await_tenancy switch0 1 300 50 255
	reload switch0 '[user 0 job 1]' 'weight = 900' '[jobs]' 'weight = 1' 'priority_max = 7'
	await_tenancy spine 1 900 50 7
	set_on spine 1 --priority-max 99
	await_tenancy spine 1 900 50 99
	await_tenancy switch0 1 900 50 7
	end_stream
}

a_job_cannot_raise_its_own() {
	lab --ranks 2 --jobs 2 --rate 10mbit
	need_command setpriv
	cp "$INA_BUILD/bin/ina" "$sum_rank" "$TMP"
	reload switch0 '[jobs]' 'priority_max = 5' '[user root job 1]' 'priority_max = 200'
	for node in host{0..3}; do
		set_on "$node" 1 --weight 900
	done
	use_job 1
	start_here "$sum_rank"
	use_job 2
	INA_JOB=1 start_here "${nobody[@]}" "$TMP/sum_rank" --priority 255
	for node in host2 switch0; do
		expect_status 1 on "$node" "${nobody[@]}" "$TMP/ina" job set 1 --user 65534 --weight 900
		expect_match 'only root may' "$TMP/stderr"
	done
	await_switch switch0 '[job(1) | [.uid, .tenancy.weight, .tenancy.priority_max]] | sort ==
		[[0, 900, 200], [65534, 100, 5]]'
	expect_status 2 ina job set 1 --weight 900
	expect_match 'whose job it is with --user' "$TMP/stderr"
	end_streams
}

# The next inad must not give job 2 the count that job 1 still has in XDP.
tenants_survive_a_restart() {
	xdp_lab --ranks 3 --jobs 2 --rate 50mbit --straggler host2:4 --straggler host5:4
	set_on host0 1 --quota 3
	use_job 1
	start_here "$sum_rank"
	expect_quota 1 3
	ina lab daemon switch0 kill
	ina lab daemon switch0 start
	expect_quota 1 3
	use_job 2
	start_here "$sum_rank"
	await_switch switch0 'job(2).slots_held > 10'
	expect_quota 1 3
	end_streams
}

lab_run a_quota_holds a_quota_holds_in_xdp a_second_flow_buys_no_slots \
	a_cap_on_the_switch_holds a_cap_on_one_host_holds a_weight_preempts{,_in_xdp} \
	settings_follow_their_precedence a_job_cannot_raise_its_own tenants_survive_a_restart
