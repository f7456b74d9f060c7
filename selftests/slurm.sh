# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=bash
#
# A private Slurm cluster for one case, from Debian's slurmctld and slurmd.
# Source it after lib.sh. Its daemons have a network (loopback only) and a
# process table of their own, so they meet no other Slurm and all end together.

# slurm_init NODE...: the first process of the namespaces.
slurm_init() {
	local node

	ip link set lo up
	# Slurm resolves names only where some address other than 127.0.0.1 is set.
	ip address add 127.0.0.2/8 dev lo
	slurmctld -D &
	for node; do
		slurmd -D -N "$node" &
	done
	wait
}

slurm_config() {
	cat <<-EOF
	ClusterName=test
	SlurmctldHost=$(hostname -s)(127.0.0.1)
	SlurmUser=root
	AuthType=auth/none
	CredType=cred/none
	ProctrackType=proctrack/linuxproc
	MailProg=/bin/true
	SelectType=select/cons_tres
	SelectTypeParameters=CR_Core_Memory
	DefMemPerCPU=1
	GresTypes=gpu,shard
	SchedulerParameters=bf_interval=1,batch_sched_delay=0
	SlurmdParameters=config_overrides
	ReturnToService=2
	MessageTimeout=60
	StateSaveLocation=$slurm_dir/state
	SlurmctldPidFile=$slurm_dir/slurmctld.pid
	SlurmdPidFile=$slurm_dir/%n.pid
	SlurmdSpoolDir=$slurm_dir/spool-%n
	PartitionName=all Nodes=ALL Default=YES
	EOF
}

# slurm_add_node NAME SETTINGS PORT. Slurm wants a device for each GPU, and
# only looks whether it is there.
slurm_add_node() {
	local i item first=0

	echo "NodeName=$1 NodeAddr=127.0.0.1 Port=$3 $2" >>"$SLURM_CONF"
	[[ $2 =~ Gres=([^ ]+) ]] || return 0
	for item in ${BASH_REMATCH[1]//,/ }; do
		[[ $item != shard:* ]] || echo "NodeName=$1 Name=shard Count=${item#*:}"
		[[ $item =~ ^gpu:(([^:]+):)?([0-9]+) ]] || continue
		for ((i = first, first += BASH_REMATCH[3]; i < first; i++)); do
			ln -sf /dev/null "$slurm_dir/gpu$i"
			echo "NodeName=$1 Name=gpu ${BASH_REMATCH[2]:+Type=${BASH_REMATCH[2]}}" \
				"File=$slurm_dir/gpu$i"
		done
	done >>"$slurm_dir/gres.conf"
}

slurm_is_up() {
	[[ -e $slurm_dir/slurmctld.pid ]] &&
		slurm_pid=$(pgrep -P "$slurm_parent") &&
		[[ $(slurm sinfo -hN -t idle -o %t | grep -cx idle) == "$1" ]]
}

# slurm_start 'NAME [SETTING...]'...: one argument for each node, such as
# 'n1 CPUs=8 Gres=gpu:a100:4'. SLURM_TOPOLOGY may hold a topology.conf. Sets
# the case's EXIT trap to slurm_stop.
slurm_start() {
	local node names=() name settings

	need_root
	need_command slurmctld slurmd sinfo unshare nsenter pgrep
	slurm_dir=$TMP/slurm
	mkdir -p "$slurm_dir/state"
	export SLURM_CONF=$slurm_dir/slurm.conf
	slurm_config >"$SLURM_CONF"
	: >"$slurm_dir/gres.conf"
	for node; do
		read -r name settings <<<"$node"
		names+=("$name")
		slurm_add_node "$name" "$settings" $((7000 + ${#names[@]}))
	done
	if [[ ${SLURM_TOPOLOGY-} ]]; then
		echo "$SLURM_TOPOLOGY" >"$slurm_dir/topology.conf"
		echo TopologyPlugin=topology/tree >>"$SLURM_CONF"
	fi
	unshare --net --pid --mount-proc --kill-child \
		bash -c "$(declare -f slurm_init); slurm_init \"\$@\"" init "${names[@]}" \
		>"$slurm_dir/log" 2>&1 &
	slurm_parent=$!
	trap slurm_stop EXIT
	wait_until 120 slurm_is_up $#
}

# slurm COMMAND...: runs it where Slurm's commands reach this cluster.
slurm() {
	timeout -k 5 120 nsenter --target "$slurm_pid" --net --pid --mount --wd="$PWD" "$@"
}

# slurm_stop: in a case that fails, also prints the end of the daemons' log.
slurm_stop() {
	(($? == 0)) || tail -n 30 "$slurm_dir/log" >&2
	kill -KILL "${slurm_pid:-$slurm_parent}" 2>/dev/null || true
	wait "$slurm_parent" 2>/dev/null || true
}
