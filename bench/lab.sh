# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=bash
# shellcheck disable=SC2154 # the benchmark sets $usage and $setting
#
# For benchmarks that watch endless jobs in a lab. Each defines main and trial.
# trial runs on the first host beside the ranks, and prints one line of numbers.
set -euo pipefail
shopt -s inherit_errexit

self=$(realpath "$0")
INA_SOURCE=${self%/*/*}
export INA_BUILD=${INA_BUILD:-$INA_SOURCE/build} LC_ALL=C
PATH=$INA_BUILD/bin:$PATH:/usr/sbin:/sbin

die() {
	echo "${self##*/}: $1" >&2
	exit "${2:-1}"
}

on() {
	ina lab exec "$1" -- "${@:2}"
}

await() {
	local end=$((SECONDS + 60))

	until "$@"; do
		((SECONDS < end)) || die "not true after 60 s: $*"
		sleep 0.1
	done
}

# progress HOST: prints the time and the bytes that its rank has completed.
progress() {
	local report

	report=$(on "$1" ina job --json)
	echo "$EPOCHREALTIME $(jq '.flows[0].info.counters.bytes // 0' <<<"$report")"
}

rank_runs() {
	[[ $(progress "$1") != *' 0' ]]
}

await_rank() {
	await rank_runs "$1"
}

# rate PROGRESS PROGRESS: in Mbit/s.
rate() {
	echo "$1 $2" | awk '{ print ($4 - $2) * 8e-6 / ($3 - $1) }'
}

# repeat LAB-OPTION... -- TRIAL-ARGUMENT: a fresh lab for each trial.
repeat() {
	local i

	for ((i = 0; i < setting[repeats]; i++)); do
		BENCH_TRIAL=${*: -1} ina lab run --engine user "${@:1:$#-1}" "$self" "${arguments[@]}" </dev/null
	done
}

# The lab ends the ranks once the first one's command has returned.
in_lab() {
	ina bench -d "${setting[type]:-int32}" -b 32M -e 32M -n 1000000 -w 0 -c 0 >/dev/null 2>&1 &
	[[ $INA_RANK/${INA_JOB:-1} != 0/1 ]] || trial "$BENCH_TRIAL"
}

row() {
	printf '%-11s' "$1"
	printf ' %20s' "${@:2}"
	echo
}

# columns JQ-FILTER: reads lines of numbers, and filters the array of sorted columns.
columns() {
	jq -Rn "[inputs | [splits(\"\\\\s+\") | tonumber]] | transpose | map(sort) | $1"
}

median() {
	columns ".[$1] | .[length / 2 | floor]"
}

summary() {
	local numbers cells

	numbers=$(columns '.[] | .[length / 2 | floor], first, last')
	# shellcheck disable=SC2086
	mapfile -t cells < <(printf '%.1f (%.1f-%.1f)\n' $numbers)
	row "$1" "${cells[@]}"
}

show_help() {
	local name

	echo "$usage"
	for name in "${!setting[@]}"; do
		echo "  $name=${setting[$name]}"
	done | sort
	echo "tune is added to the ranks' INA_TUNE."
}

read_setting() {
	local name=${1%%=*} value=${1#*=}

	[[ $1 == [a-z]*=* && $name != *[^a-z]* && -v setting[$name] ]] ||
		die "unknown setting '$1'; see --help" 2
	[[ ! ${setting[$name]} =~ ^[0-9]+$ || $value =~ ^[1-9][0-9]{0,5}$ ]] ||
		die "$name is '$value'; give a number from 1 to 999999" 2
	# shellcheck disable=SC2004 # it is associative
	setting[$name]=$value
}

start() {
	local each

	arguments=("$@")
	for each; do
		[[ $each != -h && $each != --help ]] || { show_help; exit; }
		read_setting "$each"
	done
	if [[ -n ${BENCH_TRIAL-} ]]; then
		in_lab
		return
	fi
	((EUID == 0)) || die "needs root; run it with sudo"
	command -v jq >/dev/null || die "needs jq"
	command -v ina >/dev/null || die "there is no $INA_BUILD/bin/ina; run make"
	main "$@"
}
