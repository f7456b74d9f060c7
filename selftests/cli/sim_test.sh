#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# ina sim: its options, reports and plots, and the files that it reads.
# shellcheck disable=SC2317,SC2016 # ktap_run calls them by name; jq has its own $

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"
PATH=$INA_BUILD/bin:$PATH

# scenario LINE...: writes $TMP/s.conf, whose line 4 is the first LINE.
scenario() {
	printf '%s\n' 'version = 1' '[job a]' 'workers = 2' "$@" >"$TMP/s.conf"
}

sim() {
	expect_status 0 timeout 120 ina sim "$@"
}

# holds JQ-EXPRESSION [OPTION...]: of the report on $TMP/s.conf.
holds() {
	need_command jq
	sim "$TMP/s.conf" --json "${@:2}"
	jq -e "$1" "$TMP/stdout" >/dev/null || fail "not $1 in $(<"$TMP/stdout")"
}

# refused REGEX [ARGUMENT...]
refused() {
	(($# > 1)) || set -- "$1" "$TMP/s.conf"
	expect_status 2 timeout 10 ina sim "${@:2}"
	expect_match "$1" "$TMP/stderr"
	[[ ! -s $TMP/stdout ]] || fail "bad input wrote to stdout"
}

# node NUMBER KIND FORWARD BACKWARD BYTES
node() {
	echo "node$1 -- $2 -- forward_compute_time=$3, backward_compute_time=$4," \
		"activation_size=[8.0; 16.0], parameter_size=$5"
}

# The layers run as 1, 9, 2, 5: neither by line nor by number.
profile() {
	node 2 'ReLU(inplace)' 0.010 0.020 0.000
	node 5 'Linear(4, 4)' 0.400 0.050 8000.000
	node 1 Input 900.000 0.000 0.000
	node 9 'LSTM(8, 8)' 0.030 0.300 400000.000
	printf '\tnode%s -- node%s\n' 2 5 9 2 1 9 9 5
}

builtins() {
	need_command jq
	sim straggler --json
	jq -e '[.jobs[].name] == ["healthy", "straggler"] and .slots == 450 and
	       .jobs[0].gbps > .jobs[1].gbps and
	       all(.jobs[]; .completion_s > 0 and .slot_share > 0)' "$TMP/stdout"
	[[ ! -s $TMP/stderr ]] || fail "progress was shown without a terminal"
}

examples() {
	local file

	for file in "$INA_SOURCE"/examples/scenarios/*.conf; do
		sim "$file"
		expect_match '^Simulated: ' "$TMP/stdout"
		expect_match '^fairness +[01]\.[0-9]{3}' "$TMP/stdout"
	done
	ina sim --help | sed -n '/^  version/,$p' >"$TMP/s.conf"
	holds '[.jobs[].name] == ["train-1", "train-2", "train-3", "train-4"]'
}

floats() {
	scenario 'layer = 200K'
	holds '.switch.answered == 0 and .switch.results == 146'
	sed -i '1a words = floats' "$TMP/s.conf"
	holds '.switch.answered == 146 and .switch.results == 0'
	sed -i 's/floats/doubles/' "$TMP/s.conf"
	refused '2: words is "doubles"; give integers or floats'
}

lanes_and_loss() {
	scenario 'layer = 2M' 'lanes = 2'
	holds '.jobs[0].finished and .switch.queries == 0'
	printf '%s\n' '[network]' 'loss = 5%' >>"$TMP/s.conf"
	holds '.jobs[0].finished and .switch.queries > 0'
	scenario 'layer = 1K' 'lanes = 17'
	refused 'lanes'
}

options() {
	scenario 'reducers = 1' 'layer = 200K' 'jitter = 1ms'
	holds '.policy == "default" and .jobs[0].merged_share > 0.5'
	holds '.policy == "none" and .slot_use == 0' --policy none
	holds '.slots == 3 and .jobs[0].most_slots <= 3' --slots 3
	holds '.seed == 7' --seed 7
	ina sim "$TMP/s.conf" --json --seed 7 | cmp - "$TMP/stdout"
	holds ".simulated_s != $(jq .simulated_s "$TMP/stdout")" --seed 8
	refused '--policy must be one of default, none' straggler --policy best
	refused '--slots must be a number' straggler --slots 0
	refused 'the scenario is missing' --json
	refused "'stragler' is neither a file nor" stragler
	expect_status 1 ina sim "$TMP/s.conf" --svg "$TMP/no/such.svg"
	expect_status 1 ina sim "$TMP/s.conf" --svg /dev/full
}

# 1 MB takes 8 ms at 1 Gbit/s, and a little more with headers.
keys_reach_the_run() {
	local slow=('[network]' 'rate = 1 Gbit/s')

	scenario 'layer = 1MB' "${slow[@]}"
	holds '.jobs[0] | .completion_s > 0.008 and .completion_s < 0.014'
	scenario 'layer = 4K forward = 1 ms backward=2000µs' 'iterations = 3'
	holds '.jobs[0] | .iterations == 3 and (.completion_s * 1000 | floor) == 9'
	scenario 'layer = 1MB' 'straggler = 1 rate=1% delay=10ms'
	holds '.jobs[0].completion_s > 0.018'
	scenario 'layer = 100K' 'quota = 2' 'reducers = 1' 'straggler = 0 delay=1us'
	holds '.jobs[0].most_slots == 2 and .switch.over_quota > 0'
	scenario 'layer = 1MB' "${slow[@]}" '[background]' 'from = a:0' 'to = a:1' \
		'rate = 700mbit'
	holds '.jobs[0].completion_s > 0.014'
	scenario 'layer = 1G'
	sed -i '1a duration = 100us' "$TMP/s.conf"
	holds '.jobs[0].finished == false and .simulated_s < 0.00011'
	sim "$TMP/s.conf"
	expect_match '^\+ not finished' "$TMP/stdout"
}

profile_runs_like_its_layers() {
	mkdir "$TMP/my models"
	profile >"$TMP/my models/graph.txt"
	scenario 'layer = 0' 'layer = 400000 forward=40us backward=320us' \
		'layer = 8000 forward=400us backward=50us'
	sim "$TMP/s.conf" --json
	mv "$TMP/stdout" "$TMP/want"
	scenario 'profile = my models/graph.txt'
	holds '.jobs[0] | .gradient_bytes == 408000 and .forward_s == 0.00044'
	diff "$TMP/want" "$TMP/stdout"
	scenario 'compute_scale = 50%' "profile = $TMP/my models/graph.txt"
	holds '.jobs[0].backward_s == 0.000185'
}

files_as_saved() {
	local file

	profile >"$TMP/graph.txt"
	scenario 'profile = graph.txt' '[network]' 'slots = 9'
	sim "$TMP/s.conf"
	mv "$TMP/stdout" "$TMP/want"
	for file in "$TMP"/{s.conf,graph.txt}; do
		printf '\xef\xbb\xbf%s' "$(sed 's/$/ \r/' "$file")" >"$TMP/new"
		mv "$TMP/new" "$file"
	done
	sim "$TMP/s.conf"
	diff "$TMP/want" "$TMP/stdout"
}

names_stay_text() {
	local name='<b>&"%n$(id)é]]>'

	need_command xmllint
	scenario 'layer = 100K' "[job $name]" 'workers = 2' 'layer = 100K'
	holds '.jobs[1].name == "<b>&\"%n$(id)é]]>"'
	sim "$TMP/s.conf" --svg "$TMP/plot.svg"
	grep -qF "$name " "$TMP/stdout"
	[[ $(xmllint --xpath "count(//*[local-name()='text'][.='$name'])" \
		"$TMP/plot.svg") == 3 ]]
	[[ $(grep -c "<polyline points='[0-9]" "$TMP/plot.svg") == 7 ]]
}

progress_on_a_terminal() {
	need_command script
	scenario 'layer = 16G' 'iterations = 1000000'
	expect_status 124 script -qec "timeout 3 ina sim $TMP/s.conf" /dev/null
	expect_match '0% simulated [0-9.]+ ms' "$TMP/stdout"
}

bad_scenarios() {
	local lines cause

	while IFS='|' read -r lines cause; do
		scenario 'layer = 4K' "$(printf %b "$lines")"
		refused "^ina sim: $TMP/s.conf:$cause"
	done <<-'EOF'
	wokers = 2|5: unknown key "wokers"; .* takes workers
	slots = 2|5: slots belongs in \[network\]
	workers = 3|5: workers was given on line 3
	iterations|5: "iterations" is not of the form
	iterations =|5: iterations has no value
	iterations = 1.000|5: iterations is "1.000"; give a whole number
	start = "5ms"|5: write the value of start without quotes
	start = 5|5: start is "5"; give a time from 0 to 3600s
	start = -1ms|5: start is "-1ms"
	start = 1,5ms|5: start is "1,5ms"
	start = nans|5: start is "nans"
	layer = 4Mb|5: size is "4Mb"; give a size
	layer = 4.096|5: size is "4.096"
	layer = 17G|5: size is "17G"; give a size from 0 to 16GiB
	layer = forward=1ms|5: a layer starts with its size
	layer = 4K sideways=1ms|5: unknown key "sideways"; layer takes forward
	straggler = 2 rate=10%\n\n|5: there is no worker 2
	straggler = 1 rate=0.1|5: rate is "0.1"; give a percentage
	priority = high|5: priority is "high"
	profile = graph.txt|5: give a job layers or a profile
	[job b]\nworkers = 2\nprofile = gone.txt|7: cannot read .*/gone.txt: No such
	[job b]\nworkers = 2|5: job "b" needs a layer
	[job b]\nlayer = 4K|5: .*needs "workers
	[job a]|5: job "a" was given on line 2
	[job]|5: the job has no name
	[job \033c]|5: a control character
	[job \xff]|5: .*not printable UTF-8
	[job b]\nworkers = 2\nlayer = 4K\ncopies = 256|5: more than 256 jobs
	[job b]\nworkers = 256\nreducers = 9\nlayer = 4K\n[job c]\nworkers = 2\nlayer = 4K|5: job b: the number of reducers
	[switch]|5: unknown section \[switch\]
	[network]\nrate = 100|6: rate is "100"; give a rate
	[network]\nracks = 128\nslots = 262144|5: .*slots
	[tune]\nwindow_max = 0|6: window_max is "0"
	[background]\nfrom = a:0\nto = a:2\nrate = 1gbit|7: the host's number is "2"
	[background]\nfrom = b:0\nto = a:1\nrate = 1gbit|6: no job .* "b"
	[background]\nfrom = a:0\nto = a:0\nrate = 1gbit|5: .*to itself
	EOF
}

bad_files() {
	refused ':1: no version' /dev/null
	refused ':1: the file has more than' /dev/zero
	refused 'cannot read .*Is a directory' "$TMP"
	printf '# new\nversion = 2\nnovelty = 1\n' >"$TMP/s.conf"
	refused 's.conf:2: version is "2"; this ina reads version 1'
	echo 'version = 1' >"$TMP/s.conf"
	refused 's.conf:1: nothing to run'
	echo 'version = 1' | iconv -t UTF-32LE >"$TMP/s.conf"
	refused 'save it as UTF-8'
}

bad_profiles() {
	local edit cause

	scenario 'profile = graph.txt'
	while IFS='|' read -r edit cause; do
		profile | sed "$edit" >"$TMP/graph.txt"
		refused "s.conf:4: $TMP/graph.txt:$cause"
	done <<-'EOF'
	d|1: the profile has no nodes
	5,$d|4: the profile has no edges
	2s/, parameter.*//|2: the node has no parameter_size
	2s/0.400/0,400/|2: forward_compute_time is "0,400
	2s/0.050/-1/|2: backward_compute_time is "-1
	4s/400000.000/nan/|4: parameter_size is "nan
	2s/node5/node2/|2: node2 was given on line 1
	3s/^/layer /|3: neither a node nor an edge
	$s/node5/node6/|8: there is no node6
	$s/node5/node1/|3: .*cycle
	EOF
}

ktap_run builtins examples floats lanes_and_loss options keys_reach_the_run \
	profile_runs_like_its_layers files_as_saved names_stay_text progress_on_a_terminal \
	bad_scenarios bad_files bad_profiles
