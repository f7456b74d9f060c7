#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# A small instance of the model. search.sh has the large ones.
# shellcheck disable=SC2317 # ktap_run calls the cases by name

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=selftests/model/spin.sh
. "$INA_SOURCE/selftests/model/spin.sh"

three_fragments_and_any_one_fault() {
	proves W=1 FRAGMENTS=3 COLUMNS=2 FAULTS=1
}

every_mutant_still_applies() {
	"$INA_SOURCE/selftests/model/mutate.sh" --dry-run
}

ktap_run three_fragments_and_any_one_fault an_overlap_at_the_reducer_counts_twice \
	every_mutant_still_applies
