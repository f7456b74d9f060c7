# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=bash
#
# For cases about a tree of switches.

# shellcheck source=selftests/lab/jobs.sh
. "$(dirname "${BASH_SOURCE[0]}")/jobs.sh"

# carried PORT: prints the payload that a shaper of the wire has sent.
carried() {
	on wire tc -s -j qdisc show dev "$1" | jq '.[0] | .bytes - .packets * (14 + 20 + 8 + 64)'
}

# expect_carried BYTES SWITCH...: their uplinks, each way, and up to 15% more.
expect_carried() {
	local once=$1 link bytes most=0

	need_command jq tc
	shift
	for link in "${@/%/-up}" "${@/%/-down}"; do
		bytes=$(carried "$link")
		((bytes >= once && bytes * 100 <= once * 115)) ||
			fail "$link carried $bytes bytes for $once"
		((bytes < most)) || most=$bytes
	done
	note "at most $most bytes on an uplink for $once"
}

# expect_thin_uplinks SWITCH...
expect_thin_uplinks() {
	no_early_time_outs
	run_job --count 524288 --repeat 2
	expect_carried $((4 * 524288 * 2)) "$@"
	expect_ranks "$mostly_merged"
}

# hang_under SWITCH PARENT: moves its uplink from the spine.
hang_under() {
	power_off "$1"
	on spine ip link set "$1" netns "$INA_LAB/$2/net"
	on "$2" ip link set "$1" master br0 up
	sed -i "s/^parent = .*/parent = $(<"$INA_LAB/$2/address")/" "$INA_LAB/$1/inad.conf"
	ina lab daemon "$1" start
}
