# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=bash
#
# Runs spin on protocol.pml, for cases of selftests/lib.sh.

# search MACRO[=VALUE]...: leaves the verifier's report in $TMP/report.
search() {
	need_command spin gcc
	cd "$TMP" || return
	spin -a "${@/#/-D}" "$INA_SOURCE/selftests/model/protocol.pml"
	gcc -w "${OPTIMIZE:--O0}" -DNOREDUCE -DNOFAIR -DMEMLIM=4096 -o pan pan.c
	./pan -a -n -w22 >report
}

# proves MACRO...: the search must be whole, and find nothing.
proves() {
	search "$@"
	expect_match 'errors: 0$' report
	if grep -E 'not completed|too small|out of memory|-DMEMLIM bound' report; then
		fail "the search was cut short"
	fi
	echo "# $*: $(awk '/states, stored/ { printf "%d", $1 }' report) states" >&3
}

# finds EXTENDED-REGEX MACRO...
finds() {
	search "${@:2}"
	expect_match "^pan:1: $1" report
}

# A sum whose count of some rank is not that of its set.
counted_twice='assertion violated .*words=='

an_overlap_at_the_reducer_counts_twice() {
	finds "$counted_twice" W=1 FRAGMENTS=1 COLUMNS=1 FAULTS=1 BREAK_DISJOINT_REDUCER
}

# The cases' figures go to the test's own output.
exec 3>&1
