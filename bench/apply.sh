#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# A route plan on real packets, against the default tree. See docs/measurements/planners.md.

# shellcheck source=bench/lab.sh
. "$(dirname "$0")/lab.sh"

usage="usage: apply.sh [NAME=VALUE...]

Runs a job on a cluster's emulated network, first by the default tree, and then
by the plan of ina route, which is applied while it runs. Prints the rates of
payload beside the planner's prediction. Needs root. scale multiplies the
cluster's rates, so that links are the limit and not the CPUs. Settings:"
declare -A setting=([cluster]=$INA_SOURCE/examples/clusters/two-spines.json [workers]='w[1-6]'
	[reducers]='' [scale]=0.0005 [seconds]=3 [repeats]=3 [tune]='')

# A plan's rates count whole frames. This is the share of a frame that is payload.
payload=1408/1514

measure() {
	local before

	sleep 1
	before=$(progress "$1")
	sleep "${setting[seconds]}"
	rate "$before" "$(progress "$1")"
}

# A new plan takes effect only a few thousand fragments after it is applied.
plan_in_effect() {
	(($(progress "$1" | cut -d ' ' -f 2) > $2 + 4000000))
}

# Prints Mbit/s by default, by the plan, and as predicted.
trial() {
	local host=${INA_AGENT%/*} default report

	host=${host##*/}
	await_rank "$host"
	default=$(measure "$host")
	report=$(ina route apply --cluster "$INA_LAB/cluster.json" --workers "${setting[workers]}" \
		${setting[reducers]:+--reducers "${setting[reducers]}"} --json)
	await plan_in_effect "$host" "$(progress "$host" | cut -d ' ' -f 2)"
	echo "$default $(measure "$host") $(jq ".plans[0].rate * 1000 * $payload" <<<"$report")"
}

main() {
	local trials

	echo "Emulated: ${setting[workers]} of ${setting[cluster]##*/}, with all rates times ${setting[scale]}."
	echo "Medians (least-most) of ${setting[repeats]} runs of ${setting[seconds]} s."
	trials=$(INA_TUNE=${setting[tune]} repeat --cluster "${setting[cluster]}" \
		--scale "${setting[scale]}" --workers "${setting[workers]}" \
		${setting[reducers]:+--reducers "${setting[reducers]}"} -- plan)
	row '' 'default tree' 'applied plan' prediction
	summary Mbit/s <<<"$trials"
	printf 'plan over default: %.2f; plan over prediction: %.3f\n' \
		"$(jq -n "$(median 1 <<<"$trials") / $(median 0 <<<"$trials")")" \
		"$(jq -n "$(median 1 <<<"$trials") / $(median 2 <<<"$trials")")"
}

start "$@"
