#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# The commands of docs/guides/, as written. A lab or a private Slurm stands in for
# the cluster, and the build for the installed packages.
# shellcheck disable=SC2016,SC2317 # inner shells expand; cases are called by name

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=selftests/slurm.sh
. "$INA_SOURCE/selftests/slurm.sh"

merged='[1-9][0-9.]*% of [0-9]+ fragments merged'

# Goes to a folder that has the examples, with ina on the paths and a sudo for root.
enter() {
	cd "$TMP"
	mkdir bin
	printf '#!/bin/sh\nexec "$@"\n' | install /dev/stdin bin/sudo
	ln -s "$INA_SOURCE/examples" .
	export PATH=$TMP/bin:$INA_BUILD/bin:$PATH LD_LIBRARY_PATH=$INA_BUILD/lib HOME=$TMP
	export INA_AGENT=$TMP/no-agent INA_TIMEOUT=60
}

# follow COMMANDS [PREFIX...]: leaves all that they print in the file out.
follow() {
	"${@:2}" bash -ec "$1" >out 2>&1 || fail "status $?: $1"$'\n'"$(tail -n 30 out)"
}

# follow_in_lab COMMANDS LAUNCHER: on host0 of four named hosts with mpirun, and on
# each of them with torchrun.
follow_in_lab() {
	need_root
	follow "$1" timeout 200 ina lab run --ranks 4 --engine user --launcher "$2" --
}

expect_merged() {
	expect_match 'endpoint .* is in use' out
	expect_match "$merged" out
}

a_c_program_sums() {
	need_root
	need_command cc pkg-config
	enter
	PREFIX=$TMP/prefix DESTDIR='' env -C "$INA_SOURCE" scripts/install.sh install 0 "$INA_BUILD"
	PKG_CONFIG_LIBDIR=$TMP/prefix/lib/pkgconfig follow "$(guide_block c-program)" \
		unshare --net sh -c 'ip link set lo up && exec "$@"' sh
	[[ $(grep -c 'the sum of 1 to 2 is 3' out) == 2 ]]
}

pytorch_is_installed_and_merged() {
	local python=/usr/bin/python3

	need_root
	need_command /usr/bin/pip /usr/bin/torchrun
	$python -c 'import importlib.util as u; assert u.find_spec("sklearn")' ||
		skip "needs python3-sklearn"
	enter
	ln -s /usr/bin/{pip,torchrun} bin
	mkdir userspace
	cp -r "$INA_SOURCE/userspace/torch" userspace
	PIP_TARGET=$TMP/site PIP_NO_INDEX=1 PIP_NO_DEPS=1 follow "$(guide_block pytorch-pip)"
	PYTHONPATH=$TMP/site OMP_NUM_THREADS=1 PET_MONITOR_INTERVAL=0.2 \
		follow_in_lab "$(guide_block pytorch-job)" torchrun
	expect_match 'accuracy [0-9.]+%' out
	expect_merged
}

# mpi_is_merged PROGRAM COMMANDS
mpi_is_merged() {
	[[ -e $INA_BUILD/selftests/mpi/$1 ]] || skip "needs that MPI's headers, and gfortran"
	enter
	ln -s "$INA_BUILD/selftests/mpi/$1" program
	follow_in_lab "$2" mpirun
	expect_match '^ina: MPI_Allreduce: carried [1-9]' out
	expect_merged
}

open_mpi_is_merged() {
	mpi_is_merged bindings "$(guide_block mpi-open-mpi)"
}

# Over TCP, MPI_Finalize may wait for a rank that has stopped polling UCX.
mpich_is_merged() {
	UCX_TLS=self,posix mpi_is_merged bindings.mpich "$(guide_block mpi-mpich)"
}

# The nodes share one network here, so the ranks must be kept from sharing memory.
slurm_runs_merges_and_plans() {
	need_command salloc
	enter
	slurm_start n{1..5}' CPUs=1 RealMemory=100 Gres=gpu:1'
	echo 127.0.0.1 n{1..5} "$(hostname -s)" >hosts
	slurm mount --bind "$TMP/hosts" /etc/hosts
	ln -s "$INA_BUILD/examples/train" .
	export INA_SHM=off

	follow "$(guide_block slurm-job)" slurm
	expect_match '^ina: job [0-9]+, 4 ranks' out
	follow "$(guide_block slurm-plan)" slurm
	expect_match '^srun .* ina plan exec plan.json -- .*train' out
	# A job that began before its endpoint would end too soon to use it.
	rm train
	install /dev/stdin train <<-EOF
	#!/bin/sh
	until ss -Hlun 'sport = 23999' | grep -q .; do sleep 0.05; done
	exec "$INA_BUILD/examples/train"
	EOF
	follow "$(guide_block slurm-own-endpoint)" slurm salloc --nodes 5
	expect_merged
}

an_operator_checks_and_measures() {
	enter
	follow_in_lab "$(guide_block operating-watch; guide_block operating-measure)" mpirun
	expect_match 'joins acknowledged' out
	expect_match 'the configs of 4 hosts agree' out
	expect_match 'returns right sums to 4 hosts' out
}

the_firewall_is_opened() {
	need_root
	need_command nft
	enter
	follow "nft 'add table inet filter; add chain inet filter input'
		$(guide_block operating-firewall)
		nft list ruleset" unshare --net
	expect_match 'udp dport 23000-23999 accept' out
	expect_match 'tcp dport 23001 accept' out
}

# The last column of ina bench counts wrong values.
expect_right_sums() {
	expect_match '^ *[0-9]+ +[0-9]+ +float +sum .* 0$' out
}

the_lab_runs_and_breaks_a_job() {
	need_root
	need_command nft
	enter
	export INA_LOG=info
	follow "$(guide_block lab-job)"
	expect_right_sums
	expect_merged
	follow "$(guide_block lab-faults)"
	expect_right_sums
	expect_match 'the job goes on without it' out
}

a_job_is_planned_and_run() {
	need_root
	enter
	follow "$(guide_block planning-job)"
	expect_match 'ina plan exec plan.json -- ina bench' out
	expect_match '<svg' plan.html
	expect_right_sums
}

a_switch_is_sized() {
	enter
	follow "$(guide_block planning-slots)"
	[[ $(grep -c '^train-8 ' out) == 2 ]] || fail "$(<out)"
}

ktap_run a_c_program_sums pytorch_is_installed_and_merged open_mpi_is_merged mpich_is_merged \
	slurm_runs_merges_and_plans an_operator_checks_and_measures the_firewall_is_opened \
	the_lab_runs_and_breaks_a_job a_job_is_planned_and_run a_switch_is_sized
