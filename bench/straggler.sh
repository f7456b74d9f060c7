#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# A2TP's straggler experiment on real packets. See docs/measurements/sharing.md.

# shellcheck source=bench/lab.sh
. "$(dirname "$0")/lab.sh"

usage="usage: straggler.sh [NAME=VALUE...]

Two jobs of four share a switch in an emulated network, and one link of job 2 is
ten times slower. Prints their rates and slots under ina's default policy and
under ATP's. Needs root. mbit is the links' rate, window the largest window, and
slow is up if that host only sends slowly, or both. Settings:"
# The links are a thousand times slower than the paper's, so its 450 slots and window
# of 200 are scaled down too. Else the straggler's round trip would pass the 50 ms
# after which any job may take its slot.
declare -A setting=([mbit]=100 [slots]=45 [window]=20 [slow]=up [seconds]=5 [repeats]=3
	[tune]='')

# Prints each job's Mbit/s and its mean percentage of the slots.
trial() {
	local job before=() end

	[[ ${setting[slow]} == both ]] ||
		on wire tc qdisc change dev host7-down root tbf rate "${setting[mbit]}mbit" burst 32000 limit 775168
	for job in 1 2; do
		[[ $1 != atp ]] || on switch0 ina job set $job --user root --priority-max 0
	done
	await_rank host0
	await_rank host4
	sleep 2
	before=("$(progress host0)" "$(progress host4)")
	end=$((SECONDS + setting[seconds]))
	while ((SECONDS < end)); do
		on switch0 ina switch --json
		sleep 0.1
	done >"$INA_LAB/samples"
	echo "$(rate "${before[0]}" "$(progress host0)") $(rate "${before[1]}" "$(progress host4)")" \
		"$(jq -rs '[(1, 2) as $n | map(.switch | 100 * (.jobs[] | select(.job == $n).slots_held) / .slots) |
			add / length] | @tsv' "$INA_LAB/samples")"
}

# policy NAME TUNABLES
policy() {
	INA_TUNE=window_max=${setting[window]},$2,${setting[tune]} \
		repeat --ranks 4 --jobs 2 --rate "${setting[mbit]}mbit" \
		--slots "${setting[slots]}" --straggler host7:10 -- "$1"
}

main() {
	local atp default

	[[ ${setting[slow]} =~ ^(up|both)$ ]] || die "slow is up or both" 2
	echo "Emulated: 2 jobs of 4 on ${setting[mbit]} Mbit/s links share ${setting[slots]} slots, with windows" \
		"up to ${setting[window]}; one link is at a tenth (${setting[slow]})."
	echo "Medians (least-most) of ${setting[repeats]} runs of ${setting[seconds]} s."
	row policy 'healthy Mbit/s' 'straggler Mbit/s' 'healthy slots %' 'straggler slots %'
	atp=$(policy atp collision_threshold=1000)
	summary atp <<<"$atp"
	default=$(policy default '')
	summary default <<<"$default"
	printf 'default over atp: healthy %.2f, straggler %.2f\n' \
		"$(jq -n "$(median 0 <<<"$default") / $(median 0 <<<"$atp")")" \
		"$(jq -n "$(median 1 <<<"$default") / $(median 1 <<<"$atp")")"
}

start "$@"
