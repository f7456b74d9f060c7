# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=bash
#
# Runs spin on one of the models, for cases of selftests/lib.sh.

# search MODEL MACRO[=VALUE]...: leaves the verifier's report in $TMP/report.
search() {
	local macros=("${@:2}")

	need_command spin gcc
	cd "$TMP" || return
	spin -a "${macros[@]/#/-D}" "$INA_SOURCE/selftests/model/$1.pml"
	gcc -w "${OPTIMIZE:--O0}" -DNOREDUCE -DNOFAIR -DMEMLIM=4096 -o pan pan.c
	./pan -a -n -w22 >report
}

# proves MODEL MACRO...: the search must be whole, and find nothing.
proves() {
	search "$@"
	expect_match 'errors: 0$' report
	if grep -E 'not completed|too small|out of memory|-DMEMLIM bound' report; then
		fail "the search was cut short"
	fi
	echo "# $*: $(awk '/states, stored/ { printf "%d", $1 }' report) states" >&3
}

# finds EXTENDED-REGEX MODEL MACRO...
finds() {
	search "${@:2}"
	expect_match "^pan:1: $1" report
}

# A sum whose count of some rank is not that of its set.
counted_twice='assertion violated .*words=='

an_overlap_at_the_reducer_counts_twice() {
	finds "$counted_twice" integers W=1 FRAGMENTS=1 COLUMNS=1 FAULTS=1 BREAK_DISJOINT_REDUCER
}

# A result that is not the agreed sum of floats.
other_bits='assertion violated .*>>16'
# A result that some rank lacks, and that nobody keeps.
nobody_keeps='assertion violated .*keepers'

without_keeping_a_dead_switch_takes_a_result_along() {
	finds "$nobody_keeps" floats W=1 FRAGMENTS=1 COLUMNS=1 FAULTS=1 BREAK_KEEPING
}

a_half_sum_gives_other_bits() {
	finds "$other_bits" floats W=1 FRAGMENTS=1 COLUMNS=1 FAULTS=1 BREAK_WHOLE_GROUPS
}

without_a_quorum_a_partition_makes_two_jobs() {
	finds 'assertion violated .*jobs<=1' members RANKS=3 KILLS=0 MISTAKES=1 BREAK_QUORUM
}

# The cases' figures go to the test's own output.
exec 3>&1
