#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# run.sh and lib.sh, on a small tree of tests that misbehave on purpose.
# shellcheck disable=SC2016,SC2317

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"
unset INA_GUEST

# script PATH BODY
script() {
	mkdir -p "$(dirname "$TMP/$1")"
	printf '#!/bin/bash\n%s\n' "$2" >"$TMP/$1"
	chmod +x "$TMP/$1"
}

# expect_totals STATUS "PASSED FAILED SKIPPED" ARGUMENT...
expect_totals() {
	local passed failed skipped

	read -r passed failed skipped <<<"$2"
	cp "$INA_SOURCE"/selftests/{run,lib}.sh "$TMP/selftests"
	expect_status "$1" env -u INA_CASE INA_BUILD="$TMP/build" "$TMP/selftests/run.sh" "${@:3}"
	tail -n 1 "$TMP/stdout" >"$TMP/last"
	expect_match "^$passed passed, $failed failed, $skipped skipped\$" "$TMP/last"
}

# judge BODY STATUS TOTALS
judge() {
	script selftests/a/x_test.sh "$1"
	expect_totals "$2" "$3" a
}

# judge_case BODY STATUS TOTALS: the same for one case under lib.sh.
judge_case() {
	judge ". selftests/lib.sh; one() { $1; }; ktap_run one" "$2" "$3"
}

counts_cases() {
	judge 'printf "1..3\nok 1\n  not ok 1 nested\nok 2 # SKIP why\nok 3"' 0 "2 0 1"
	judge 'printf "1..2\nok 1\nnot ok 2\n"' 1 "1 1 0"
	judge 'echo "1..0 # SKIP why"; exit 4' 0 "0 0 1"
}

broken_reports_fail() {
	judge 'printf "1..2\nok 1\n"' 1 "1 1 0"
	expect_match 'planned 2 cases and reported 1' "$TMP/stdout"
	judge 'echo ok 1' 1 "1 1 0"
	judge 'echo 1..0' 1 "0 1 0"
	judge 'printf "1..1\nok 1\n"; exit 4' 1 "1 1 0"
	judge 'printf "1..1\nok 1\n"; kill -KILL $$' 1 "1 1 0"
	expect_match 'killed by signal 9' "$TMP/stdout"
}

unbuilt_test_fails() {
	script selftests/a/x_test.c ''
	expect_totals 1 "0 1 0" a
	script build/selftests/a/x_test 'printf "1..1\nok 1\n"'
	expect_totals 0 "1 0 0" a
}

slow_test_is_ended() {
	script selftests/a/x_test.sh 'echo 1..1; sleep 60; echo ok 1'
	echo timeout=1 >"$TMP/selftests/a/settings"
	expect_totals 1 "0 1 0" a
	expect_match 'timed out after 1 s' "$TMP/stdout"
}

leftovers_are_ended() {
	judge 'exec 9>lock; flock 9; sleep 60 & printf "1..1\nok 1\n"' 0 "1 0 0"
	flock -w 10 "$TMP/lock" true
}

finds_suites() {
	script selftests/a/x_test.sh 'printf "1..1\nok 1\n"'
	script selftests/b/y_test.sh 'printf "1..1\nok 1\n"'
	script scripts/lint.sh 'printf "1..1\nnot ok 1\n"'
	expect_totals 1 "2 1 0"
	expect_status 2 "$TMP/selftests/run.sh" c
	expect_match 'no tests in selftests/c' "$TMP/stderr"
}

computing_runs_beside_the_rest() {
	script selftests/core/x_test.sh 'touch begun; echo 1..1; until [[ -e seen ]]; do sleep 0.1; done; echo ok 1'
	script selftests/lab/y_test.sh 'echo 1..1; until [[ -e begun ]]; do sleep 0.1; done; touch seen; echo ok 1'
	echo timeout=60 | tee "$TMP"/selftests/{core,lab}/settings
	expect_totals 0 "2 0 0" core lab
}

guests_are_counted() {
	script selftests/kmod/x_test.sh 'echo 1..1; [[ -n $INA_GUEST ]] && echo ok 1'
	script selftests/bpf/y_test.sh 'printf "1..1\nok 1\n"'
	script scripts/guest.sh 'echo $2 >>boots; INA_GUEST=$2 "${@:8}"'
	expect_totals 0 "5 0 0" kmod bpf
	[[ $(sort "$TMP/boots" | xargs) == "6.1 6.12" ]]

	script scripts/guest.sh 'INA_GUEST=$2 "${@:8}"; exit 1'
	expect_totals 1 "1 1 0" --kernel 6.1 kmod
	script scripts/guest.sh 'exit 0'
	expect_totals 1 "0 2 0" kmod
}

failures_are_repeated_at_the_end() {
	script selftests/kmod/x_test.sh '. selftests/lib.sh
		bad() { seq 100; false; }; good() { :; }; ktap_run good bad'
	script selftests/kmod/y_test.sh 'echo 1..50; seq -f "ok %g" 50'
	script selftests/a/z_test.sh 'echo 1..1; echo last words; exit 3'
	script scripts/guest.sh 'INA_GUEST=$2 "${@:8}"'
	expect_totals 1 "51 2 0" --kernel 6.1 a kmod
	tail -n 32 "$TMP/stdout" >"$TMP/end"
	expect_match '^# \| last words' "$TMP/end"
	expect_match '^# \| # 100$' "$TMP/end"
	expect_match '^# failed: a/z_test.sh: exit status 3' "$TMP/end"
	expect_match '^# failed: guest-6.1: kmod/x_test.sh: bad' "$TMP/end"

	script scripts/guest.sh 'echo WARNING: in the kernel >&2; exit 1'
	expect_totals 1 "0 1 0" --kernel 6.1 kmod
	expect_match '^# \| WARNING: in the kernel' "$TMP/stdout"
}

guests_share_out_shell_cases() {
	script selftests/kmod/x_test.sh '. selftests/lib.sh
		a() { echo a >>ran; }; b() { echo b >>ran; }; c() { echo c >>ran; }; ktap_run a b c'
	script scripts/guest.sh 'INA_GUEST=$2 "${@:8}"'
	expect_totals 0 "3 0 3" kmod
	[[ $(sort "$TMP/ran" | xargs) == "a b c" ]]
	expect_totals 0 "3 0 0" --kernel 6.1 kmod
}

cases_stop_at_the_first_error() {
	judge_case 'echo context; false; true' 1 "0 1 0"
	expect_match '# context' "$TMP/stdout"
	judge_case 'fail lost | cat' 1 "0 1 0"
	judge_case 'return 4' 1 "0 1 0"
	judge_case 'need_command no-such-command; false' 0 "0 0 1"
}

expectations_can_fail() {
	judge_case 'expect_status 1 false; expect_match ^#! "$0"; wait_until 1 true' 0 "1 0 0"
	judge_case 'expect_status 0 false' 1 "0 1 0"
	judge_case 'expect_match ^absent "$0"' 1 "0 1 0"
	judge_case 'wait_until 0 false' 1 "0 1 0"
}

ktap_run counts_cases broken_reports_fail unbuilt_test_fails slow_test_is_ended \
	leftovers_are_ended finds_suites computing_runs_beside_the_rest guests_are_counted \
	failures_are_repeated_at_the_end guests_share_out_shell_cases \
	cases_stop_at_the_first_error expectations_can_fail
