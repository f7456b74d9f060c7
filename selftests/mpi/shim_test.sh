#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# Unmodified MPI programs under mpirun in a lab, with and without the shim.
# shellcheck disable=SC2317 # the cases are called by name

# shellcheck source=selftests/lab/jobs.sh
. "$(dirname "$0")/../lab/jobs.sh"

program=$INA_BUILD/selftests/mpi/program
shim=(-x "LD_PRELOAD=$INA_BUILD/lib/libina-mpi.so")

mpi_lab() {
	need_command mpirun
	[[ -e $program ]] || skip "needs libopenmpi-dev"
	lab --launcher mpirun "$@"
}

# run NAME MPIRUN-ARGUMENT...: leaves the ranks' lines in $TMP/NAME.
run() {
	expect_status 0 mpirun "${@:2}"
	sort "$TMP/stdout" >"$TMP/$1"
	expect_match '^rank 2: ' "$TMP/$1"
}

expect_report() {
	local line

	for line; do
		expect_match "^ina: $line" "$TMP/stderr"
	done
}

the_same_results_through_the_switch() {
	mpi_lab --ranks 4
	serve_metrics switch0
	run plain "$program"
	expect_metrics switch0 'switch_merged == 0'
	run shimmed "${shim[@]}" "$program"
	cmp "$TMP/plain" "$TMP/shimmed"
	expect_metrics switch0 'switch_merged > 0'
	# Only the world is used enough for a job.
	[[ $(grep -c 'by ina' "$TMP/stderr") == 1 ]]
	expect_report 'MPI_Allreduce: left 6 to MPI: the communicator had no job yet' \
		'MPI_Allreduce: left 5 to MPI: the operation is no sum, minimum or maximum' \
		'MPI_Allreduce: left 1 to MPI: it is an inter-communicator'
	run always "${shim[@]}" -x INA_MPI=always -x INA_LANES=2 "$program"
	cmp "$TMP/plain" "$TMP/always"
	# The world and two duplicates, and the part.
	[[ $(grep -c 'on 4 ranks: by ina' "$TMP/stderr") == 3 ]]
	expect_match 'on 3 ranks: by ina' "$TMP/stderr"
}

# all_calls SUFFIX MPIRUN...: the programs check their results themselves.
all_calls() {
	expect_status 0 "${@:2}" "${program%/*}/collectives$1"
	expect_report 'MPI_Allreduce: left 3 to MPI: the communicator had no job yet' \
		'MPI_Allreduce: left 4 to MPI: the communicator was being freed' \
		'MPI_Iallreduce: carried 13 of 14 calls' \
		'MPI_Iallreduce: left 1 to MPI: the communicator had no job yet' \
		'MPI_Reduce: carried 3 of 5 calls' \
		'MPI_Reduce: left 1 to MPI: an argument is not valid' \
		'MPI_Bcast: carried 4 of 5 calls' \
		'MPI_Bcast: left 1 to MPI: too small to gain' \
		'MPI_Barrier: carried 3 of 53 calls'
	expect_match '^ina: MPI_Iallreduce failed on rank 0: ' "$TMP/stderr"
	expect_status 0 "${@:2}" "${program%/*}/bindings$1"
	expect_report 'MPI_'{Allreduce,Iallreduce,Reduce,Bcast,Barrier}': carried 3 of 3 calls'
}

all_calls_from_c_and_fortran_with_open_mpi() {
	mpi_lab --ranks 6 --per-host 2
	all_calls '' mpirun "${shim[@]}" --map-by node -np 4
}

all_calls_from_c_and_fortran_with_mpich() {
	[[ -e ${program%/*}/collectives.mpich ]] || skip "needs libmpich-dev"
	mpi_lab --ranks 3
	# Over TCP, MPI_Finalize may wait for a rank that has stopped polling UCX.
	UCX_TLS=self,posix all_calls .mpich mpirun.mpich -genv LD_PRELOAD "$INA_BUILD/lib/libina-mpich.so"
	LD_PRELOAD=$INA_BUILD/lib/libina-mpich.so expect_status 1 "$program"
	expect_match 'uses Open MPI; preload libina-mpi.so' "$TMP/stderr"
	LD_PRELOAD=$INA_BUILD/lib/libina-mpi.so expect_status 1 "${program%/*}/collectives.mpich"
	expect_match 'uses MPICH; preload libina-mpich.so' "$TMP/stderr"
}

mpi4py_on_hosts_of_two_ranks() {
	local python=(/usr/bin/python3 "$INA_SOURCE/selftests/mpi/program.py")

	[[ -d /usr/lib/python3/dist-packages/mpi4py ]] || skip "needs python3-mpi4py"
	mpi_lab --ranks 6 --per-host 2
	serve_metrics switch0
	run shimmed "${shim[@]}" -np 5 "${python[@]}"
	expect_match 'shared memory; hosts: 3$' "$TMP/stderr"
	expect_metrics switch0 'switch_merged > 0'
}

what_would_not_gain_is_left_to_mpi() {
	mpi_lab --ranks 6 --per-host 2 --switch none --fast-path off
	run out "${shim[@]}" -np 3 "$program" 5000
	expect_match 'left to MPI: the ranks are on fewer than 3 hosts' "$TMP/stderr"
	shim+=(--map-by node -np 3)
	run no-switch "${shim[@]}" "$program" 5000
	expect_match 'left to MPI: a host has no switch endpoint' "$TMP/stderr"
	cmp "$TMP/out" "$TMP/no-switch"
	run always "${shim[@]}" -x INA_MPI=always "$program" 5000
	expect_match 'by ina' "$TMP/stderr"
	cmp "$TMP/out" "$TMP/always"
}

# Each prints a line for each system: its steps, and the error of its solution.
conjugate_gradients_converge_as_with_mpi() {
	local solver=${program%/*}/solver

	mpi_lab --ranks 3
	expect_status 0 mpirun "$solver"
	mv "$TMP/stdout" "$TMP/plain"
	expect_status 0 mpirun "${shim[@]}" -x INA_MPI=always "$solver"
	expect_match 'by ina' "$TMP/stderr"
	paste "$TMP/plain" "$TMP/stdout" | awk '
		($1 - $3) ^ 2 > 1 || $2 > 1e-9 || $4 > 1e-9 { print; bad = 1 }
		END { exit bad || NR != 64 }'
}

buffers_on_a_device_are_staged() {
	mpi_lab --ranks 3 --switch none --fast-path off
	run out "${shim[@]}" -x INA_MPI=always "${program%/*}/device"
	expect_match 'by ina' "$TMP/stderr"
}

# with_last_rank SETTING: the others are to use ina always.
with_last_rank() {
	INA_MPI=always run out "${shim[@]}" -np 2 "$program" 5000 : \
		"${shim[@]}" -np 1 -x "$1" "$program" 5000
	expect_report 'MPI_Allreduce: carried 0 of 1 calls'
}

ranks_that_differ_choose_alike() {
	mpi_lab --ranks 3 --switch none --fast-path off
	with_last_rank INA_MPI_MIN_BYTES=20001
	with_last_rank INA_IFNAME=absent0
	expect_match 'left to MPI: rank 2 could not join: .* absent0' "$TMP/stderr"
	INA_MPI=always INA_REQUIRE=switch expect_status 16 mpirun "${shim[@]}" "$program" 5000
	expect_match 'MPI_Init failed .* INA_REQUIRE has switch' "$TMP/stderr"
}

the_benchmark_compares_a_call() {
	need_root
	need_command mpirun.openmpi inad jq
	expect_status 0 "$INA_SOURCE/bench/mpi.sh" ranks=3 call=barrier
	expect_match '^barrier +0( +[0-9.]+){3}$' "$TMP/stdout"
}

lab_run the_benchmark_compares_a_call \
	the_same_results_through_the_switch mpi4py_on_hosts_of_two_ranks \
	what_would_not_gain_is_left_to_mpi buffers_on_a_device_are_staged \
	ranks_that_differ_choose_alike conjugate_gradients_converge_as_with_mpi \
	all_calls_from_c_and_fortran_with_open_mpi all_calls_from_c_and_fortran_with_mpich
