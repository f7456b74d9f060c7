#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# A job goes on, merged and exact, while others meet inad's limits and while
# strangers flood every port.
# shellcheck disable=SC2317 # lab_run calls the cases by name

# shellcheck source=selftests/lab/jobs.sh
. "$(dirname "$0")/jobs.sh"

healthy="$mostly_merged && sent_xdp > 0"
second_root=10.23.0.1:23020

ask() {
	on "$1" "$INA_BUILD/selftests/inad/request" "{\"command\": \"$2\"}"
}

reloaded() {
	(($(grep -c reloaded "$INA_LAB/$1/inad.log") > $2))
}

# limit NODE [LINE]: replaces the limit in the node's config by LINE, and reloads.
limit() {
	local before

	before=$(grep -c reloaded "$INA_LAB/$1/inad.log") || :
	sed -i '/^\(user\|peer\)_/d' "$INA_LAB/$1/inad.conf"
	echo "${2-}" >>"$INA_LAB/$1/inad.conf"
	kill -HUP "$(daemon_pid "$1")"
	wait_until "$patience" reloaded "$1" "$before"
}

# second_job STATUS [PREFIX...]
second_job() {
	local job=second r

	for r in 0 1; do
		INA_ROOT=$second_root start_rank "$r" "${@:2}" "$TMP/sum_rank" --count 10000
	done
	expect_ends "$1"
}

has_only_the_first_job() {
	[[ $(ask switch0 switch | jq '.jobs | length') == 1 ]]
}

# A job waits only half a second for its switch, so these may take several tries.
is_told() {
	second_job 0
	job=second expect_ranks 'wrong == 0'
	grep -Eq "$1" "$TMP/second.0.err"
}

is_merged() {
	second_job 0 "$@"
	job=second result 0
	satisfies "$result" 'wrong == 0 && merged > 0'
}

# refused PATTERN: the second job is told why, and still has the right sum.
refused() {
	wait_until "$patience" has_only_the_first_job
	wait_until "$patience" is_told "$1"
}

another_user_is_served() {
	wait_until "$patience" is_merged setpriv --reuid 65534 --regid 65534 --clear-groups
	job=second expect_ranks fast_path
}

running() {
	lab "$@"
	need_command jq setpriv
	cp "$sum_rank" "$TMP"
	start_stream
	await "$mostly_merged"
}

goes_on() {
	mark
	await "$1"
	end_stream
}

limits_of_a_host() {
	running --fast-path on --ranks 2 --rate 50mbit
	limit host0 'user_memory_mib = 20'
	refused 'fast path off: uid 0 would hold more than 20 MiB, .* user_memory_mib'
	another_user_is_served
	limit host0 'user_flows = 1'
	refused 'no switch endpoint: .* uid 0 has 1 flows, the limit user_flows'
	another_user_is_served
	goes_on "$healthy"
}

limits_of_a_switch() {
	running --fast-path on --ranks 2 --rate 50mbit
	limit switch0 'user_jobs = 1'
	refused 'no switch endpoint: switch 10.23.2.1 refuses the job: .* user_jobs'
	another_user_is_served
	limit switch0 'peer_leases = 1'
	refused 'no switch endpoint: switch 10.23.2.1 refuses the job: .* peer_leases'
	# The first job's host must not treat the switch as failed.
	expect_status 1 grep 'refuses joins' "$INA_LAB/host0/inad.log"
	goes_on "$healthy"
}

log_lines() {
	cat "$INA_LAB"/*/inad.log "$TMP"/job.*.err | wc -l
}

junk_has_arrived() {
	(($(ask switch0 switch | jq .joins.wrong_key) > 100))
}

# flooded LAB-OPTION...: from host2, which has no rank.
flooded() {
	local targets=("$second_root" 10.23.2.1:2300{0,1} 10.23.0.{1,2}:23001) lines node flood

	[[ -z ${LAB_CASE-} ]] || INA_WORLD_SIZE=2
	running --ranks 3 --rate 50mbit "$@"
	for node in host0 host1; do
		targets+=("$(ask "$node" flows | jq -r '.flows[0].address')")
	done
	lines=$(log_lines)
	on host2 "$INA_BUILD/selftests/lab/flood" "$TMP/enough" "${targets[@]}" >"$TMP/flood" &
	flood=$!
	wait_until "$patience" junk_has_arrived
	wait_until "$patience" is_merged
	mark
	await "$mostly_merged && foreign > 0 && began > mark + 1000"
	: >"$TMP/enough"
	wait "$flood" || fail "$(<"$TMP/flood")"
	note "$(<"$TMP/flood") log_lines=$(($(log_lines) - lines))"
	satisfies "$(<"$TMP/flood")" 'replies > 0 && calls > 0 && bytes_back < bytes_sent'
	(($(log_lines) - lines < 100)) || fail "the flood has filled the logs"
	goes_on "$mostly_merged"
}

a_flood_at_xdp() { INA_FLOATS=fixed flooded --switch xdp --fast-path on; }
a_flood_at_owners() { flooded; }

lab_run limits_of_a_{host,switch} a_flood_at_{xdp,owners}
