# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=bash
#
# For cases that run several jobs at once.

# shellcheck source=selftests/lab/jobs.sh
. "$(dirname "${BASH_SOURCE[0]}")/jobs.sh"

# shellcheck disable=SC2034 # for the cases
nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups)

# Each worker has slots of its own, and how many there are depends on the machine.
lab_of_one_worker() {
	lab "$@"
	configure_switch switch0 'workers = 1'
}

# in_xdp FUNCTION: runs a case, which passes its arguments to the lab, in XDP.
in_xdp() {
	export INA_FLOATS=fixed
	"$@" --switch xdp --fast-path on
}

# use_job N: the functions of jobs.sh then act on the lab's job N.
use_job() {
	job=job$1
	first_host=$((($1 - 1) * INA_WORLD_SIZE))
	export INA_JOB=$1
	INA_ROOT=$(<"$INA_LAB/host$first_host/address"):23002
	export INA_ROOT
}

# start_here COMMAND...: on the hosts of the job in use, until $TMP/stop exists.
start_here() {
	local r

	for ((r = 0; r < INA_WORLD_SIZE; r++)); do
		host=host$((first_host + r)) start_rank $r "$@" "${stream[@]}"
	done
}

# start_streams [PRIORITY PRIORITY]: of jobs 1 and 2.
start_streams() {
	use_job 1
	start_here "$sum_rank" --priority "${1:-0}"
	use_job 2
	start_here "$sum_rank" --priority "${2:-0}"
}

# Every rank checks every sum.
end_streams() {
	use_job 1
	end_stream
	use_job 2
	end_stream
}

# switch_is NODE JQ-CONDITION, in which job(N) is that job.
switch_is() {
	need_command jq
	on "$1" ina switch --json >"$TMP/switch.0.out"
	# shellcheck disable=SC2016 # jq's variable
	jq -e 'def job($n): .jobs[] | select(.job == $n); .switch | '"$2" \
		"$TMP/switch.0.out" >/dev/null
}

await_switch() {
	wait_until "$patience" switch_is "$@"
}

counter() {
	switch_counter switch0 "$1"
}

# Sets $evictions to their number while 2000 contributions found a slot taken.
watch_contention() {
	local collisions

	evictions=$(counter evictions) collisions=$(counter collisions)
	await_switch switch0 ".counters | .evictions + .collisions > $((evictions + collisions + 2000))"
	evictions=$(($(counter evictions) - evictions)) collisions=$(($(counter collisions) - collisions))
	evictions=$((evictions * 2000 / (evictions + collisions)))
}

# A busy machine lets a few slots age out, which counts as eviction too.
expect_preemption() {
	watch_contention
	note "$evictions evictions in 2000"
	((evictions > 100)) || fail "only $evictions evictions"
}

expect_no_preemption() {
	watch_contention
	note "$evictions evictions in 2000"
	((evictions < 100)) || fail "$evictions evictions"
}
