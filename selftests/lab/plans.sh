# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=bash
#
# Plans for the network of fabric.json. Only "plain" has no inad.
#
#   host0 ──┐         ┌── spine0 ──┐       ┌── host2
#           switch0 ──┤            ├── plain ── host3
#   host1 ──┘         └── spine1 ──┘       └── endpoint0

# shellcheck source=selftests/lab/jobs.sh
. "$(dirname "${BASH_SOURCE[0]}")/jobs.sh"

fabric=$INA_SOURCE/selftests/lab/fabric.json

# tree REDUCER COLUMNS HOP...: a hop is its path; with a + it starts merged.
tree() {
	jq -n --arg name "$1" --argjson columns "$2" '{$name, $columns, hops:
		[$ARGS.positional[] | {path: ltrimstr("+") | split(" "), merged: startswith("+")}]}' \
		--args "${@:3}"
}

# plan NAME: makes $TMP/NAME.json of the trees on standard input.
plan() {
	jq -s '{version: 1, routing: "fixed", jobs: [{name: "job", rate: 0.01,
		workers: ["host0", "host1", "host2", "host3"], reducers: .}]}' >"$TMP/$1.json"
}

# "left" merges at two levels, with a relay between. In "right", host2 is the
# reducer of two last stops, and host3 that of a direct worker.
make_plans() {
	tree host0 256 'host2 plain endpoint0' 'host3 plain endpoint0' \
		'+endpoint0 plain spine0' 'spine0 switch0' 'host1 switch0' '+switch0 host0' |
		plan left
	{
		tree host2 192 'host0 switch0' 'host1 switch0' '+switch0 spine1' \
			'spine1 plain host2' 'host3 plain endpoint0' 'endpoint0 plain host2'
		tree host3 64 'host0 switch0 spine1' 'host1 switch0 spine1' \
			'+spine1 plain host3' 'host2 plain host3'
	} | plan right
}

fabric_lab() {
	need_command jq
	make_plans
	lab --cluster "$fabric" "$@"
}

# route COMMAND OPTION...
route() {
	ina route "$1" --cluster "$fabric" --timeout "$patience" "${@:2}"
}

# await_through CONDITION NODE...: of the two spines and the endpoint, exactly
# these nodes take contributions between two sums of which CONDITION is true.
await_through() {
	local node was=() i=0

	await "$1"
	for node in spine0 spine1 endpoint0; do
		was+=("$(switch_counter $node contributions)")
	done
	mark
	await "$1"
	for node in spine0 spine1 endpoint0; do
		if [[ " ${*:2} " == *" $node "* ]]; then
			(($(switch_counter $node contributions) > was[i] + 20)) || fail "nothing goes through $node"
		else
			(($(switch_counter $node contributions) == was[i])) || fail "$node is still in use"
		fi
		i=$((i + 1))
	done
}

# Each is true of a sum on all ranks only under that plan, or none.
# shellcheck disable=SC2034 # for the cases
{
	by_left="$mostly_merged && reduced == (rank == 0 ? fragments : 0)"
	by_right='merged == 0 && resent == 0 && endpoints_up == 2 &&
		(rank < 2 ? reduced == 0 : rank == 2 ? reduced * 10 > fragments * 7 : reduced * 10 > fragments * 2)'
	by_config='reduced * 3 < fragments && merged * 3 > fragments'
}

# A new plan brings a new order of additions. Whole numbers have the same sum in
# any order, so a stream of them must keep its bits through a change of plans.
stream_whole_numbers() {
	local r

	for ((r = 0; r < INA_WORLD_SIZE; r++)); do
		perl -e 'srand(shift); print pack("f<*", map { int(rand(8192)) - 4096 } 1..100000)' \
			$((r + 1)) >"$TMP/whole$r.f32"
	done
	stream+=("$TMP/whole%d.f32")
}

# A stream of sums that never pauses, so that every change meets a transfer.
change_plans() {
	# Without a plan, the top switch answers floats itself, but no integers.
	[[ ${INA_FLOATS-} != fixed ]] || by_config+=' && reduced * 5 > fragments'
	stream_whole_numbers
	start_stream
	await "$by_config"
	route apply --plan "$TMP/left.json"
	mark
	await_through "$by_left" spine0 endpoint0
	route apply --plan "$TMP/right.json"
	mark
	await_through "$by_right" spine1 endpoint0
	mark
	route withdraw
	# The new shares take effect a window later, which the other counters may not show.
	await 'share_changes == 1'
	mark
	await "$by_config"
	end_stream
	expect_ranks 'wrong == 0 && share_changes == 3'
}
