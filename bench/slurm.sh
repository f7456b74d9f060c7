#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# The commands that ina plan prints, run unchanged under Slurm. See docs/measurements/planners.md.

# shellcheck source=bench/lab.sh
. "$(dirname "$0")/lab.sh"

usage="usage: slurm.sh [NAME=VALUE...]

Starts slurmctld, and a slurmd on each host of a lab. Slurm's files have no rates
and no endpoints, and the GPUs are not in the default partition. Runs the commands
that ina plan prints for PyTorch, and with launchers=all also for torchrun, libina
and MPI. Fails if one fails, or PyTorch's rate is 15% off the prediction. Needs root.
Each host has so many gpus, of which the job takes ranks in all. The last host's
link is slow times slower. The endpoints are one-armed; with merger=switch there are
none, and the switch merges. Settings:"
declare -A setting=([hosts]=4 [gpus]=1 [mbit]=20 [slow]=1 [endpoints]=2 [kib]=2048 [steps]=21
	[ranks]=all [merger]=endpoints [launchers]=all [tune]='')
python=${INA_PYTHON:-/usr/bin/python3}

write_config() {
	local last=$((setting[hosts] - 1)) i

	cat >slurm.conf <<-EOF
	ClusterName=lab
	SlurmctldHost=host0
	SlurmUser=root
	AuthType=auth/none
	CredType=cred/none
	ProctrackType=proctrack/linuxproc
	MailProg=/bin/true
	SelectType=select/cons_tres
	GresTypes=gpu
	SlurmdParameters=config_overrides
	MessageTimeout=60
	StateSaveLocation=$PWD
	SlurmctldPidFile=$PWD/slurmctld.pid
	SlurmdPidFile=$PWD/%n.pid
	SlurmdSpoolDir=$PWD/%n.spool
	TmpFS=$PWD/%n.tmp
	NodeName=host[0-$last] CPUs=${setting[gpus]} Gres=gpu:${setting[gpus]}
	NodeName=spare NodeAddr=host0 Port=7000 State=DOWN
	PartitionName=short Nodes=spare Default=YES
	PartitionName=gpu Nodes=host[0-$last]
	EOF
	# Slurm wants a device for each GPU, and only looks whether it is there.
	for ((i = 0; i < setting[gpus]; i++)); do
		ln -s /dev/null "gpu$i"
		echo "Name=gpu File=$PWD/gpu$i"
	done >gres.conf
	echo 127.0.0.1 localhost >hosts
	for ((i = 0; i <= last; i++)); do
		echo "$(<"$INA_LAB/host$i/address") host$i"
	done >>hosts
}

# as_machine HOST COMMAND...: with that host's name and inad, and none of the
# lab's variables.
as_machine() {
	# shellcheck disable=SC2016
	on "$1" unshare --mount --uts bash -ec '
		hostname "$0"
		mount --bind hosts /etc/hosts
		mkdir -p /run/ina
		mount --bind "$INA_LAB/$0" /run/ina
		mount -t tmpfs tmpfs /dev/shm
		unset INA_LAB INA_AGENT INA_RANK INA_WORLD_SIZE INA_ROOT INA_KEY INA_ENGINE
		unset RANK WORLD_SIZE "${!LOCAL_@}" "${!MASTER_@}" "${!GROUP_@}" "${!PET_@}" "${!GLOO_@}"
		exec "$@"' "$@"
}

slurm_is_up() {
	[[ $(as_machine host0 sinfo -hN -t idle -o %t 2>/dev/null | grep -cx idle) == "${setting[hosts]}" ]]
}

# The lab kills Slurm's daemons when the trial ends.
start_slurm() {
	local i

	write_config
	as_machine host0 slurmctld -D &>slurmctld.log &
	for ((i = 0; i < setting[hosts]; i++)); do
		mkdir "host$i.tmp"
		as_machine "host$i" slurmd -D &>"host$i.log" &
	done
	await slurm_is_up
}

# launch COMMAND...: plans it, and runs what is printed. Leaves the job's output
# in $output, and what libina says in the file log.
launch() {
	await slurm_is_up
	as_machine host0 ina plan --slurm --gpus "$gpus" --output plan.json -- "$@" >printed 2>log ||
		die "ina plan failed: $(<log)"
	output=$(as_machine host0 timeout 300 bash -ec "$(grep -E '^(ina|srun) ' printed)" 2>log | tail -n 1) ||
		die "these failed: $(grep -E '^(ina|srun) ' printed; cat log; grep -h error ./*.log | tail)"
	grep -q "^ina: job .*, $gpus ranks" log || die "ina had no job of $gpus ranks: $(<log)"
}

other_launchers() {
	launch torchrun --redirects 1 --tee 1 "$INA_SOURCE/bench/slurm/steps.py" 64 1
	echo "torchrun ran."
	launch ina bench -b 256K -e 256K -n 1 -w 0
	echo "libina ran."
	mpicc -o sum "$INA_SOURCE/bench/slurm/sum.c"
	INA_MPI=always launch env "LD_PRELOAD=$INA_BUILD/lib/libina-mpi.so" ./sum
	[[ $output == "$gpus" ]] || die "MPI summed '$output' ranks"
	echo "MPI ran."
}

trial() {
	local job=("$python" "$INA_SOURCE/bench/slurm/steps.py" "${setting[kib]}" "${setting[steps]}")
	local gpus=${setting[ranks]} output predicted planned unplanned

	cd "$1"
	[[ $gpus != all ]] || gpus=$((setting[gpus] * setting[hosts]))
	export HOME=$PWD SLURM_CONF=$PWD/slurm.conf INA_LOG=info INA_TUNE=${setting[tune]}
	export PYTHONPATH=$INA_SOURCE/userspace/torch PYTHONDONTWRITEBYTECODE=1 OMP_NUM_THREADS=1
	export INA_LIBRARY=$INA_BUILD/lib/libina.so.1
	start_slurm
	launch "${job[@]}"
	sed '1,/^$/d' printed
	planned=$output
	predicted=$(jq '.prediction.payload_gbps * 1000' plan.json)
	printf '\nPyTorch: %.2f Mbit/s, which is %.3f of the predicted %.2f.\n' \
		"$planned" "$(jq -n "$planned / $predicted")" "$predicted"
	if jq -e '.keeps_config == null' plan.json >/dev/null; then
		as_machine host0 ina route withdraw plan.json >/dev/null
		unplanned=$(as_machine host0 timeout 300 bash -c "$(jq -r .launch plan.json)" 2>log)
		printf 'With the plan withdrawn: %.2f Mbit/s.\n' "$unplanned"
	fi
	[[ ${setting[launchers]} != all ]] || other_launchers
	jq -en "$planned / $predicted - 1 | fabs < 0.15" >/dev/null || die "that is over 15% off"
}

# No job runs but Slurm's.
in_lab() {
	((INA_RANK)) || trial "$BENCH_TRIAL"
}

main() {
	local options=(--ranks "${setting[hosts]}" --rate "${setting[mbit]}mbit") name

	for name in slurmctld slurmd srun; do
		command -v "$name" >/dev/null || die "needs $name; run make deps"
	done
	[[ ${setting[merger]} == switch ]] || options+=(--one-armed "${setting[endpoints]}")
	((setting[slow] == 1)) || options+=(--straggler "host$((setting[hosts] - 1)):${setting[slow]}")
	folder=$(mktemp -d)
	trap 'rm -rf "$folder"' EXIT
	echo "Emulated: ina lab run ${options[*]}"
	BENCH_TRIAL=$folder ina lab run --engine user "${options[@]}" -- "$self" "${arguments[@]}" </dev/null
}

start "$@"
