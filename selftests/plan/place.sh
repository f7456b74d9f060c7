# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=bash
#
# Shared by the tests of ina place.

PATH=$INA_BUILD/bin:$PATH

# hosts JSON-OBJECT...: writes $TMP/cluster.json; hosts are h1... unless named.
hosts() {
	printf '%s\n' "$@" | jq -s '{version: 1, hosts:
		[to_entries[] | {name: "h\(.key + 1)"} + .value]}' >"$TMP/cluster.json"
}

# gives FILTER ARGUMENT...: of ina place on $TMP/cluster.json.
gives() {
	expect_status 0 ina place "${@:2}" --cluster "$TMP/cluster.json" --json
	holds "$1"
}

# refuses STATUS REGEX ARGUMENT...
refuses() {
	expect_status "$1" ina place "${@:3}" --cluster "$TMP/cluster.json"
	expect_match "$2" "$TMP/stderr"
	[[ ! -s $TMP/stdout ]] || fail "a refusal wrote to stdout"
}
