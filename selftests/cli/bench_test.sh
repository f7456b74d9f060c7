#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# ina bench and the comparison with Open MPI: their reports, never their speed.
# shellcheck disable=SC2317 # ktap_run calls them by name

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"
PATH=$INA_BUILD/bin:$INA_BUILD/bench:$PATH

bare=(--switch none --fast-path off --engine user)

bench() {
	need_root
	expect_status 0 timeout 60 ina lab run --ranks 3 "${bare[@]}" -- \
		ina bench -n 2 -w 1 "$@"
}

table() {
	bench -b 1K -e 16K -f 4
	expect_match '^# +size +count +type +redop +time +algbw +busbw +#wrong' "$TMP/stdout"
	awk '!/^#/ { print $1, $2, $3, $4, $8 }' "$TMP/stdout" >"$TMP/rows"
	diff - "$TMP/rows" <<-EOF
	1024 256 float sum 0
	4096 1024 float sum 0
	16384 4096 float sum 0
	EOF
}

every_type_and_op() {
	bench -b 0 -e 8K -i 8K -d all -o all --json
	holds '.results | length == 48 and all(.wrong == 0 and .time_us > 0)'
	holds '.results | all(.algbw_gbps * .time_us * 1000 / 8 - .size | fabs < 0.01)'
	holds '.ranks == 3 and .owner == "user" and .fast_path == false'
	holds '.endpoints == [] and .counters.fragments > 0'
}

unchecked_is_not_zero_wrong() {
	bench -b 4 -e 4 -c 0 --json
	holds '.results[0].wrong == null'
}

other_collectives_and_zeros() {
	local collective

	for collective in broadcast reduce; do
		bench -b 0 -e 256K -i 256K -d all --collective "$collective" --zeros 50% --json
		holds ".collective == \"$collective\" and .zeros == 0.5"
		holds '.results | length == 12 and all(.wrong == 0 and .busbw_gbps == .algbw_gbps)'
	done
}

# Without --warmup-time, the job makes fewer than ten calls, of one fragment each.
warm_up_by_time() {
	bench -b 4 -e 4 --warmup-time 500ms --json
	holds '.counters.fragments > 10'
}

beside_the_peers() {
	need_root
	need_command mpirun mpi-bench gloo-bench
	expect_status 0 timeout 120 compare --ranks 2 "${bare[@]}" --quick --size 256K --json
	holds '.ina.owner == "user" and .switch == "none" and .size == 262144'
	holds '[.baselines[].library[:4]] == ["Open", "Gloo"]'
	holds '.baselines | all(.algorithm == (.trials | min_by(.time_us // infinite).algorithm))'
	holds '.baseline == (.baselines | min_by(.time_us))'
	holds '.ratio - .baseline.time_us / .ina.time_us | fabs < 1e-6'
}

a_reduce_beside_the_peers() {
	need_root
	need_command mpirun mpi-bench gloo-bench
	expect_status 0 timeout 120 compare --ranks 2 "${bare[@]}" --quick --size 32K --rate 1gbit \
		--collective reduce --delay 100us --queue 100 --straggler host1:2 --json
	holds '.collective == "reduce" and .delay_ms == 0.1 and .queue == 100 and .slowest_gbps == 0.5'
	holds '.baselines[1].trials | map(.segment) | unique == [8192, 32768]'
	holds '.baselines | all(.segment == (.trials | min_by(.time_us // infinite).segment))'
}

the_suite_picks_cases() {
	expect_status 0 suite --list 'transport/loss-32*'
	cut -f1 "$TMP/stdout" | diff - <(printf 'transport/%s\n' {lossless,loss}-32 {lossless,loss}-32-direct)
	expect_status 2 suite transport/absent
	expect_match "unknown group or case 'transport/absent'" "$TMP/stderr"
}

on_given_hosts() {
	need_root
	need_command mpirun mpi-bench gloo-bench
	expect_status 0 timeout 120 unshare -n sh -c 'ip link set lo up && exec "$@"' - \
		compare --hosts 127.0.0.1,127.0.0.1 --interface lo --quick --size 64K --json
	holds '.links == "real" and .ranks == 2 and (.baselines | length) == 2'
	holds '.ina.counters.fragments > 0'
}

ktap_run table every_type_and_op unchecked_is_not_zero_wrong other_collectives_and_zeros \
	warm_up_by_time beside_the_peers a_reduce_beside_the_peers the_suite_picks_cases on_given_hosts
