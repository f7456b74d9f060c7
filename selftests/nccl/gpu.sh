#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# NCCL itself with the plugin, for make check-gpu. One GPU is enough: ranks with
# different NCCL_HOSTID count as different hosts.
# shellcheck disable=SC2317 # ktap_run calls them by name

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"

gpu_rank=$INA_BUILD/selftests/nccl/gpu_rank
unset "${!NCCL_@}"
export LD_LIBRARY_PATH=$INA_BUILD/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
export NCCL_NET_PLUGIN=ina NCCL_COLLNET_ENABLE=1 NCCL_DEBUG=INFO INA_WORLD_SIZE=3

need_gpu() {
	local status=0

	"$gpu_rank" >/dev/null 2>"$TMP/why" || status=$?
	((status != 4)) || skip "$(sed 's/^gpu_rank: //' "$TMP/why")"
	((status == 0)) || fail "$(<"$TMP/why")"
}

# shellcheck disable=SC2016 # the ranks' shells expand
rank=(sh -c 'NCCL_HOSTID=host$INA_RANK exec timeout 120 "$0" "$1" "$2" >"$1/log.$INA_RANK" 2>&1'
	"$gpu_rank")

show_logs() {
	tail -n 30 "$TMP"/log.*
	fail "a rank has failed"
}

on_loopback() {
	local r pids=()

	need_gpu
	for ((r = 0; r < INA_WORLD_SIZE; r++)); do
		INA_RANK=$r NCCL_SOCKET_IFNAME=lo INA_SHM=off INA_AGENT=$TMP/none \
			"${rank[@]}" "$TMP" "$1" &
		pids+=($!)
	done
	for r in "${pids[@]}"; do
		wait "$r" || show_logs
	done
}

collnet_gives_right_results() {
	NCCL_ALGO=CollNetChain on_loopback sums
	expect_match 'NET/ina : CollNet on lo: [1-9][0-9]* calls' "$TMP/log.0"
}

collnet_gathers_and_scatters() {
	NCCL_ALGO=CollNetDirect on_loopback parts
	! grep -q 'no such algorithm' "$TMP/log.0" || skip "NCCL has no CollNetDirect on this machine"
	expect_match 'NET/ina : CollNet on lo: [1-9][0-9]* calls' "$TMP/log.0"
}

without_a_switch_rings_carry_all() {
	on_loopback sums
	expect_match 'via NET/ina/0' "$TMP/log.0"
	expect_match 'NET/ina : CollNet on lo: 0 calls' "$TMP/log.0"
}

without_a_job_nccl_goes_on() {
	INA_REQUIRE=switch on_loopback sums
	expect_match 'NET/ina : cannot form a job' "$TMP/log.0"
	expect_match 'all results are right' "$TMP/log.0"
}

a_dead_rank_is_an_error() {
	NCCL_ALGO=CollNetChain on_loopback lose
	expect_match 'NET/ina : CollNet on lo failed: .*rank 2' "$TMP/log.0"
	expect_match 'NCCL reports error 6' "$TMP/log.0"
}

with_a_switch_the_tuner_picks_collnet() {
	local lab=("$INA_BUILD/bin/ina" lab run --engine user --ranks "$INA_WORLD_SIZE" --)

	need_gpu
	"${lab[@]}" true 2>"$TMP/why" || skip "needs the lab: $(<"$TMP/why")"
	"${lab[@]}" "${rank[@]}" "$TMP" sums || show_logs
	# The large calls have over 20,000 fragments, and the small ones 200.
	expect_match 'CollNet on eth0: .* calls, [1-9][0-9]* of [1-9][0-9]{4} ' "$TMP/log.0"
}

ktap_run collnet_gives_right_results collnet_gathers_and_scatters without_a_switch_rings_carry_all \
	without_a_job_nccl_goes_on a_dead_rank_is_an_error with_a_switch_the_tuner_picks_collnet
