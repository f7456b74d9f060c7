#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# ina place replay.
# shellcheck disable=SC2317 # ktap_run calls them by name

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=selftests/plan/place.sh
. "$INA_SOURCE/selftests/plan/place.sh"

# On two hosts of 4: a and b fill one until 100, c and d the other. b and d end
# at 100, and e takes their GPUs at 100, or else waits for a to end at 200.
sample() {
	hosts '{"gpus": 4}'{,}
	cat >"$TMP/trace" <<-EOF
	job_id,submission_time,duration,num_gpu
	a,0,200,2
	b,0,100,2
	c,0,400,2
	d,0,100,2
	e,50,100,4
	EOF
}

figures_are_those_worked_out_by_hand() {
	sample
	gives '.jobs == 5 and .mean_hosts_used == 1.5 and .mean_gpus_used == 5 and
	       .mean_hosts_bound == 1.25 and .mean_fragmentation == 0.25 and
	       .mean_traffic == 0.25 and .large_jobs == 1 and .large_mean_wait_s == 50' \
		replay --trace "$TMP/trace"
	gives '.policies | length == 5 and
	       all(.large_mean_wait_s == 150 and .mean_traffic == 0 and .mean_hosts_used == 1.75)' \
		replay --trace "$TMP/trace" --compact --policy all --svg "$TMP/plot.svg"
	expect_match 'Waiting time of large jobs' "$TMP/plot.svg"
	gives '.jobs == 10' replay --trace "$TMP/trace" --trace "$TMP/trace"
	need_command xmllint
	xmllint --noout "$TMP/plot.svg"
}

exports_read_like_clean_files() {
	local change

	sample
	gives . replay --trace "$TMP/trace"
	mv "$TMP/stdout" "$TMP/clean"
	while read -r change; do
		bash -c "$change" <"$TMP/trace" >"$TMP/export"
		gives . replay --trace "$TMP/export"
		cmp "$TMP/clean" "$TMP/stdout" || fail "differs after: $change"
	done <<-'EOF'
	printf '\xef\xbb\xbf'; sed 's/$/\r/' | head -c -2
	iconv -t UTF-16
	tr , ';' | sed '3a;;;' | sed G
	tr , '\t'
	echo 'Jobs, in March'; echo; cat
	awk -F, '{ print $4 "," "\"x, \"\"y\"\"\"," $3 ", " $1 ",\"" $2 "\"" }'
	sed '1s/$/,note/; 2,$s/$/,"two\nlines"/; s/,200,/,2.00E+02,/; s/,4,/,4.0,/'
	read -r header; echo "${header^^}"; sort -r
	EOF
}

bad_rows_are_named() {
	local row reason

	while IFS='|' read -r row reason; do
		sample
		sed -i "3a$row" "$TMP/trace"
		refuses 2 "trace:4: $reason" replay --trace "$TMP/trace"
	done <<-'EOF'
	x,1,2|the row has 3 cells, and the header 4
	x,1,000,2,1|the row has 5 cells
	x,soon,2,1|submission_time is "soon"
	x,1,-2,1|duration is "-2"
	x,1,,1|duration is empty
	Total,1,2,1|a row of totals
	x,1,2,nan|num_gpu is "nan"
	x,1,2,9999999|a job has at most
	"x,1,2,1|a quote is not closed
	EOF
	sample
	echo 'huge,1,1,9' >>"$TMP/trace"
	gives '.jobs_refused == 1 and .mean_hosts_used == 1.5' replay --trace "$TMP/trace"
	expect_match 'trace:7: left out.*has only 8' "$TMP/stderr"
	sed 's/,/;/g; s/;400;/;1.400;/' "$TMP/trace" >"$TMP/export"
	refuses 2 'export:4: duration .* may group thousands' replay --trace "$TMP/export"
	printf 'Start|End|AllocTRES\n46035.25|46035.5|gres/gpu=2\n' >"$TMP/export"
	refuses 2 'export:2: Start is "46035.25", not a time in whole' replay --trace "$TMP/export"
	sed -i 's/duration/length/' "$TMP/trace"
	refuses 2 'trace:1: the header lacks duration' replay --trace "$TMP/trace"
	: >"$TMP/trace"
	refuses 2 'no header names a column of GPUs' replay --trace "$TMP/trace"
}

sacct_history() {
	local filter='.jobs == 3 and .duration_s == 90000 and .peak_gpus_used == 6 and
		.rows == {read: 6, steps: 1, without_gpus: 1, never_started: 1, shared_gpus: 1,
			  unfinished: 1}'

	hosts '{"gpus": 4, "gpu_type": "a100", "memory_mib": 65536}' '{"gpus": 4}'
	cat >"$TMP/trace" <<-EOF
	JobID|Submit|Start|End|AllocTRES
	1|2024-02-28T23:00:00|2024-02-29T00:00:00|2024-03-01T01:00:00|cpu=8,gres/gpu:a100=4,gres/gpu=4,mem=62.50G
	1.batch|2024-02-29T00:00:00|2024-02-29T00:00:00|2024-03-01T01:00:00|cpu=8,gres/gpu=4
	2_1|2024-02-29T00:00:00|2024-02-29T00:00:00|Unknown|gres/gpu=1
	3|2024-02-29T00:00:00|2024-02-29T00:00:00|2024-02-29T00:10:00|cpu=1,mem=1G
	4|2024-02-29T00:00:00|None|2024-02-29T00:10:00|
	5|2024-02-29T00:00:00|2024-02-29T00:00:00|2024-02-29T00:10:00|gres/shard=2
	EOF
	gives "$filter" replay --trace "$TMP/trace"
	awk -F'|' '{ printf "%-12s %19s %19s %19s %60s \n", $1, $2, $3, $4, $5 }
		NR == 1 { $0 = sprintf("%12s_%19s_%19s_%19s_%60s_", "", "", "", "", "")
			  gsub(" ", "-"); gsub("_", " "); print }' "$TMP/trace" >"$TMP/wide"
	gives "$filter" replay --trace "$TMP/wide"
	sed -i 's/mem=1G/mem=1+/' "$TMP/wide"
	refuses 2 'wide:6: AllocTRES .* run sacct with -P' replay --trace "$TMP/wide"
	printf 'Submit|Elapsed|ReqTRES|\n2024-01-01T00:00:00|1-01:00:05|gres/gpu=1|\n' >"$TMP/trace"
	gives '.duration_s == 90005' replay --trace "$TMP/trace"
	printf 'JobID,Submit,Elapsed,ReqTRES\n101.0,0,5,gres/gpu=1\n' >"$TMP/trace"
	refuses 2 'trace:2: every JobID has a dot, which marks a step' replay --trace "$TMP/trace"
	# Summer time ends while it runs, and nothing measured its energy.
	printf 'Start|End|AllocTRES\n2024-10-27T02:50:00|2024-10-27T02:10:00|%s\n' \
		energy=18446744073709551614,gres/gpu=1 >"$TMP/trace"
	gives '.duration_s == 1200' replay --trace "$TMP/trace"
	sed -i s/T02/T14/g "$TMP/trace"
	refuses 2 'trace:2: End is before Start' replay --trace "$TMP/trace"
}

alibaba_pods() {
	hosts '{"gpus": 2, "cpus": 8}'{,}
	cat >"$TMP/trace" <<-EOF
	name,cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec,creation_time,deletion_time,scheduled_time
	p0,6000,1024,1,460,,0,110,10
	p1,6000,1024,1,1000,,0,100,0
	p2,1000,1024,0,0,,0,100,0
	p3,1000,1024,2,1000,,0,100,
	p4,1000,1024,2,1000,,0,100,0
	EOF
	gives '.jobs == 4 and .peak_hosts_used == 2 and .large_mean_wait_s == 100' replay --trace "$TMP/trace"
	cut -d, -f1-5 "$TMP/trace" >"$TMP/timeless"
	gives '.jobs == 5 and .jobs_refused == 2 and .peak_gpus_given == 1.46' replay --trace "$TMP/timeless"
}

# Two shares of 0.4 fit a GPU and a third does not, in any order.
a_load_is_drawn_from_the_trace() {
	hosts '{"gpus": 2}'{,}
	printf 'job_id,submission_time,duration,num_gpu\na,0,1,0.4\nb,5,1,0.4\n' >"$TMP/trace"
	gives '.policies | all(.peak_percent_given == 80 and .jobs_refused == 2)' \
		replay --trace "$TMP/trace" --load 100% --policy all
	gives '.peak_gpus_given == 2 and .peak_gpus_used == 3' replay --trace "$TMP/trace" --load 50 --seed 7
	refuses 2 '--load must be a number' replay --trace "$TMP/trace" --load 0.5
}

alibabas_trace_at_full_load() {
	[[ -d ${INA_DATA-}/traces ]] || skip "needs INA_DATA"
	cp "$INA_DATA/traces/alibaba-gpu-nodes.csv" "$TMP/cluster.json"
	gives '.policies | map(.peak_percent_given) | .[0] == max and (.[4] - 95.23 | fabs) < 0.5' \
		replay --trace "$INA_DATA/traces/alibaba-pods-default.csv" --load 100 --seed 201 --policy all
}

a_terminal_gets_a_bar() {
	need_command script
	sample
	script -qec "ina place replay --cluster $TMP/cluster.json --trace $TMP/trace" \
		/dev/null >"$TMP/screen"
	expect_match '\[ +\] +0% default' "$TMP/screen"
}

microsofts_traces() {
	local trace all=()

	[[ -d ${INA_DATA-}/traces ]] || skip "needs INA_DATA"
	for trace in {1..64}; do
		echo "SwitchName=r$trace Nodes=r${trace}n[1-8]"
	done >"$TMP/cluster.json"
	echo 'SwitchName=top Switches=r[1-64]' >>"$TMP/cluster.json"
	for trace in "$INA_DATA"/traces/itp-*.csv all; do
		set -- --trace "$trace"
		[[ $trace != all ]] || set -- "${all[@]}"
		all+=("$@")
		gives '.policies | .[0].mean_hosts_used <= 1.01 * (map(.mean_hosts_used) | min) and
		       .[0].mean_traffic <= .[1].mean_traffic and
		       .[0].traffic_per_job <= .[1].traffic_per_job' \
			replay "$@" --gpus-per-host 8 --policy all
	done
}

ktap_run figures_are_those_worked_out_by_hand exports_read_like_clean_files bad_rows_are_named \
	sacct_history alibaba_pods a_load_is_drawn_from_the_trace alibabas_trace_at_full_load \
	a_terminal_gets_a_bar microsofts_traces
