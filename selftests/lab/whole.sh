# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=bash
#
# Plans of ina plan, for examples/hosts/two-sockets.xml.

# shellcheck source=selftests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"
PATH=$INA_BUILD/bin:$PATH

# shellcheck disable=SC2034 # for the cases
topology=$INA_SOURCE/examples/hosts/two-sockets.xml
cluster=(--cluster "$INA_SOURCE/examples/clusters/two-spines.json" --gpus-per-host 4)

need_planners() {
	need_command jq
	ina plan --help &>/dev/null || skip "ina plan was left out of this build"
	ina route "${cluster[@]}" --workers 'w[1-2]' &>/dev/null || skip "ina route has no LP solver"
}

# make_plan OPTION...: as $TMP/plan.json, and for `holds`.
make_plan() {
	expect_status 0 timeout 120 ina plan --offline --output "$TMP/plan.json" --json "$@"
}

# run_plan OPTION...: leaves the ranks' reports for `holds`, each with its part of
# the plan as .plan.
run_plan() {
	expect_status 0 timeout 300 ina lab run --plan "$TMP/plan.json" "$@" \
		"$INA_BUILD/selftests/lib/placed_rank"
	jq -s --slurpfile plan "$TMP/plan.json" \
		'sort_by(.rank) | map(.plan = $plan[0].ranks[.rank])' "$TMP/stdout" >"$TMP/ranks"
	mv "$TMP/ranks" "$TMP/stdout"
}
