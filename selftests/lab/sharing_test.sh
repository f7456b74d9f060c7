#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# Jobs that share links and slots: marks, collisions and preemption.
# shellcheck disable=SC2317 # lab_run calls the cases by name
# shellcheck disable=SC2016 # the ranks' shells expand

# shellcheck source=selftests/lab/sharing.sh
. "$(dirname "$0")/sharing.sh"

each_job_has_its_own_hosts_and_key() {
	need_root
	expect_status 0 ina lab run --ranks 2 --jobs 3 --switch none --fast-path off -- \
		sh -c 'echo "$INA_JOB $INA_RANK $INA_ROOT ${INA_AGENT%/*} $INA_KEY"'
	sort "$TMP/stdout" | cut -d ' ' -f -4 | diff - <(for host in {0..5}; do
		echo "$((host / 2 + 1)) $((host % 2)) 10.23.0.$((host / 2 * 2 + 1)):23002 /run/ina-lab/host$host"
	done)
	[[ $(cut -d ' ' -f 1,5 "$TMP/stdout" | sort -u | wc -l) == 3 ]]
	[[ $(cut -d ' ' -f 5 "$TMP/stdout" | sort -u | wc -l) == 3 ]]
	expect_status 1 ina lab run --ranks 2 --jobs 2 --switch none --fast-path off -- \
		sh -c '[ "$INA_JOB$INA_RANK" != 21 ]'
	expect_match 'rank 1 of job 2' "$TMP/stderr"
}

refused() {
	expect_status 2 ina lab run --ranks 4 "${@:2}" -- true
	expect_match "$1" "$TMP/stderr"
}

bad_options_are_refused() {
	refused 'at most 256, not 260' --jobs 65
	refused 'HOST:FACTOR' --rate 1gbit --straggler 3
	refused 'factor' --rate 1gbit --straggler host3:0
	refused 'last is host3' --rate 1gbit --straggler host4:2
	refused 'needs a --rate' --straggler host3:2
	refused 'ecn' --ecn on
}

link_is() {
	on wire tc qdisc show dev "$1" | grep -q "rate $2 " || fail "$1 is not at $2"
}

only_the_stragglers_link_is_slow() {
	lab --ranks 2 --jobs 2 --rate 50mbit --straggler host3:10 --switch none --fast-path off
	need_command tc
	link_is host3-up 5Mbit
	link_is host3-down 5Mbit
	link_is host2-up 50Mbit
}

# One rank's contributions are marked, and the others learn of it only by results.
marks_cross_merging() {
	lab --ranks 4 --rate 50mbit "$@"
	export INA_TUNE=window_init=50,window_min=2
	run_job --count 300001
	expect_ranks 'ecn == 0'
	filter 'oifname host3-up ip ecn != not-ect ip ecn set ce'
	run_job --count 300001
	expect_ranks 'merged * 2 > fragments && ecn * 2 > fragments && link_window < 25'
}

marks_cross_xdp() { in_xdp marks_cross_merging; }
marks_cross_xdp_no_fast_path() { INA_FLOATS=fixed marks_cross_merging --switch xdp; }
marks_cross_userspace() { marks_cross_merging --fast-path on; }
marks_cross_userspace_no_fast_path() { marks_cross_merging; }

marks_above_a_rate() {
	[[ $* != *--ipv6* || -e /proc/net/if_inet6 ]] || skip "needs IPv6"
	lab --ranks 4 --rate 50mbit --ecn 5mbit "$@"
	run_job --count 500000
	expect_ranks 'merged > 0 && ecn > 0 && link_window < 50'
}

marks_above_a_rate_ipv6() { marks_above_a_rate --ipv6; }

# The marker's burst is 2064 packets, and no link carries that many here.
no_marks_below_the_rate() {
	lab --ranks 4 --rate 10mbit --ecn 10gbit
	run_job --count 100000
	expect_ranks 'merged > 0 && ecn == 0'
}

few_slots_collide() {
	lab_of_one_worker --ranks 3 --jobs 2 --rate 50mbit --slots 16 --straggler host5:5 "$@"
	start_streams
	await_switch switch0 '.counters | .collisions + .evictions > 1000'
	end_streams
	use_job 2
	expect_ranks 'collided > 0'
	expect_total bypassed
}

few_slots_collide_in_xdp() { in_xdp few_slots_collide; }

# The straggler's slots are held for long, but for less than their age.
a_higher_priority_preempts() {
	lab_of_one_worker --ranks 3 --jobs 2 --rate 100mbit --slots 16 --straggler host5:2 "$@"
	export INA_TUNE=collision_threshold=1000,window_max=16
	start_streams 255 1
	expect_preemption
	end_streams
}

a_higher_priority_preempts_in_xdp() { in_xdp a_higher_priority_preempts; }

# Four links' worth merge all of one job of four, or 60% of each of two.
jobs_divide_one_armed_endpoints() {
	local halved='merged * 2 > fragments && merged * 3 < fragments * 2'

	xdp_lab --ranks 4 --jobs 2 --rate 25mbit --one-armed 4
	mark
	use_job 1
	start_here "$sum_rank"
	await 'merged == fragments'
	use_job 2
	stream=(--count 100000 --until "$TMP/stop2")
	start_here "$sum_rank"
	await "$halved"
	use_job 1
	mark
	await "began > mark && $halved"
	use_job 2
	: >"$TMP/stop2"
	end_job
	use_job 1
	mark
	await 'began > mark && merged == fragments'
	end_stream
}

lab_run jobs_divide_one_armed_endpoints \
	each_job_has_its_own_hosts_and_key bad_options_are_refused \
	only_the_stragglers_link_is_slow marks_cross_xdp marks_cross_xdp_no_fast_path \
	marks_cross_userspace marks_cross_userspace_no_fast_path marks_above_a_rate \
	marks_above_a_rate_ipv6 no_marks_below_the_rate few_slots_collide \
	few_slots_collide_in_xdp a_higher_priority_preempts \
	a_higher_priority_preempts_in_xdp
