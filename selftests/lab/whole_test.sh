#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# ina plan: its file, its launch line, its page, and a lab that runs it.
# shellcheck disable=SC2317,SC2016 # ktap_run calls the cases; jq and the ranks expand

# shellcheck source=selftests/lab/whole.sh
. "$(dirname "$0")/whole.sh"

# on_page XPATH
on_page() {
	xmllint --xpath "$1" "$TMP/plan.html"
}

the_slower_part_is_the_bottleneck() {
	need_planners
	make_plan "${cluster[@]}" --gpus 24 --topology "$topology"
	holds '.prediction | .part == "network" and .method == "predicted"'
	holds '.prediction.gbps == .rate and .jobs[0].workers == (.paths | keys)'
	holds '. as $plan | .ranks | group_by(.host) | length == 6 and
		all(map(.order) == [3, 0, 1, 2] and
		    (sort_by(.order) | map(.gpu)) == $plan.paths[.[0].host].rings[0].gpus)'
	holds 'all(.ranks[]; .numa == (.gpu / 2 | floor) and .cpus == "\(.numa)")'
	expect_status 0 ina route check "$TMP/plan.json" "${cluster[@]}"

	sed 's/speed="100000"/speed="10000"/' "$topology" >"$TMP/slow.xml"
	make_plan "${cluster[@]}" --gpus 24 --topology "$topology" --topology "$TMP/slow.xml" --on w3
	holds '.prediction == {part: "bus", gbps: 10, payload_gbps: 10,
		bottleneck: "ring through w3", method: "modelled"}'
}

one_host_and_no_rates() {
	need_planners
	make_plan "${cluster[@]}" --gpus 2 --topology "$topology" --use-gpus 1-3
	holds '([.ranks[].gpu] | sort) == [2, 3] and .prediction.part == "bus"'
	expect_status 0 ina route check "$TMP/plan.json" "${cluster[@]}"
	make_plan "${cluster[@]}" --gpus 1
	holds '.prediction == null and .paths == {} and (.ranks | length) == 1'

	echo 'SwitchName=s Nodes=n[1-3]' >"$TMP/topology.conf"
	make_plan --cluster "$TMP/topology.conf" --gpus-per-host 2 --gpus 6
	holds '.prediction.method == "predicted from assumed rates"'
	expect_status 0 ina route check "$TMP/plan.json" --cluster "$TMP/topology.conf"
}

names_stay_text() {
	local name='<script>$(touch${IFS}x)&amp;"'\''`id`;'

	need_planners
	need_command xmllint
	cd "$TMP"
	jq -n --arg a "$name" '{version: 1, hosts: [{name: $a, gpus: 4}, {name: "b", gpus: 4}],
		switches: [{name: "</svg>"}], links: [$a, "b"] | map({ends: [., "</svg>"], gbps: 1})}' >c.json
	make_plan --cluster c.json --gpus 8 --topology "$topology" --html plan.html -- echo "$name" 'a b'
	[[ $(on_page 'count(//*[local-name() = "svg"])') == 3 ]]
	[[ $(on_page 'count(//*[local-name() = "script"] | //@src | //@href)') == 0 ]]
	[[ $(on_page 'string(//*[local-name() = "td"][2])') == "$name" ]]
	[[ $(on_page 'string(//*[@id = "bottleneck"])') == *network*predicted* ]]
	[[ $(on_page 'string(//*[@id = "launch"])') == "$(jq -r .launch plan.json)" ]]
	sh -c "srun() { printf '%s\n' \"\$@\"; }; $(jq -r .launch plan.json)" >words
	[[ $(grep -cF -- "$name" words) == 2 && $(tail -n 1 words) == 'a b' && ! -e x ]]
}

# gpus_of VARIABLE=VALUE...
gpus_of() {
	env -i PATH="$PATH" "$@" ina plan exec "$TMP/plan.json" -- printenv CUDA_VISIBLE_DEVICES
}

exec_finds_the_rank() {
	local slurm=(SLURM_PROCID=0 SLURM_NTASKS=3 SLURMD_NODENAME=b)

	need_planners
	echo '{"version": 1, "ranks": [{"host": "a", "address": "127.0.0.9", "gpu": 1},
		{"host": "b", "gpu": 3}, {"host": "b", "gpu": 2}]}' >"$TMP/plan.json"
	[[ $(gpus_of OMPI_COMM_WORLD_RANK=1 OMPI_COMM_WORLD_SIZE=3) == 3 ]]
	[[ $(gpus_of RANK=2 WORLD_SIZE=3 LOCAL_RANK=1) == 3,2 ]]
	[[ $(gpus_of "${slurm[@]}" SLURM_LOCALID=1) == 2 ]]
	[[ $(gpus_of "${slurm[@]}" SLURM_LOCALID=0 CUDA_VISIBLE_DEVICES=5,6) == 6 ]]
	[[ $(env -i PATH="$PATH" RANK=2 WORLD_SIZE=3 ina plan exec "$TMP/plan.json" printenv INA_ROOT) == 127.0.0.9 ]]
	expect_status 2 gpus_of "${slurm[@]}" SLURM_LOCALID=2
	expect_status 2 gpus_of INA_RANK=0 INA_WORLD_SIZE=4
	expect_match 'started 4 ranks, but .* is for 3' "$TMP/stderr"
	sed -i 's/"gpu": 3/"gpu": "3"/' "$TMP/plan.json"
	expect_status 2 gpus_of INA_RANK=0 INA_WORLD_SIZE=3
	expect_match 'rank 1: .*whole numbers' "$TMP/stderr"
}

exec_sets_pytorchs_variables() {
	need_planners
	echo '{"version": 1, "ranks": [{"host": "a"}, {"host": "b", "address": "127.0.0.9"}]}' >"$TMP/plan.json"
	expect_status 0 env -i PATH="$PATH" SLURM_PROCID=1 SLURM_NTASKS=2 SLURMD_NODENAME=a \
		SLURM_LOCALID=0 SLURM_STEP_NODELIST=b,a SLURM_JOB_ID=2 SLURM_STEP_ID=1 \
		ina plan exec "$TMP/plan.json" -- jq -n env
	holds '[.RANK, .WORLD_SIZE, .LOCAL_RANK, .MASTER_ADDR, .MASTER_PORT] ==
		["1", "2", "0", "127.0.0.9", "24063"] and .PET_NODE_RANK == .RANK and .PET_NNODES == "2"'
}

the_launch_line_names_a_partition() {
	local site=(--cluster "$TMP/slurm.conf")

	need_planners
	printf '%s\n' 'NodeName=n[1-5] Gres=gpu:1' 'PartitionName=closed Nodes=ALL State=DOWN' \
		'PartitionName=big Nodes=n[1,3-4]' 'PartitionName=small Nodes=n[1,5] Default=YES' >"$TMP/slurm.conf"
	make_plan "${site[@]}" --gpus 1 --hosts n1 --mpi pmi2 -- echo ''
	holds '.launch | test("^srun --mpi=pmi2 --partition=small .* -- echo ..$")'
	make_plan "${site[@]}" --gpus 3
	holds '[.ranks[].host] == ["n1", "n3", "n4"] and (.launch | test("--partition=big "))'
	expect_status 1 ina plan --offline "${site[@]}" --gpus 4
	expect_match 'no one partition' "$TMP/stderr"
	expect_status 1 ina plan --offline "${site[@]}" --gpus 3 --partition small
	expect_status 2 ina plan --offline "${site[@]}" --gpus 1 --partition other
}

# Slurm's files have no endpoint. The rates are bounded only from above, by the links.
plan_in_lab() {
	local site=(--cluster topology.conf --gpus-per-host 1 --gpus 3 --host-gbps 400)

	echo 'SwitchName=s Nodes=host[0-2]' >topology.conf
	ina route apply --cluster topology.conf --host-gbps 1 --workers 'host[0-2]'
	ina plan "${site[@]}" --offline --output blind.json
	ina route apply blind.json --json >blind.report
	ina switch --json >after
	ina plan "${site[@]}" --seconds 0.1 --output plan.json --html plan.html
	eval "$(jq -r .apply plan.json) --json" >report
}

a_plan_learns_from_the_inads() {
	need_planners
	need_root
	cd "$TMP"
	expect_status 0 timeout 200 ina lab run --ranks 3 --one-armed 1 --rate 10mbit -- \
		bash -ec "$(declare -f plan_in_lab); ((INA_RANK)) || plan_in_lab"
	expect_status 0 jq -s . blind.report after plan.json report
	holds '.[0].keeps_config == "the plan was made without the endpoint 10.23.5.1" and .[1].plans == []'
	holds '.[2] | .prediction.method == "predicted from measured rates" and .prediction.gbps < 0.1 and
		.prediction.gbps >= 0.999 * .measured.unplanned_gbps and .measured.endpoints["10.23.5.1"] > 0 and
		any(.cluster.hosts[]; .name == "10.23.5.1" and .aggregate_gbps > 0)'
	holds '.[3].failed == 0 and .[3].keeps_config == .[2].keeps_config'
	expect_status 0 ina route check plan.json
	expect_match "measured rates" plan.html
}

bad_requests() {
	need_planners
	expect_status 1 ina plan "${cluster[@]}" --gpus 25
	expect_status 2 ina plan "${cluster[@]}" --gpus 257
	expect_status 2 ina plan "${cluster[@]}" --gpus 4 -- mpirun true
	expect_status 2 ina plan "${cluster[@]}" --gpus 4 --on w1
	expect_status 2 ina plan "${cluster[@]}" --gpus 4 --topology "$topology" --use-gpus 0-2
	expect_match 'takes 4 GPUs .* offers 3' "$TMP/stderr"
}

a_refusal_by_the_kernel_is_only_logged() {
	local rank=(env INA_WORLD_SIZE=2 INA_LOG=info INA_TIMEOUT=60 INA_NUMA=1023 INA_CPUS=1023)

	need_root
	expect_status 0 ina lab run --ranks 2 --switch none --fast-path off --engine user -- \
		"${rank[@]}" "$INA_BUILD/selftests/lib/placed_rank"
	expect_match 'cannot put memory on NUMA node 1023' "$TMP/stderr"
	expect_match 'cannot keep a thread' "$TMP/stderr"
	expect_status 1 "${rank[@]}" INA_RANK=0 INA_CPUS=3-1 "$INA_BUILD/selftests/lib/placed_rank"
	expect_match 'INA_CPUS is "3-1"' "$TMP/stderr"
}

# Ten ranks on three hosts. Without the plan a host's would reduce in falling order.
a_lab_runs_the_plan() {
	need_planners
	need_root
	sed s/eth1/eth0/ "$topology" >"$TMP/host.xml"
	make_plan "${cluster[@]}" --gpus 10 --topology "$TMP/host.xml"
	export INA_TIMEOUT=60
	run_plan "${cluster[@]}" --scale 0.0005 --switch user --fast-path off --engine user -- \
		sh -c 'ina switch --json | jq -e ".plans | length == 1" >/dev/null && exec "$0"'
	holds 'length == 10 and all(.order == .plan.order and .interface == "eth0")'
	holds 'map(select(.flow).rank) == [0, 4, 8]'

	make_plan "${cluster[@]}" --gpus 3 --topology "$TMP/host.xml"
	run_plan "${cluster[@]}" --switch user --fast-path off --engine user --
	holds 'map(.order) == [2, 0, 1]'
}

ktap_run the_slower_part_is_the_bottleneck one_host_and_no_rates names_stay_text \
	exec_finds_the_rank bad_requests a_refusal_by_the_kernel_is_only_logged a_lab_runs_the_plan \
	exec_sets_pytorchs_variables the_launch_line_names_a_partition a_plan_learns_from_the_inads
