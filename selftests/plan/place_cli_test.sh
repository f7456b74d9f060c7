#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# ina place and ina place defrag, on files.
# shellcheck disable=SC2317 # ktap_run calls them by name

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=selftests/plan/place.sh
. "$INA_SOURCE/selftests/plan/place.sh"

titans_example() {
	local policy

	hosts '{"gpus": 4, "free_gpus": '{4,3,2,1}'}'
	for policy in default titan; do
		gives '.hosts == {h2: 2, h3: 2} and .idle_hosts_opened == 0 and
		       .bound.idle_hosts_opened == 0 and .traffic == 1 and .bound.traffic == 1 and
		       .ranks[0] == .ranks[2] and .ranks[1] == .ranks[3]' --gpus 4 --policy "$policy"
	done
	expect_status 0 ina place --gpus 4 --cluster "$TMP/cluster.json"
	expect_match '^h2 +2 +3 of 4 +(0 2|1 3)$' "$TMP/stdout"
	expect_match '^idle hosts opened +0 +0$' "$TMP/stdout"
	expect_match 'spares an idle host' "$TMP/stdout"
	expect_match 'goes stale' "$TMP/stdout"
}

the_default_keeps_a_job_together() {
	hosts '{"gpus": 8, "free_gpus": '{4,4,1,8,8}'}'
	gives '.hosts == {h4: 8}' --gpus 8
	gives '.hosts == {h1: 4, h2: 4}' --gpus 8 --policy titan
	gives '.hosts == {h4: 8}' --gpus 8 --policy titan --max-hosts 1
	gives '.hosts == {h3: 1, h4: 8}' --gpus 9
	gives '.hosts == {h1: 1}' --gpus 1 --hosts 'h[1,4]'
}

types_cpus_memory_and_drained_hosts() {
	hosts '{"gpus": 8, "gpu_type": "a100", "drained": true}' \
		'{"gpus": 8, "gpu_type": "a100", "cpus": 8, "memory_mib": 65536}' \
		'{"gpus": 4, "gpu_type": "v100", "cpus": 32, "memory_mib": 4096}' \
		'{"gpus": 4, "gpu_type": "v100", "cpus": 32, "memory_mib": 4096}' \
		'{"gpus": 2, "gpu_type": "v100", "cpus": 32, "memory_mib": 4096}'
	gives '.hosts == {h5: 2}' --gpus 2
	gives '.hosts == {h2: 2}' --gpus 2 --gpu-type 'h100|A100'
	gives '.hosts == {h3: 4, h4: 4}' --gpus 8 --cpus-per-gpu 2
	gives '.hosts == {h2: 3}' --gpus 3 --mem-per-gpu 2G
	gives '.hosts == {h3: 4, h4: 4, h5: 2}' --gpus 10
	gives '.hosts_used == 2 and (.why | any(test("mixes types")))' --gpus 12
	refuses 1 'has only 26$' --gpus 27
	refuses 1 'only 18 are free .* 8 more on drained' --gpus 19
	refuses 1 'no host has the type t4; there are a100, v100' --gpus 1 --gpu-type t4
	refuses 1 'only 8 of the type a100' --gpus 9 --gpu-type a100
	refuses 1 'only 6 free GPUs have 16 free CPUs' --gpus 7 --cpus-per-gpu 16
	refuses 1 'only 2 free GPUs .* 32768 MiB' --gpus 3 --mem-per-gpu 32G
	refuses 1 'more than 1 host$' --gpus 9 --max-hosts 1
}

several_types_on_a_host() {
	printf 'NodeName=%s\n' 'n1 Gres=gpu:a100:2,gpu:1g.5gb:7' 'n2 Gres=gpu:a100:4' \
		'n3 Gres=gpu:t4:1,gpu:a100:2' >"$TMP/cluster.json"
	gives '.gpu_types == {n1: {a100: 2}, n2: {a100: 4}, n3: {a100: 2}} and
	       (.slurm.sbatch | test("n2 .*gres=gpu:4 : .*n.1,3.* --gres=gpu:a100:2$"))' --gpus 8
	gives '.hosts == {n1: 2} and .slurm.arguments[-1] == "--gres=gpu:1g.5gb:2"' --gpus 2 --gpu-type 1g.5gb
	gives '.hosts == {n2: 3}' --gpus 3
	gives '.slurm.arguments | index("--gres=gpu:t4:1,gpu:a100:2")' --gpus 9
	refuses 1 'only 9 whole GPUs are free; slices' --gpus 10
	refuses 1 'only 8 of the type a100' --gpus 9 --gpu-type a100
	echo '{"version": 1, "jobs": [{"name": "a", "hosts": {"n1": 1}}, {"name": "b", "hosts": {"n2": 1}}]}' >"$TMP/jobs"
	refuses 1 'no plan fits' defrag --jobs "$TMP/jobs" --free 2
}

shares_of_a_gpu() {
	hosts '{"gpus": 2}' '{"gpus": 2, "free_shares": [0.5, 0.3]}' '{"gpus": 2, "free_shares": [0.4]}'
	gives '.hosts == {h2: 1} and .share == 0.3 and (.why[1] | test("has 0.3 free.*a whole one"))' --gpus 0.3
	gives '.hosts == {h3: 1}' --gpus .35
	gives '.hosts == {h3: 1} and .idle_hosts_opened == 0' --gpus 0.6
	gives '.hosts == {h1: 2}' --gpus 2
	refuses 1 'a job of 0.6 GPU does not fit: no GPU has so much free' --gpus 0.6 --hosts h2
	refuses 2 'a share from 0.001 to 0.999' --gpus 1.5
	hosts '{"gpus": 1}' '{"gpus": 2, "shards_per_gpu": 4}'
	gives '.hosts == {h2: 1} and .slurm.arguments[-1] == "--gres=shard:2"' --gpus 0.3
}

# On h1 the job would leave three GPUs without a CPU.
the_default_spares_what_is_scarce() {
	hosts '{"gpus": 8, "free_gpus": 4, "cpus": 32, "free_cpus": 16}' '{"gpus": 8, "cpus": 128}'
	gives '.hosts == {h2: 1}' --gpus 1 --cpus-per-gpu 16
	gives '.hosts == {h1: 1}' --gpus 1 --cpus-per-gpu 16 --policy best-fit
	gives '.hosts == {h1: 1}' --gpus 1 --cpus-per-gpu 4
	# Half of the t4s are taken, and an eighth of the a100s.
	hosts '{"gpus": 8, "gpu_type": '{'"t4", "free_gpus": 4','"a100", "free_gpus": 7'}'}'
	gives '.hosts == {h2: 1}' --gpus 1 --cpus-per-gpu 1
}

the_network_counts() {
	printf 'SwitchName=r%s Nodes=n[%s]\n' 1 1-4 2 5-8 >"$TMP/cluster.json"
	refuses 1 'at most 16 free ones are connected' --gpus 17 --gpus-per-host 4
	echo 'SwitchName=top Switches=r[1-2]' >>"$TMP/cluster.json"
	set -- --gpus-per-host 4 --host-gbps 100 --uplink-gbps 10
	gives '.rack_traffic == 0 and .traffic == 3' --gpus 16 "$@" --gbps 200
	refuses 1 'bandwidth for halving-doubling at 201 Gbit/s' --gpus 16 "$@" --gbps 201
	gives '.hosts_used == 8 and .rack_traffic == 1' --gpus 32 "$@" --gbps 20
	refuses 1 bandwidth --gpus 32 "$@" --gbps 21
	gives '.collective == "ina" and .merged_share == 1 and .traffic == 2 and
	       (.hosts | keys) == ["n5", "n6", "n7", "n8"]' --gpus 16 "$@" --aggregate r2=400
	gives '.merged_share == 0 and .traffic == 3' --gpus 16 "$@" --collective ina
	# Only merging makes this fit the uplinks.
	gives '.rack_traffic == 1' --gpus 32 "$@" --gbps 10 --aggregate 'r[1-2]=40'
	refuses 1 bandwidth --gpus 32 "$@" --gbps 10 --collective ina
}

names_stay_text() {
	local name command

	sbatch() { printf '%s\n' "$@" >"$TMP/arguments"; }
	cd "$TMP"
	# shellcheck disable=SC2016
	for name in '$(touch made)' "a';touch made;'" '`touch made`' '-x*' 'ö>made'; do
		hosts "$(jq -n --arg name "$name" '{name: $name, gpus: 1}')"
		expect_status 0 ina place --gpus 1 --cluster cluster.json
		command=$(grep '^sbatch ' stdout)
		eval "$command"
		[[ $(head -n 1 arguments) == "--nodelist=$name" && ! -e made ]]
	done
}

wrong_usage() {
	local command

	hosts '{"gpus": 4}'
	refuses 2 '--gpus is missing'
	refuses 2 '--gpus must be a number' --gpus 0
	refuses 2 '--policy must be one of' --gpus 1 --policy worst
	refuses 2 'nowhere' --gpus 1 --hosts nowhere
	refuses 2 "unknown command 'walk'" walk
	refuses 2 '--free is missing' defrag
	refuses 2 '--trace is missing' replay
	for command in defrag replay; do
		expect_status 0 ina place "$command" --help
		expect_match "^Usage: ina place $command" "$TMP/stdout"
	done
	expect_status 1 env PATH=/nowhere "$INA_BUILD/bin/ina" place --slurm --gpus 1
	expect_match 'scontrol is not in PATH' "$TMP/stderr"
}

defrag_advises() {
	hosts '{"gpus": 4}'{,,,}
	refuses 2 'no list of "jobs"' defrag --free 1
	cat >"$TMP/jobs" <<-EOF
	{"version": 1, "jobs": [
	 {"name": "a", "hosts": {"h1": 1}}, {"name": "b", "hosts": {"h1": 1}},
	 {"name": "c", "hosts": {"h2": 3}, "pinned": true}, {"name": "d", "hosts": {"h3": 2}}]}
	EOF
	set -- defrag --jobs "$TMP/jobs" --free
	gives '.moves == [] and .idle_hosts_before == 1' "$@" 1
	gives '.moves == [{job: "d", from: {h3: 2}, to: {h1: 2}}] and .bound == 1 and
	       .freed_hosts == ["h3"] and .idle_hosts_after == 2' "$@" 2
	expect_status 0 ina place "$@" 2 --cluster "$TMP/cluster.json"
	expect_match '^move d: 2 GPUs from h3 to h1$' "$TMP/stdout"
	refuses 1 'free GPUs together make only 2' "$@" 3
	refuses 1 'only 3 could be.*pinned' "$@" 4
	sed -i 's/"h3": 2/"h2": 2/' "$TMP/jobs"
	refuses 2 'with d, jobs hold 5 GPUs of h2' "$@" 1
	sed -i 's/"h2": 2/"h9": 2/' "$TMP/jobs"
	refuses 2 'd runs on h9, an unknown host' "$@" 1
	printf 'JobId=7 JobName=x\n   JobState=RUNNING\n' >"$TMP/jobs"
	refuses 2 'jobs:1: the job 7 .* scontrol -d' "$@" 1
	mv "$TMP/jobs" "$TMP/kept"
	echo 'JobId=(null) JobState=RUNNING' >"$TMP/jobs"
	refuses 2 'jobs:1: a job lacks its number' "$@" 1
	echo '{"version": 1, "jobs": [{"name": "a", "hosts": {"h1": 2}, "cpus_per_gpu": 1e308}]}' >"$TMP/jobs"
	refuses 2 'no amount below 0 or above' "$@" 1
	mv "$TMP/kept" "$TMP/jobs"
	# The last of a large job's lines counts too.
	printf '   Nodes=h1 CPU_IDs=%d Mem=0 GRES=\n' {1..100} >>"$TMP/jobs"
	echo '   Nodes=h1 CPU_IDs=0 Mem=0 GRES=gpu:5(IDX:0-4)' >>"$TMP/jobs"
	refuses 2 'with 7, jobs hold 5 GPUs of h1' "$@" 1
}

ktap_run titans_example the_default_keeps_a_job_together types_cpus_memory_and_drained_hosts \
	several_types_on_a_host shares_of_a_gpu the_default_spares_what_is_scarce \
	the_network_counts names_stay_text wrong_usage defrag_advises
