#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# libina's memory and threads are where a plan says. Each rank first moves
# itself to the other node, and inad stays where it is.
# shellcheck disable=SC2317,SC2016 # ktap_run calls the cases; jq and the ranks expand

# shellcheck source=selftests/lab/whole.sh
. "$(dirname "$0")/../lab/whole.sh"

# set_other_cpus 0|1: all but the first two, offline or online.
set_other_cpus() {
	local cpu

	for cpu in /sys/devices/system/cpu/cpu[2-9]; do
		[[ ! -e $cpu ]] || echo "$1" >"$cpu/online"
	done
}

# Host a has a rank on each node, and its flow on node 1. Host b has one rank.
prepare() {
	need_root
	need_command jq
	[[ -z ${INA_GUEST-} ]] || { trap 'set_other_cpus 1' EXIT; set_other_cpus 0; }
	[[ $(cat /sys/devices/system/node/node[01]/cpulist) == $'0\n1' ]] ||
		skip "needs two NUMA nodes of one CPU; see guest.sh --nodes"
	cd "$TMP"
	export INA_TIMEOUT=120
	echo '{"version": 1, "switches": [{"name": "s"}],
		"hosts": [{"name": "a", "gpus": 2}, {"name": "b", "gpus": 1}],
		"links": [{"ends": ["a", "s"], "gbps": 1}, {"ends": ["b", "s"], "gbps": 1}]}' >c.json
	sed '/name="eth0"/s/100000/1000/; s/eth1/eth0/' "$topology" >host.xml
	ina plan --offline --cluster c.json --gpus 3 --output plan.json --topology host.xml --use-gpus 1-2 && return
	need_planners
	fail "ina plan has failed"
}

# Host a's flow is the engine's, and b's the module's.
lands() {
	run_plan --cluster c.json --switch none --engine mixed --fast-path "$1" --
	holds "map(.module) == [0, 0, 1] and all(.fast_path == $2) and
		(map(.plan.numa) | .[2] == 1 and .[0] != .[1])"' and
		all(pow(2; .plan.numa) as $node | .threads > 0 and
		    all(.ring, .cpus, .sums // empty, .flow // empty; . == $node))'
}

both_owners_follow_the_plan() {
	prepare
	lands off 0
	lands on 1
}

ktap_run both_owners_follow_the_plan
