#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# Small instances of the models. search.sh has the large ones.
# shellcheck disable=SC2317 # ktap_run calls the cases by name

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=selftests/model/spin.sh
. "$INA_SOURCE/selftests/model/spin.sh"

three_fragments_and_any_one_fault() {
	proves integers W=1 FRAGMENTS=3 COLUMNS=2 FAULTS=1
}

floats_and_any_one_fault() {
	proves floats W=1 FRAGMENTS=3 COLUMNS=2 FAULTS=1
}

three_ranks_agree_through_a_death_and_a_partition() {
	proves members RANKS=3 KILLS=1 MISTAKES=1
}

every_mutant_still_applies() {
	"$INA_SOURCE/selftests/model/mutate.sh" --dry-run
}

ktap_run three_fragments_and_any_one_fault an_overlap_at_the_reducer_counts_twice \
	floats_and_any_one_fault without_keeping_a_dead_switch_takes_a_result_along \
	a_half_sum_gives_other_bits three_ranks_agree_through_a_death_and_a_partition \
	without_a_quorum_a_partition_makes_two_jobs every_mutant_still_applies
