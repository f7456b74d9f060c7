#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# How soon the survivors of a kill have their error, and sum again.

# shellcheck source=bench/lab.sh
. "$(dirname "$0")/lab.sh"

usage="usage: survive.sh [NAME=VALUE...]

Kills a rank of examples/survive in an emulated network, with default settings. Prints
the milliseconds until the last survivor has its error, and until it has summed again.
Needs root. engine is user, module or mixed; the last two need the module, which the
lab otherwise runs in a guest. Settings:"
declare -A setting=([ranks]=8 [mbit]=1000 [engine]=user [repeats]=5 [tune]='')

# The trials, as NAME:RANKS-PER-HOST:VICTIM:inad|none:ICMP.
trials=(apart:1:0:inad:accept no-inad:1:0:none:accept no-icmp:1:0:inad:drop
	leader:2:0:inad:accept 'leader/none:2:0:none:accept' follower:2:1:inad:accept)

# have PATTERN COUNT: at least COUNT lines of the ranks' output match.
have() {
	(($(cat "$INA_LAB"/out.* | grep -c "$1") >= $2))
}

# since TIME PATTERN: prints the ms from TIME to the latest line that matches.
since() {
	cat "$INA_LAB"/out.* | awk -v from="$1" -v want="$2" '
		$0 ~ want && $1 > last { last = $1 }
		END { printf "%.0f ", (last - from) * 1000 }'
}

in_lab() {
	local victim agent icmp at left=$((setting[ranks] - 1))

	IFS=: read -r _ _ victim agent icmp <<<"$BENCH_TRIAL"
	[[ $agent == inad ]] || export INA_AGENT=/dev/null/none
	INA_TUNE=${setting[tune]} "$INA_BUILD/examples/survive" >"$INA_LAB/out.$INA_RANK" &
	echo $! >"$INA_LAB/pid.$INA_RANK"
	((INA_RANK == 0)) || return 0
	disown
	on wire nft "add table bridge bench; add chain bridge bench links \
		{ type filter hook forward priority 1; }; add rule bridge bench links ip protocol icmp $icmp"
	await have summing "${setting[ranks]}"
	at=$EPOCHREALTIME
	kill -KILL "$(<"$INA_LAB/pid.$victim")"
	await have "of $left\$" "$left"
	have "failed: rank ${victim}[ ,]" "$left" || die "an error does not name rank $victim"
	echo "$(since "$at" failed)$(since "$at" "of $left\$")" | xargs
}

main() {
	local trial each

	((setting[ranks] % 2 == 0)) || die "ranks is ${setting[ranks]}; give an even number" 2
	echo "Emulated: ${setting[ranks]} ranks on ${setting[mbit]} Mbit/s links, owner" \
		"${setting[engine]}. Medians (least-most) of ${setting[repeats]} kills."
	row case 'ms to the error' 'ms to the next sum'
	for trial in "${trials[@]}"; do
		IFS=: read -r _ each _ <<<"$trial"
		repeat --ranks "${setting[ranks]}" --per-host "$each" --rate "${setting[mbit]}mbit" \
			--engine "${setting[engine]}" -- "$trial" | summary "${trial%%:*}"
	done
}

start "$@"
