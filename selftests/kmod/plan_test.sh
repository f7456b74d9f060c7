#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# A plan reaches the module by netlink. XDP would only make the guest slower.
# shellcheck disable=SC2317 # lab_run calls the cases by name

# shellcheck source=selftests/lab/plans.sh
. "$(dirname "$0")/../lab/plans.sh"

the_module_follows_a_plan() {
	fabric_lab --switch user --fast-path off --plan "$TMP/right.json"
	engines=(module user)
	run_job --count 30000
	expect_ranks 'wrong == 0 && endpoints == 2 && module != rank % 2'
	(($(switch_counter spine1 results) > 0 && $(switch_counter endpoint0 results) > 0)) ||
		fail "host2's results do not go by both its last stops"
}

lab_run the_module_follows_a_plan
