#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# The hosts' XDP program beside batched sockets. See docs/measurements/performance.md.

# shellcheck source=bench/lab.sh
. "$(dirname "$0")/lab.sh"

usage="usage: fast_path.sh [NAME=VALUE...]

Times a float32 sum through a switch's worker on unshaped, emulated links, with
fast_path off, on and auto in turn. Needs root. A case is OFFLOADS-MTU.
Settings:"
declare -A setting=([cases]='on-1500,off-1500,off-9000' [sizes]='1K,64K,16M'
	[ranks]=8 [repeats]=3 [tune]='')

# About 64 MiB of calls, each counted as 32 KiB more, after a warm-up in which auto decides.
time_sizes() {
	local size calls

	for size in ${setting[sizes]//,/ }; do
		calls=$(((64 << 20) / ($(numfmt --from=iec "$size") + (32 << 10)) + 1))
		ina bench -b "$size" -e "$size" -n "$calls" -w 1 --warmup-time 400ms -c 0 --json
	done
}

in_lab() {
	time_sizes | jq -rs 'select(length > 0) | map(.results[0].time_us) | @tsv'
}

measure() {
	local mode round column=0 size
	local -A times=() middle=()

	for ((round = 0; round < setting[repeats]; round++)); do
		for mode in off on auto; do
			times[$mode]+=$(BENCH_TRIAL=1 INA_TUNE=${setting[tune]} ina lab run --engine user \
				--ranks "${setting[ranks]}" --offloads "${1%-*}" --mtu "${1#*-}" \
				--fast-path $mode -- "$self" "${arguments[@]}" </dev/null)$'\n'
		done
	done
	for size in ${setting[sizes]//,/ }; do
		for mode in off on auto; do
			middle[$mode]=$(printf %s "${times[$mode]}" | median $column)
		done
		# shellcheck disable=SC2046 # one word for each cell
		row "$1 $size" $(echo "${middle[off]} ${middle[on]} ${middle[auto]}" |
			awk '{ printf "%.0f %.0f %.0f %.2f %.2f", $1, $2, $3, $2 / $1, $3 / ($1 < $2 ? $1 : $2) }')
		((++column))
	done
}

main() {
	local case

	[[ ${setting[cases]}, =~ ^((on|off)-[0-9]{3,4},)+$ ]] ||
		die "cases is a list such as on-1500,off-9000" 2
	[[ ${setting[sizes]}, =~ ^([1-9][0-9]{0,8}[KM]?,)+$ ]] ||
		die "sizes is a list such as 4,1K,16M" 2
	echo "Emulated: microseconds for a sum on ${setting[ranks]} ranks; medians of ${setting[repeats]} runs."
	row case sockets XDP auto 'XDP / sockets' 'auto / faster'
	for case in ${setting[cases]//,/ }; do
		measure "$case"
	done
}

start "$@"
