#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# A plan reaches the module by netlink. XDP would only make the guest slower.
# shellcheck disable=SC2317 # lab_run calls the cases by name

# shellcheck source=selftests/lab/plans.sh
. "$(dirname "$0")/../lab/plans.sh"

# Floats are added in groups here, which each owner must get from its inad.
expect_the_engines_bits() {
	local engines=(user) hash

	run_job --count 30000
	result 0 hash
	hash=$result
	engines=(module user)
	run_job --count 30000
	expect_hash "$hash"
}

the_module_follows_a_plan() {
	fabric_lab --switch user --fast-path off --plan "$TMP/right.json"
	expect_the_engines_bits
	expect_ranks 'wrong == 0 && endpoints == 2 && module != rank % 2'
	(($(switch_counter spine1 results) > 0 && $(switch_counter endpoint0 results) > 0)) ||
		fail "host2's results do not go by both its last stops"
	route withdraw
	expect_the_engines_bits
}

lab_run the_module_follows_a_plan
