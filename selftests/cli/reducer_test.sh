#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# Jobs with dedicated reducers.
# shellcheck disable=SC2317,SC2016 # ktap_run calls them; the ranks' shells expand

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"
PATH=$INA_BUILD/bin:$PATH
export INA_LOG=info INA_TIMEOUT=30

both_reduced() {
	expect_match 'reducer 0 reduced [1-9]' "$TMP/stderr"
	expect_match 'reducer 1 reduced [1-9]' "$TMP/stderr"
}

under_a_launcher_with_a_switch() {
	need_root
	need_command inad jq
	expect_status 0 timeout 90 ina lab run --ranks 5 --engine user -- \
		ina reducer --last 2 -- ina bench -b 1M -e 1M -n 2 -w 1 --json
	both_reduced
	jq -e '.ranks == 3 and .results[0].wrong == 0 and
		.counters.reduced == 0 and .counters.merged > 0' "$TMP/stdout"
}

started_by_hand() {
	need_root
	expect_status 0 timeout 90 ina lab run --ranks 4 --engine user \
		--switch none --fast-path off -- sh -c '
		export INA_WORLD_SIZE=2 INA_REDUCERS=2
		[ "$INA_RANK" -lt 2 ] && exec ina bench -b 64K -e 64K -n 2 -w 1
		exec env -u INA_RANK ina reducer --index $((INA_RANK - 2))'
	both_reduced
}

# refused WORDS ARGUMENT...
refused() {
	expect_status 2 ina reducer "${@:2}"
	expect_match "$1" "$TMP/stderr"
}

wrong_usage() {
	export INA_RANK=0 INA_WORLD_SIZE=3 INA_ROOT=127.0.0.1
	refused 'either --index or --last'
	refused 'needs a command' --last 1
	refused 'fewer than 2' --last 2 true
	refused 'needs INA_WORLD_SIZE and INA_REDUCERS' --index 0
	INA_REDUCERS=2 refused 'less than INA_REDUCERS' --index 2
	INA_REDUCERS=254 refused 'INA_REDUCERS' --index 0
}

ktap_run under_a_launcher_with_a_switch started_by_hand wrong_usage
