#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# One ina flow and one TCP flow on one bottleneck. See docs/measurements/sharing.md.

# shellcheck source=bench/lab.sh
. "$(dirname "$0")/lab.sh"

usage="usage: fairness.sh [NAME=VALUE...]

A job of four and one TCP flow share host0's uplink in an emulated network.
Prints the payload that each gets, in percent of that link's rate. Needs root and
iperf3. Boots a guest if the kernel lacks the congestion control of a case.
mbit is the bottleneck's rate; queue and mark (its ECN threshold) are in packets.
Settings:"
declare -A setting=([cases]='cubic-drop,cubic-ecn,bbr-drop,dctcp-ecn' [mbit]=10 [queue]=100
	[mark]=20 [seconds]=10 [repeats]=3 [tune]='' [type]=float)
frame=1514 receiver=10.23.9.1

# route_tcp CONTROL drop|ecn: from switch0 by way of host0 to host1. If host0 were
# the sender, TCP Small Queues would keep all but a few packets out of the queue.
route_tcp() {
	local node

	on host1 ip address add $receiver/16 dev eth0
	on host1 ip route replace 10.23.0.0/16 dev eth0 congctl "$1"
	on switch0 ip route add $receiver via "$(<"$INA_LAB/host0/address")" congctl "$1"
	echo 1 >/proc/sys/net/ipv4/ip_forward
	echo 0 | tee /proc/sys/net/ipv4/conf/{all,eth0}/send_redirects >/dev/null
	for node in switch0 host1; do
		[[ $2 == drop ]] || on $node sh -c 'echo 1 >/proc/sys/net/ipv4/tcp_ecn'
	done
}

listens() {
	[[ -n $(on host1 ss -Hltn) ]]
}

# Prints the time and the bytes of the busiest connection, as progress does.
tcp_progress() {
	echo "$EPOCHREALTIME $(on switch0 ss -Htin | grep -oP 'bytes_acked:\K\d+' | sort -n | tail -n 1)"
}

tcp_runs() {
	local bytes

	bytes=$(tcp_progress)
	((10#0${bytes#* } > 10000))
}

# Prints the percentages of ina and of TCP.
trial() {
	local tcp=${1%-*} queue=${1#*-} ina_before tcp_before

	route_tcp "$tcp" "$queue"
	on host1 iperf3 --server --one-off >/dev/null 2>&1 &
	await listens
	await_rank host0
	on switch0 iperf3 --client $receiver --time 0 >/dev/null 2>&1 &
	await tcp_runs
	sleep 3
	on switch0 ss -Htin | grep -w "$tcp" >/dev/null || die "TCP does not use $tcp"
	ina_before=$(progress host0) tcp_before=$(tcp_progress)
	sleep "${setting[seconds]}"
	jq -nr "[$(rate "$ina_before" "$(progress host0)"), $(rate "$tcp_before" "$(tcp_progress)")] |
		map(100 * . / ${setting[mbit]}) | @tsv"
}

# Prints the first congestion control of the cases that the kernel lacks.
missing_control() {
	local case

	for case in ${setting[cases]//,/ }; do
		unshare --net sh -c "ip link set lo up &&
			ip route add 127.0.0.2 dev lo congctl ${case%-*}" 2>/dev/null && continue
		echo "${case%-*}"
		return
	done
}

main() {
	local case results missing links

	command -v iperf3 >/dev/null || die "needs iperf3"
	[[ ${setting[cases]}, =~ ^(((cubic|dctcp)-(drop|ecn)|bbr-drop),)+$ ]] ||
		die "cases is a list of cubic-drop, cubic-ecn, bbr-drop and dctcp-ecn" 2
	missing=$(missing_control)
	if [[ -n $missing ]]; then
		[[ -z ${INA_GUEST-} ]] || die "the guest lacks TCP's $missing"
		exec "$INA_SOURCE/scripts/guest.sh" --no-module -- "$self" "$@"
	fi
	echo "Emulated${INA_GUEST:+, in a guest}: a bottleneck of ${setting[mbit]} Mbit/s queues" \
		"${setting[queue]} packets, and with ECN marks above ${setting[mark]}."
	echo "Medians (least-most) of ${setting[repeats]} runs of ${setting[seconds]} s."
	row beside 'ina %' 'TCP %'
	for case in ${setting[cases]//,/ }; do
		links=(--rate $((10 * setting[mbit]))mbit --straggler host0:10:up --queue "${setting[queue]}")
		[[ $case == *-drop ]] || links+=(--ecn $((setting[mark] * frame * 8 / setting[mbit]))us)
		results=$(INA_TUNE=${setting[tune]} repeat --ranks 4 "${links[@]}" -- "$case")
		summary "$case" <<<"$results"
	done
}

start "$@"
