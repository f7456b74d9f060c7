#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# The plugin under the driver, on loopback and in the lab.
# shellcheck disable=SC2317 # lab_run calls them by name

# shellcheck source=selftests/lab/jobs.sh
. "$(dirname "$0")/../lab/jobs.sh"

driver=$INA_BUILD/selftests/nccl/driver
unset "${!NCCL_@}" INA_LOG

# start_driver OPTION... MODE: in the lab, or else on loopback.
start_driver() {
	local r

	folder=$(mktemp -d -p "$TMP")
	for ((r = 0; r < INA_WORLD_SIZE; r++)); do
		if [[ -n ${LAB_CASE-} ]]; then
			start_rank "$r" "$driver" "${@:1:$#-1}" "$folder" "${@: -1}"
			continue
		fi
		INA_RANK=$r NCCL_SOCKET_IFNAME=lo INA_AGENT=$TMP/none "$driver" "${@:1:$#-1}" \
			"$folder" "${@: -1}" >"$TMP/job.$r.out" 2>"$TMP/job.$r.err" &
		pid[job.$r]=$!
	done
	[[ -n ${LAB_CASE-} ]] || trap '(($? == 0)) || tail "$TMP"/job.*.err' EXIT
}

drive() {
	start_driver "$@"
	end_job
}

# all_say out|err REGEX
all_say() {
	local r

	for ((r = 0; r < INA_WORLD_SIZE; r++)); do
		expect_match "$2" "$TMP/job.$r.$1"
	done
}

have_said() {
	(($(cat "$TMP"/job.*.out | grep -c "$1") == INA_WORLD_SIZE))
}

# expect_reductions N: eight sums, and the minimum and maximum of two types, are 12.
expect_reductions() {
	local count

	count=$(grep -c '^allreduce of' "$TMP/job.0.out") || true
	((count == $1)) || fail "NCCL is offered $count reductions, not $1"
}

# expect_log CONDITION: over what rank 0 logs when it closes.
expect_log() {
	local names='merged=\1 fragments=\2' counts

	counts=$(sed -nE "s/.*calls, (\w+) of (\w+) .*/$names/p" "$TMP/job.0.err")
	satisfies "$counts" "$1" || fail "not true: $1: $counts"
}

every_version_gives_right_results() {
	local version

	export INA_WORLD_SIZE=3 INA_SHM=off NCCL_ALGO=allreduce:CollNetChain
	for version in 6 8 9 10 11 12; do
		NCCL_SOCKET_NTHREADS=$((version % 3)) NCCL_NSOCKS_PERTHREAD=2 \
			drive -v "$version" -b 65536 calls
		all_say out "ring's messages are right"
		all_say out "^$( ((version == 6)) && echo allreduces || echo all three).* are right"
		expect_reductions 12
	done
}

without_a_switch_the_tuner_is_offered_nothing() {
	export INA_WORLD_SIZE=3
	drive -b 1024 calls
	all_say err 'INFO NET/ina .* a host has no switch endpoint'
	expect_reductions 0
	drive -v 6 -b 1024 calls
	expect_reductions 12
}

without_a_job_the_network_still_works() {
	export INA_WORLD_SIZE=3
	INA_REQUIRE=switch drive -b 1024 calls
	all_say err 'WARN NET/ina : cannot form a job.*INA_REQUIRE has switch'
	all_say out 'no CollNet'
	all_say out "ring's messages are right"
}

eight_ranks_sum_each_type_under_loss() {
	lab --ranks 8 --rate 400mbit --loss 1%
	drive -b 65536 calls
	all_say out 'all three collectives are right'
	expect_reductions 12
	expect_log 'merged > 0'
	grep -Eq ' [1-9][0-9]* sent again' "$TMP"/job.*.err || fail "nothing was lost"
}

sums_outlive_the_switch_but_not_a_rank() {
	local r status

	lab --ranks 8 --rate 400mbit
	start_driver -b 65536 sums
	wait_until "$patience" have_said summing
	kill -KILL "${pid[job.5]}"
	for r in 0 1 2 3 4 6 7; do
		status=0
		wait "${pid[job.$r]}" || status=$?
		((status == 16)) || fail "rank $r has status $status, not that of ncclRemoteError"
		expect_match 'WARN NET/ina : CollNet on eth0 failed: .*rank 5' "$TMP/job.$r.err"
	done

	start_driver -b 65536 sums
	wait_until "$patience" have_said summing
	power_off switch0
	: >"$folder/stop"
	end_job
	expect_log 'merged > 0 && merged < fragments'
	grep -Eq ' [1-9][0-9]* switch failures' "$TMP"/job.*.err || fail "no rank missed the switch"
}

# sent INTERFACE: the bytes that host1 has sent on it.
sent() {
	on host1 ip -j -s link show "$1" | jq '.[0].stats64.tx.bytes'
}

each_device_uses_its_own_interface() {
	local before

	need_command jq
	lab --ranks 2 --switch none --fast-path off
	ip_on host1 "link add second type veth peer second netns $$" \
		'address add 10.99.0.2/24 dev second' 'link set second up'
	ip_on host0 'address add 10.99.0.1/24 dev second' 'link set second up'
	wait_until "$patience" eval 'on host0 ip link show second | grep -q "state UP"'
	wait_until "$patience" eval 'on host1 ip link show second | grep -q "state UP"'
	before=$(sent eth0)
	drive -v 6 -d 1 -b 65536 calls
	all_say out 'device 1 is second'
	(($(sent second) > 1000000 && $(sent eth0) - before < 10000)) ||
		fail "device 1 sent $(sent second) bytes on second and $(sent eth0) on eth0"

	before=$(sent second)
	NCCL_SOCKET_IFNAME=^sec,lo drive -v 6 -b 65536 calls
	all_say out 'device 0 is eth0'
	(($(sent second) - before < 10000)) || fail "device 0 sent on second"
}

lab_run every_version_gives_right_results without_a_switch_the_tuner_is_offered_nothing \
	without_a_job_the_network_still_works eight_ranks_sum_each_type_under_loss \
	sums_outlive_the_switch_but_not_a_rank each_device_uses_its_own_interface
