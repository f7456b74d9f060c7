#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# ina place with a real slurmctld: its advice must give the allocation that it names.
# shellcheck disable=SC2317 # ktap_run calls them by name

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=selftests/plan/place.sh
. "$INA_SOURCE/selftests/plan/place.sh"
# shellcheck source=selftests/slurm.sh
. "$INA_SOURCE/selftests/slurm.sh"

# Leaves 4, 3, 2 and 1 GPUs free on n1 to n4. n5 is drained.
start_cluster() {
	local node

	cd "$TMP"
	slurm_start n{1..5}' CPUs=16 RealMemory=1000 Gres=gpu:a100:4'
	slurm scontrol update nodename=n5 state=drain reason=test
	for node in 2 3 4; do
		slurm salloc --no-shell --nodelist="n$node" --gres=gpu:$((node - 1))
	done
}

advise() {
	expect_status 0 slurm ina place "$@" --slurm --json
}

# The GPUs that Slurm has given to the running jobs called $1, as JSON.
allocation() {
	local nodes gpus

	slurm scontrol -do show job | grep "JobName=$1 .*JobState=RUNNING" |
		grep -oE ' Nodes=[^ ]+ CPU_IDs=[^ ]+ Mem=[^ ]+ GRES=[^(]+' |
		while read -r nodes _ _ gpus; do
			slurm scontrol show hostnames "${nodes#*=}" | jq -R "{(.): ${gpus##*:}}"
		done | jq -s add
}

is_allocated() {
	jq -e ".hosts == $(allocation "$1")" stdout >/dev/null
}

is_gone() {
	[[ -z $(slurm squeue -h --name "$1") ]]
}

# Runs the advice with srun, and sees that each rank is on its host.
ranks_land_on_their_hosts() {
	# shellcheck disable=SC2016
	local task='sh -c '\''echo "[$SLURM_PROCID, \"$SLURMD_NODENAME\"]"'\'

	slurm env SLURM_JOB_NAME=tasks bash -c "$(jq -r .slurm.srun stdout) $task" >tasks
	holds "[.ranks[.slurm.task_ranks[]]] == $(jq -s 'sort | map(.[1])' tasks)"
	wait_until 120 is_gone tasks
}

submit() {
	printf '#!/bin/sh\nexec sleep 600\n' >job.sh
	slurm bash -c "$(jq -r .slurm.sbatch stdout) job.sh"
	wait_until 120 is_allocated job.sh
}

even_placement_and_defrag() {
	start_cluster
	advise defrag --free 2
	holds '.moves | length == 1 and .[0].from == {n2: 1} and .[0].to == {n4: 1}'
	advise --gpus 4 --cpus-per-gpu 2 --mem-per-gpu 100M
	holds '.hosts == {n2: 2, n3: 2} and .slurm.components == 1'
	ranks_land_on_their_hosts
	submit
	expect_status 1 slurm ina place --slurm --gpus 7
	expect_match 'only 6 are free .* 4 more on drained' stderr
}

uneven_placement_in_a_tree() {
	SLURM_TOPOLOGY=$(printf 'SwitchName=%s\n' 'r1 Nodes=n[1,3,5]' 'r2 Nodes=n[2,4]' \
		'top Switches=r[1-2]')
	start_cluster
	advise --gpus 6 --collective ring
	holds '.hosts == {n1: 4, n3: 2} and .rack_traffic == 0'
	advise --gpus 10 --gpu-type a100
	holds '.hosts == {n1: 4, n2: 3, n3: 2, n4: 1} and .slurm.components == 4'
	ranks_land_on_their_hosts
	submit
}

types_slices_and_shards() {
	local ask

	cd "$TMP"
	slurm_start 'n1 CPUs=16 RealMemory=1000 Gres=gpu:a100:2,gpu:1g.5gb:7' \
		'n2 CPUs=16 RealMemory=1000 Gres=gpu:a100:2,shard:8'
	for ask in '3 --gpu-type 1g.5gb' 0.3 '2 --hosts n1'; do
		# shellcheck disable=SC2086
		advise --gpus $ask
		slurm bash -c "salloc --no-shell $(jq -r '.slurm.arguments | @sh' stdout)"
	done
	expect_status 0 ina cluster export <(slurm scontrol -d show nodes)
	holds '(.hosts[0].gpu_types | map({(.gpu_type): .free_gpus}) | add) == {a100: 0, "1g.5gb": 4} and
	       .hosts[1].free_gpus == 1'
}

# The file has the nodes in another order than Slurm, which puts rank 0 on n2.
a_plans_launch_line_runs() {
	# shellcheck disable=SC2016
	local task='echo "$SLURM_PROCID $SLURMD_NODENAME $INA_ROOT" >&2; exec ina bench -b 4K -e 4K -n 1 --json'

	cd "$TMP"
	slurm_start 'n1 CPUs=2 RealMemory=100 Gres=gpu:1' n{2,3}' CPUs=2 RealMemory=100 Gres=gpu:2'
	hosts '{"name": "n3", "gpus": 2, "address": "127.0.0.13"}' \
		'{"name": "n2", "gpus": 2, "address": "127.0.0.12"}' \
		'{"name": "n1", "gpus": 1, "address": "127.0.0.11"}'
	expect_status 0 ina plan --offline --cluster cluster.json --gpus 5 --output plan.json -- sh -c "$task"
	expect_status 0 slurm env INA_AGENT=/dev/null/none INA_TIMEOUT=60 bash -c "$(jq -r .launch plan.json)"
	holds '.results[0].wrong == 0'
	expect_match '^0 n2 127.0.0.12$' stderr
	[[ $(grep -c ' 127.0.0.12$' stderr) == 5 ]]

	expect_status 2 ina plan --cluster cluster.json --gpus 5 -- echo : x
	expect_match "srun takes a lone ':'" stderr
}

ktap_run even_placement_and_defrag uneven_placement_in_a_tree types_slices_and_shards \
	a_plans_launch_line_runs
