# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=bash
#
# Sourced by every shell test. $INA_SOURCE is the checkout, $INA_BUILD the
# build, and $TMP an empty folder that lives as long as one case.

INA_SOURCE=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export INA_BUILD=${INA_BUILD:-$INA_SOURCE/build}
export PATH=$PATH:/usr/sbin:/sbin

# skip REASON: ends the case as skipped.
skip() {
	echo "$*" >"$ktap_dir/skip"
	exit 4
}

# fail MESSAGE: ends the case as failed. The mark makes it count even where
# the exit ends only a pipeline or a command substitution.
fail() {
	echo "$*" >&2
	: >"$ktap_dir/fail"
	exit 1
}

need_root() {
	[[ $EUID == 0 ]] || skip "needs root"
}

need_command() {
	local name

	for name; do
		command -v "$name" >/dev/null || skip "needs $name"
	done
}

# expect_status N COMMAND...: leaves the output in $TMP/stdout and $TMP/stderr.
expect_status() {
	local ktap_want=$1 ktap_got=0

	shift
	"$@" >"$TMP/stdout" 2>"$TMP/stderr" || ktap_got=$?
	[[ $ktap_got != "$ktap_want" ]] || return 0
	tail -n 40 "$TMP/stdout" "$TMP/stderr" >&2
	fail "exit status $ktap_got, not $ktap_want: $*"
}

# expect_match EXTENDED-REGEX FILE
expect_match() {
	grep -Eq -e "$1" -- "$2" && return
	tail -n 40 -- "$2" >&2
	fail "no line of $2 matches: $1"
}

# holds JQ-EXPRESSION, of the one JSON document that expect_status last saw.
holds() {
	need_command jq
	jq -es "length == 1 and (.[0] | $1)" "$TMP/stdout" >/dev/null ||
		fail "not true: $1 of $(head -c 4000 "$TMP/stdout")"
}

# wait_until SECONDS COMMAND...: fails the case if COMMAND never succeeds.
wait_until() {
	local ktap_limit=$1 ktap_end=$((SECONDS + $1))

	shift
	until "$@"; do
		((SECONDS <= ktap_end)) || fail "not true after $ktap_limit s: $*"
		sleep 0.05
	done
}

# guide_block NAME: prints the shell block of a guide that follows the comment
# <!-- NAME: TEST -->. selftests/docs/check.py holds TEST to making this call.
guide_block() {
	awk -v marker="<!-- $1: " '
	/^```/ { inside = !inside && marked; marked = 0; next }
	!inside { marked = index($0, marker) == 1 }
	inside' "$INA_SOURCE"/{README.md,docs/guides/*.md} | grep . ||
		fail "no guide has commands that are marked $1"
}

# ktap_case NUMBER FUNCTION. Never call this in a condition or before || or
# &&: bash would then ignore the case's set -e.
ktap_case() {
	local ktap_dir ktap_status

	ktap_dir=$(mktemp -d) || exit 1
	TMP=$ktap_dir/tmp
	mkdir "$TMP"
	# Cases drop privileges and still use their folder.
	chmod 755 "$ktap_dir" "$TMP"
	(
		set -eE
		trap 'ktap_status=$?; [[ $- != *e* ]] ||
		      echo "${BASH_SOURCE[0]##*/}:$LINENO: status $ktap_status: $BASH_COMMAND" >&2' ERR
		"$2"
	) >"$ktap_dir/log" 2>&1 </dev/null
	ktap_status=$?

	[[ ! -e $ktap_dir/fail ]] || ktap_status=1
	if [[ $ktap_status == 4 && -e $ktap_dir/skip ]]; then
		echo "ok $1 $2 # SKIP $(head -n 1 "$ktap_dir/skip")"
	elif [[ $ktap_status == 0 ]]; then
		echo "ok $1 $2"
	else
		awk '{ print "# " $0 }' "$ktap_dir/log"
		echo "not ok $1 $2"
		ktap_failed=1
	fi
	rm -rf --one-file-system "$ktap_dir"
}

# ktap_run FUNCTION...: runs each as one case, then exits. INA_CASE, an
# extended regular expression, picks some of them.
ktap_run() {
	local ktap_failed=0 ktap_number=0 ktap_name ktap_names=()

	set +e
	for ktap_name; do
		[[ $ktap_name =~ ${INA_CASE:-.} ]] && ktap_names+=("$ktap_name")
	done
	echo "KTAP version 1"
	echo "1..${#ktap_names[@]}"
	for ktap_name in "${ktap_names[@]}"; do
		if ((++ktap_number % 2 == ${INA_TURN:-ktap_number} % 2)); then
			ktap_case $ktap_number "$ktap_name"
		else
			echo "ok $ktap_number $ktap_name # SKIP it is the other guest's turn"
		fi
	done
	exit $ktap_failed
}
