#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# A host's path breaks in mid-job, and every rank's error names that host.
# shellcheck disable=SC2317 # lab_run calls them by name

# shellcheck source=selftests/lab/jobs.sh
. "$(dirname "$0")/jobs.sh"

# all_name RANK WORDS COMMAND...: the command breaks a running job.
all_name() {
	local r

	export INA_TIMEOUT=3 INA_TUNE=linger_ms=200
	start_stream
	await 'fragments > 0'
	"${@:3}"
	for ((r = 0; r < INA_WORLD_SIZE; r++)); do
		! wait "${pid[$job.$r]}" || fail "rank $r did not fail"
		expect_match "[^,] rank $1 \\([0-9.:]+\\) $2" "$TMP/$job.$r.err"
	done
}

a_hosts_mtu_shrinks() {
	lab --ranks 4 --rate 100mbit
	all_name 2 'exchanges small packets but none of 1500 bytes' \
		ip_on host2 'link set eth0 mtu 1000'
}

rank_0_loses_its_large_packets_without_a_switch() {
	lab --ranks 4 --rate 100mbit --switch none
	all_name 0 'exchanges small packets but none of 1500 bytes' \
		on host0 nft 'add table ip test; add chain ip test out { type filter hook output priority 0; }; add rule ip test out udp length > 1000 drop'
}

lab_run a_hosts_mtu_shrinks rank_0_loses_its_large_packets_without_a_switch
