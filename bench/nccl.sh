#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# The NCCL plugin under the test driver, which stands in for NCCL.

# shellcheck source=bench/lab.sh
. "$(dirname "$0")/lab.sh"

usage="usage: nccl.sh [NAME=VALUE...]

Float sums through CollNet, eight calls of kib KiB in flight, on emulated links: as
they are, with 1% loss, with the only switch killed, and with one killed of two more
one-armed endpoints than ranks. Every sum is checked. Then one point-to-point
connection and iperf3 in turn, unshaped. Needs root and make tests.
Settings:"
declare -A setting=([ranks]=8 [mbit]=100 [kib]=512 [seconds]=4 [repeats]=3 [tune]='')

driver=$INA_BUILD/selftests/nccl/driver

drive() {
	mkdir -p "$INA_LAB/nccl"
	INA_TUNE=${setting[tune]} "$driver" -b $((setting[kib] * 1024)) -s "${setting[seconds]}" \
		"$INA_LAB/nccl" "$1" >"$INA_LAB/out.$INA_RANK" 2>"$INA_LAB/err.$INA_RANK" ||
		die "$(<"$INA_LAB/err.$INA_RANK")"
}

rate_of() {
	await grep -qs Mbit "$INA_LAB/out.$1"
	awk '/Mbit/ { print $1 }' "$INA_LAB/out.$1"
}

# share RATE WHOLE
share() {
	awk "BEGIN { print $1, 100 * $1 / $2 }"
}

sums() {
	if [[ $INA_RANK/$BENCH_TRIAL == 0/kill-* ]]; then
		await grep -qs summing "$INA_LAB/out.0" && ina lab daemon "${BENCH_TRIAL#kill-}" kill &
	fi
	drive sums
	((INA_RANK)) || share "$(rate_of 0)" "${setting[mbit]}"
}

iperf3_listens() {
	[[ $(on host1 ss -Hltn 'sport = 5201') ]]
}

pair() {
	local peer

	drive pair
	if ((INA_RANK)); then
		timeout $((setting[seconds] + 60)) iperf3 --server --one-off >/dev/null
		return
	fi
	await iperf3_listens
	peer=$(iperf3 --client "$(<"$INA_LAB/host1/address")" --time "${setting[seconds]}" --json |
		jq '.end.sum_received.bits_per_second / 1e6')
	share "$(rate_of 1)" "$peer"
}

in_lab() {
	if [[ $BENCH_TRIAL == pair ]]; then pair; else sums; fi
}

main() {
	local links=(--ranks "${setting[ranks]}" --rate "${setting[mbit]}mbit")

	[[ -x $driver ]] || die "there is no $driver; run make tests"
	command -v iperf3 >/dev/null || die "needs iperf3"
	echo "Emulated: ${setting[ranks]} ranks on ${setting[mbit]} Mbit/s links." \
		"Medians (least-most) of ${setting[repeats]} runs."
	row CollNet Mbit/s '% of the line'
	repeat "${links[@]}" -- sums | summary lossless
	repeat "${links[@]}" --loss 1% -- sums | summary '1% loss'
	repeat "${links[@]}" -- kill-switch0 | summary killed
	repeat "${links[@]}" --one-armed $((setting[ranks] + 2)) -- kill-endpoint0 | summary 'one killed'
	repeat "${links[@]}" --switch none -- sums | summary 'no switch'
	row TCP Mbit/s '% of iperf3'
	repeat --ranks 2 --switch none --fast-path off -- pair | summary unshaped
}

start "$@"
