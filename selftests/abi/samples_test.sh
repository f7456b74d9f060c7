#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# Files that a release stored still open, and mean the same. settings_test.c has
# inad.conf and the scenario.
# shellcheck disable=SC2317 # ktap_run calls them by name

# shellcheck source=selftests/abi/common.sh
. "$(dirname "$0")/common.sh"

# Exits with 0, and has no complaint.
opens() {
	expect_status 0 "$@"
	[[ ! -s $TMP/stderr ]] || fail "$(<"$TMP/stderr")"
}

a_cluster_and_its_overlay() {
	enter_samples
	opens ina cluster export cluster.json overlay.json
	holds "$(<exported.json) as \$old | . as \$now |
		all(\$old | paths(scalars); . as \$path | [\$old, \$now | getpath(\$path)] | .[0] == .[1])"
	holds '[.hosts, .switches, .links | length] == [6, 2, 7]'
}

running_jobs() {
	enter_samples
	opens ina place defrag "${cluster[@]}" --jobs jobs.json --free 3 --json
	holds '[.moves[] | .job, .from, .to] == ["a", {n3: 1}, {n4: 1}]'
	# Only the pinned job is then in the way.
	expect_status 1 ina place defrag "${cluster[@]}" --jobs jobs.json --free 4
}

a_route_plan() {
	enter_samples
	opens ina route check route.plan "${cluster[@]}" --json
	holds '.valid and .rate == 90'
	holds '.loads | map({(.name): .gbps}) | add |
		.["merging at n7"] == 306.9140625 and .["ingress of n6"] == 36.9140625'
}

whole_numbers_may_have_a_point() {
	enter_samples
	sed -Ei 's/("columns": [0-9]+)/\1.0/' route.plan
	expect_match '"columns": [0-9]+\.0' route.plan
	opens ina route check route.plan "${cluster[@]}" --json
	holds '.valid and .rate == 90'
}

a_whole_plan() {
	enter_samples
	opens ina route check whole.plan "${cluster[@]}" --json
	holds '.valid and .rate == 100 and any(.loads[]; .name == "link n3 -> n7")'
	expect_status 0 env -i PATH="$PATH" INA_RANK=0 INA_WORLD_SIZE=6 \
		ina plan exec whole.plan -- jq -n env
	holds '[.CUDA_VISIBLE_DEVICES, .INA_ORDER, .INA_NUMA, .INA_CPUS, .INA_ROOT] ==
		["3", "3", "0", "0-15", "127.0.0.1"]'
	expect_match "NIC lo is missing" "$TMP/stderr"
}

a_hosts_profile() {
	enter_samples
	expect_status 0 ina path --topology host.xml --gpus 0-1 --rings 1 --profile host.profile --json
	holds '.gbps == 16.7 and all(.rings[0].hops[]; .kind == "read")'
	holds '.baselines.bus_order == 12.7'
}

the_plans_that_inad_keeps() {
	need_command jq
	enter_samples
	start_inad
	opens ina switch --json
	holds '.plans | length == 1 and (.[0] | .id == "1e15b2b6092b31ea" and .switch and
		.hosts == ["127.0.0.1", "127.0.0.2", "127.0.0.3", "127.0.0.4", "127.0.0.6"])'
	# The stored file names its plan by this id, so a release must not change it.
	opens ina route apply route.plan "${cluster[@]}" --key-file key --port 24001 --json
	holds '.plans[0].id == "1e15b2b6092b31ea"'
	cp inad.sock.plans "$TMP/stdout"
	holds ".plans[0].trees == $(jq -c '.plans[0].trees' "$samples/inad.sock.plans")"
}

ktap_run a_cluster_and_its_overlay running_jobs a_route_plan whole_numbers_may_have_a_point \
	a_whole_plan a_hosts_profile \
	the_plans_that_inad_keeps
