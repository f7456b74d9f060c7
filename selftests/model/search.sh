#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# make check-model: whole searches of the models, and of each with a rule taken out.
# shellcheck disable=SC2317 # ktap_run calls the cases by name

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=selftests/model/spin.sh
. "$INA_SOURCE/selftests/model/spin.sh"

command -v spin >/dev/null || {
	echo "search.sh: spin is missing; make deps installs it" >&2
	exit 1
}

one_fragment_and_any_four_faults() {
	OPTIMIZE=-O1 proves integers W=1 FRAGMENTS=1 COLUMNS=1 FAULTS=4
}

an_entry_is_taken_over() {
	OPTIMIZE=-O1 proves integers W=1 FRAGMENTS=3 COLUMNS=2 FAULTS=2
}

two_fragments_contend_for_the_slot() {
	OPTIMIZE=-O1 proves integers W=2 FRAGMENTS=2 COLUMNS=2 FAULTS=2
}

a_window_of_two_slides_past_its_entries() {
	OPTIMIZE=-O1 proves integers W=2 FRAGMENTS=5 COLUMNS=2 FAULTS=1
}

the_slot_merges_three_ranks() {
	OPTIMIZE=-O1 proves integers W=1 FRAGMENTS=1 COLUMNS=1 FAULTS=2 DEDICATED=1
}

a_dedicated_reducer_takes_over_an_entry() {
	OPTIMIZE=-O1 proves integers W=1 FRAGMENTS=3 COLUMNS=1 FAULTS=1 DEDICATED=1
}

an_overlap_at_the_slot_counts_twice() {
	finds "$counted_twice" integers W=1 FRAGMENTS=1 COLUMNS=1 FAULTS=1 BREAK_DISJOINT_SLOT
}

half_the_entries_lose_a_result() {
	finds 'assertion violated .*state!=2' integers W=1 FRAGMENTS=3 COLUMNS=1 FAULTS=1 BREAK_RETENTION
}

repairs_that_never_go_direct_never_end() {
	finds 'acceptance cycle' integers W=1 FRAGMENTS=1 COLUMNS=1 FAULTS=1 BREAK_GOING_DIRECT
}

floats_and_any_three_faults() {
	OPTIMIZE=-O1 proves floats W=1 FRAGMENTS=1 COLUMNS=1 FAULTS=3
}

floats_contend_for_the_slot() {
	OPTIMIZE=-O1 proves floats W=2 FRAGMENTS=2 COLUMNS=2 FAULTS=1
}

floats_are_kept_in_place_and_then_copied() {
	OPTIMIZE=-O1 proves floats W=1 FRAGMENTS=3 COLUMNS=2 FAULTS=2
}

short_messages_of_floats_take_over_entries() {
	OPTIMIZE=-O1 proves floats W=1 FRAGMENTS=4 MESSAGE=1 COLUMNS=3 FAULTS=1
}

a_tree_adds_a_group_whose_rank_does_not_reduce() {
	OPTIMIZE=-O1 proves floats W=1 FRAGMENTS=1 COLUMNS=1 FAULTS=2 TREE=1
}

a_tree_adds_floats_for_each_reducer() {
	OPTIMIZE=-O1 proves floats W=1 FRAGMENTS=3 COLUMNS=3 FAULTS=1 TREE=1
}

forgetting_a_fragment_early_loses_a_result() {
	finds "$nobody_keeps" floats W=1 FRAGMENTS=2 COLUMNS=1 FAULTS=1 BREAK_RETENTION
}

a_member_beside_its_groups_sum_counts_twice() {
	finds "$other_bits" floats W=1 FRAGMENTS=2 COLUMNS=2 FAULTS=1 TREE=1 \
		BREAK_SUM_STANDS_FOR_MEMBERS
}

a_reducer_that_asks_no_rank_never_ends() {
	finds 'acceptance cycle' floats W=1 FRAGMENTS=1 COLUMNS=1 FAULTS=1 BREAK_ASKING_RANKS
}

a_late_reducer_that_sends_its_own_has_nobody_to_ask() {
	finds 'assertion violated awaited' floats W=1 FRAGMENTS=1 COLUMNS=1 FAULTS=1 \
		BREAK_LATE_REDUCER
}

three_members_and_any_five_faults() {
	OPTIMIZE=-O1 proves members RANKS=3 KILLS=2 MISTAKES=2 DELAYS=1
}

four_members_and_three_deaths() {
	OPTIMIZE=-O1 proves members RANKS=4 KILLS=3
}

four_members_a_death_and_a_partition() {
	OPTIMIZE=-O1 proves members RANKS=4 KILLS=1 MISTAKES=1
}

members_that_drop_their_job_early_cannot_follow_a_decision() {
	finds 'assertion violated .*built' members RANKS=3 KILLS=1 BREAK_KEEPING
}

ktap_run one_fragment_and_any_four_faults an_entry_is_taken_over \
	two_fragments_contend_for_the_slot a_window_of_two_slides_past_its_entries \
	the_slot_merges_three_ranks a_dedicated_reducer_takes_over_an_entry \
	an_overlap_at_the_reducer_counts_twice an_overlap_at_the_slot_counts_twice \
	half_the_entries_lose_a_result repairs_that_never_go_direct_never_end \
	floats_and_any_three_faults floats_contend_for_the_slot \
	floats_are_kept_in_place_and_then_copied short_messages_of_floats_take_over_entries \
	a_tree_adds_a_group_whose_rank_does_not_reduce a_tree_adds_floats_for_each_reducer \
	without_keeping_a_dead_switch_takes_a_result_along a_half_sum_gives_other_bits \
	forgetting_a_fragment_early_loses_a_result a_member_beside_its_groups_sum_counts_twice \
	a_reducer_that_asks_no_rank_never_ends a_late_reducer_that_sends_its_own_has_nobody_to_ask \
	three_members_and_any_five_faults four_members_and_three_deaths \
	four_members_a_death_and_a_partition without_a_quorum_a_partition_makes_two_jobs \
	members_that_drop_their_job_early_cannot_follow_a_decision
