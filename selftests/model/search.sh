#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# make check-model: whole searches of the model, and of it with a rule taken out.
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
	OPTIMIZE=-O1 proves W=1 FRAGMENTS=1 COLUMNS=1 FAULTS=4
}

an_entry_is_taken_over() {
	OPTIMIZE=-O1 proves W=1 FRAGMENTS=3 COLUMNS=2 FAULTS=2
}

two_fragments_contend_for_the_slot() {
	OPTIMIZE=-O1 proves W=2 FRAGMENTS=2 COLUMNS=2 FAULTS=2
}

a_window_of_two_slides_past_its_entries() {
	OPTIMIZE=-O1 proves W=2 FRAGMENTS=5 COLUMNS=2 FAULTS=1
}

the_slot_merges_three_ranks() {
	OPTIMIZE=-O1 proves W=1 FRAGMENTS=1 COLUMNS=1 FAULTS=2 DEDICATED=1
}

a_dedicated_reducer_takes_over_an_entry() {
	OPTIMIZE=-O1 proves W=1 FRAGMENTS=3 COLUMNS=1 FAULTS=1 DEDICATED=1
}

an_overlap_at_the_slot_counts_twice() {
	finds "$counted_twice" W=1 FRAGMENTS=1 COLUMNS=1 FAULTS=1 BREAK_DISJOINT_SLOT
}

half_the_entries_lose_a_result() {
	finds 'assertion violated .*state!=2' W=1 FRAGMENTS=3 COLUMNS=1 FAULTS=1 BREAK_RETENTION
}

repairs_that_never_go_direct_never_end() {
	finds 'acceptance cycle' W=1 FRAGMENTS=1 COLUMNS=1 FAULTS=1 BREAK_GOING_DIRECT
}

ktap_run one_fragment_and_any_four_faults an_entry_is_taken_over \
	two_fragments_contend_for_the_slot a_window_of_two_slides_past_its_entries \
	the_slot_merges_three_ranks a_dedicated_reducer_takes_over_an_entry \
	an_overlap_at_the_reducer_counts_twice an_overlap_at_the_slot_counts_twice \
	half_the_entries_lose_a_result repairs_that_never_go_direct_never_end
