#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# The MPI shim against MPI alone, over TCP in a lab. See docs/measurements/frameworks.md.

# shellcheck source=bench/lab.sh
. "$(dirname "$0")/lab.sh"

usage="usage: mpi.sh [NAME=VALUE...]

Times MPI with and without the shim, in turns, in an emulated network. Needs root.
what is calls, for each call by size up to so many KiB, or lammps or hpcc, for
Debian's program of that name. mpi is openmpi, or for calls mpich. delay is each
link's, in microseconds. Settings:"
declare -A setting=([what]=calls [mpi]=openmpi [ranks]=8 [mbit]=100 [delay]=none [kib]=256
	[call]='' [repeats]=3 [tune]='')

# launch MPIRUN-ARGUMENT...
launch() {
	local delay=${setting[delay]/none/0}

	INA_TUNE=${setting[tune]} ina lab run --engine user --ranks "${setting[ranks]}" \
		--rate "${setting[mbit]}mbit" --delay "${delay}us" -- "mpirun.${setting[mpi]}" "$@" </dev/null
}

calls() {
	local name=${setting[mpi]/openmpi/mpi}

	launch env INA_MPI=always LD_PRELOAD="$INA_BUILD/lib/libina-$name.so" \
		"$INA_BUILD/bench/$name-calls" $((setting[kib] * 1024)) ${setting[call]:+"${setting[call]}"}
}

# Each of these two runs its program under its arguments, and prints the results
# that must not change.
lammps() {
	cp /usr/share/lammps/examples/min/in.min .
	launch "$@" lmp -in in.min -screen none
	awk '/^Step/ { on = 1 } /^Loop/ { on = 0 } on' log.lammps
}

hpcc() {
	sed -E "s/^[0-9]+( +Ps)/1\\1/; s/^[0-9]+( +Qs)/${setting[ranks]}\\1/; s/^[0-9]+( +Ns)/400\\1/" \
		/usr/share/doc/hpcc/examples/_hpccinf.txt >hpccinf.txt
	rm -f hpccoutf.txt
	launch "$@" hpcc
	grep -E '^(Success|HPL_[RAXB]norm.*|PTRANS_residual|MPIFFT_maxErr|MPIRandomAccess.*Errors)=' hpccoutf.txt
}

# timed NAME MPIRUN-ARGUMENT...
timed() {
	local began=$EPOCHREALTIME

	"${setting[what]}" "${@:2}" >"$1.results" 2>"$1.log" || die "$(cat "$1.log")"
	awk "BEGIN { print $EPOCHREALTIME - $began }" >>"$1.seconds"
}

program() {
	local i

	folder=$(mktemp -d)
	trap 'rm -r "$folder"' EXIT
	cd "$folder"
	for ((i = 0; i < setting[repeats]; i++)); do
		timed MPI env
		timed ina env INA_LOG=info LD_PRELOAD="$INA_BUILD/lib/libina-mpi.so"
	done
	grep '^ina: MPI_' ina.log
	diff -y MPI.results ina.results || echo "the results differ"
	row '' seconds
	summary MPI <MPI.seconds
	summary ina <ina.seconds
}

main() {
	case ${setting[what]}/${setting[mpi]} in
	calls/openmpi | calls/mpich) calls ;;
	lammps/openmpi | hpcc/openmpi) program ;;
	*) die "cannot run what=${setting[what]} with mpi=${setting[mpi]}; see --help" 2 ;;
	esac
}

start "$@"
