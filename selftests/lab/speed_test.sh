#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# Checks that the benchmarks run. No rate is checked here.
# shellcheck disable=SC2317 # ktap_run calls the cases by name

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"

PATH=$INA_BUILD/bin:$PATH

# It counts the right sums itself, and fails if one is missing.
the_switch_benchmark_gets_every_sum() {
	need_root
	need_command ip
	[[ -x $INA_BUILD/bench/switch ]] || skip "needs the XDP programs"
	expect_status 2 "$INA_BUILD/bench/switch" --payload 1400
	expect_match 'multiple of 32' "$TMP/stderr"
	expect_status 0 "$INA_BUILD/bench/switch" --repeats 1 --payload 480 --json
	holds '[.results[] | select(.program == "switch") | .path] == ["test-run", "veth"]'
}

sums_are_right_with_napi_threads() {
	local lab=(ina lab run --ranks 4 --engine user --fast-path on --switch xdp --napi threads --)

	need_root
	need_command inad
	if ! "${lab[@]}" true 2>"$TMP/why"; then
		expect_match 'napi threads (needs|cannot write)' "$TMP/why"
		skip "$(head -n 1 "$TMP/why")"
	fi
	expect_status 0 timeout 200 "${lab[@]}" sh -c '
		unshare -m sh -c "mount -t sysfs sysfs /sys && grep -qx 1 /sys/class/net/eth0/threaded" &&
		exec ina bench -b 1K -e 1M -f 32 -n 2 -w 0 --json'
	holds '.fast_path and .counters.sent_xdp > 0 and all(.results[]; .wrong == 0)'
}

# The lab's hosts stand in for a user's.
the_comparison_runs_on_given_hosts() {
	need_root
	need_command inad mpirun
	[[ -x $INA_BUILD/bench/mpi-bench ]] || skip "needs Open MPI"
	expect_status 0 timeout 200 ina lab run --ranks 3 --engine user --launcher mpirun -- \
		"$INA_BUILD/bench/compare" --hosts host0,host1,host2 --against mpi \
		--quick --size 4M --json
	holds '.ratio > 0 and .ina.counters.merged > 0 and (.baselines | length) == 1'
}

# The mock compare fails for 4 ranks. For 32, it copies what the suite has saved so far.
the_suite_saves_each_case_and_outlasts_a_failure() {
	[[ -x $INA_BUILD/bench/suite ]] || skip "needs the benchmarks"
	cp "$INA_BUILD/bench/suite" "$TMP"
	cat >"$TMP/compare" <<-EOF
	#!/bin/sh
	case "\$*" in
	*'--ranks 4'*) exit 1 ;;
	*'--ranks 32'*) cp "$TMP/saved" "$TMP/early" ;;
	esac
	echo '{"rate_gbps": 1, "ina": {"library": "ina", "algbw_gbps": 1}}'
	EOF
	chmod +x "$TMP/compare"
	expect_status 1 "$TMP/suite" --json --save "$TMP/saved" ranks
	expect_match 'ranks/4 ranks: FAILED' "$TMP/stderr"
	holds '[.cases[].name] == ["2 ranks", "16 ranks", "32 ranks"] and .failed == ["ranks/4 ranks"]'
	cp "$TMP/early" "$TMP/stdout"
	holds '[.cases[].name] == ["2 ranks", "16 ranks"]'
}

ktap_run the_switch_benchmark_gets_every_sum sums_are_right_with_napi_threads \
	the_comparison_runs_on_given_hosts the_suite_saves_each_case_and_outlasts_a_failure
