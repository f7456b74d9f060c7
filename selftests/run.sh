#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# Runs the tests that are built, and reports them as nested KTAP.
set -uo pipefail
shopt -s nullglob

top=$(realpath "$(dirname "$0")/..")
INA_BUILD=$(realpath -m "${INA_BUILD:-$top/build}")
export INA_BUILD

kernels=(6.1 6.12)
# Suites run on this machine, unless listed here.
declare -A places=([kmod]=guest [bpf]="host guest")
# These only compute. Among others, they run in the time that those leave idle.
declare -A patient=([core]=y [model]=y [plan]=y [lint]=y)
default_limit=300
boot_limit=300
recalled_lines=25

usage() {
	cat <<-EOF
	usage: run.sh [--kernel 6.1|6.12|newest|debug|none] [SUITE...]

	Runs the named suites, or all. A suite is a folder of selftests/, or lint.
	--kernel picks one guest, or none, instead of both. Both share out the cases
	of shell tests, and one alone runs them all. The build is taken
	from \$INA_BUILD ($INA_BUILD).
	EOF
}

die() {
	echo "run.sh: $*" >&2
	exit 2
}

# tests_of SUITE prints SUITE/NAME for each.
tests_of() {
	local file

	[[ $1 != lint ]] || echo lint
	for file in "$top/selftests/$1"/*_test.{c,sh}; do
		file=${file##*/}
		echo "$1/${file%.c}"
	done
}

program_of() {
	case $1 in
	lint) echo "$top/scripts/lint.sh" ;;
	*.sh) echo "$top/selftests/$1" ;;
	*) echo "$INA_BUILD/selftests/$1" ;;
	esac
}

limit_of() {
	local settings=$top/selftests/${1%/*}/settings limit=

	[[ $1 != lint ]] || limit=900
	[[ ! -e $settings ]] || limit=$(sed -n 's/^timeout=\([0-9]*\).*/\1/p' "$settings")
	echo $((${limit:-$default_limit} * slowness))
}

# Prints the cases passed, failed and skipped, then what is wrong with the
# report as a whole. Only a program's top level counts.
read_tap() {
	awk '
	/^1\.\.[0-9]+/ { planned = substr($1, 4) + 0; plans++; skip_all = /# *(SKIP|skip)/ }
	/^ok( |$)/ { if (/# *(SKIP|skip)/) skipped++; else passed++ }
	/^not ok( |$)/ { failed++ }
	END {
		ran = passed + failed + skipped
		if (!plans)
			fault = "printed no plan"
		else if (ran != planned)
			fault = "planned " planned " cases and reported " ran
		else if (!ran && skip_all)
			skipped = 1
		else if (!ran)
			fault = "has no cases"
		print passed + 0, failed + 0, skipped + 0, fault
	}' "$1"
}

# recall NAME: keeps the end of standard input for the end of the report, which
# is all that some readers get.
recall() {
	{
		echo "==> $1"
		tail -n $recalled_lines | cut -c -300
	} | awk '{ print "# | " $0 }' >>"$logs/recalled"
	echo "# failed: $1" >>"$logs/names"
}

# recall_cases NAME LOG: each failed case, with what it printed.
recall_cases() {
	local first last case

	while read -r first last case; do
		sed -n "$first,${last}p" "$2" | recall "$1: $case"
	done < <(awk '/^not ok( |$)/ { print before + 1, NR, (NF > 3 ? $4 : $3) }
		      /^(not )?ok( |$)/ { before = NR }' "$2")
}

# report NAME SECONDS PASSED FAILED SKIPPED FAULT. A fault is one more failure.
report() {
	local name=$1 seconds=$2 good=$3 bad=$4 left=$5 fault=$6

	[[ -z $fault ]] || ((++bad))
	((++number, passed += good, failed += bad, skipped += left))
	echo "# $name took $seconds s"
	if ((bad)); then
		echo "not ok $number $name${fault:+ # $fault}"
	elif ((good)); then
		echo "ok $number $name"
	else
		echo "ok $number $name # SKIP every case was skipped"
	fi
}

# Jobs in the background end what they have started.
end_children() {
	jobs -p | xargs -r kill 2>/dev/null
	wait
}

# run_test NAME LIMIT [PREFIX...] leaves its output and outcome in $logs.
run_test() {
	local log=$logs/${1//\//-} limit=$2 started=$SECONDS program child

	program=$(program_of "$1")
	[[ -x $program ]] || return
	# timeout leads a process group, which takes in what the test leaves behind.
	timeout -k 10 "$limit" "${@:3}" "$program" >"$log" 2>&1 </dev/null &
	child=$!
	wait $child 2>/dev/null
	echo "$? $((SECONDS - started)) $limit" >"$log.outcome"
	kill -KILL -- -$child 2>/dev/null
}

run_patient_tests() {
	local name

	trap 'end_children; exit' TERM
	for name in "${patient_tests[@]}"; do
		run_test "$name" $(($(limit_of "$name") * 2)) nice -n 19
	done
}

judge_test() {
	local name=$1 log=$logs/${1//\//-} status seconds limit good bad left fault

	if [[ ! -e $log.outcome ]]; then
		fault="$(program_of "$name") is not built or not executable"
		recall "$name: $fault" </dev/null
		report "$name" 0 0 0 0 "$fault"
		return
	fi
	read -r status seconds limit <"$log.outcome"
	awk '{ print "  " $0 }' "$log"
	read -r good bad left fault < <(read_tap "$log")
	if ((status && seconds >= limit)); then
		fault="timed out after $limit s"
	elif ((status > 128)); then
		fault="killed by signal $((status - 128))"
	elif ((status && !bad && !(status == 4 && left && !good))); then
		fault="exit status $status"
	fi
	recall_cases "$name" "$log"
	[[ -z $fault ]] || recall "$name: $fault" <"$log"
	report "$name" "$seconds" "$good" "$bad" "$left" "$fault"
}

# One boot runs every guest suite, through this same script.
run_guest() {
	local log=$logs/guest-$1 limit=$boot_limit started=$SECONDS name cpus=()

	trap 'end_children; exit' TERM
	for name in "${guest_tests[@]}"; do
		((limit += $(limit_of "$name")))
	done
	[[ $1 != debug ]] || (($(nproc) < 4)) || cpus=(--cpus 4)
	"$top/scripts/guest.sh" --kernel "$1" "${cpus[@]}" --nodes 2 --timeout $limit -- \
		"$top/selftests/run.sh" "${guest_suites[@]}" >"$log" 2>"$log.err" &
	wait $!
	echo "$? $((SECONDS - started))" >"$log.outcome"
}

judge_guest() {
	local log=$logs/guest-$1 status seconds good bad left fault=

	read -r status seconds <"$log.outcome"
	sed -E 's/^[0-9]+ passed, /# &/; s/^/  /' "$log" | awk 1
	awk '{ print "# " $0 }' "$log.err"
	if [[ $(tail -n 1 "$log") =~ ^([0-9]+)\ passed,\ ([0-9]+)\ failed,\ ([0-9]+)\ skipped$ ]]; then
		read -r good bad left <<<"${BASH_REMATCH[*]:1}"
		((!status || bad)) || fault="the guest failed"
	else
		good=0 bad=0 left=0 fault="the guest did not finish"
	fi
	sed -n "s/^# | ==> /&guest-$1: /; /^# | /p" "$log" >>"$logs/recalled"
	sed -n "s/^# failed: /&guest-$1: /p" "$log" >>"$logs/names"
	[[ -z $fault ]] || { tail -n 3 "$log"; tail -n 22 "$log.err"; } | recall "guest-$1: $fault"
	report "guest-$1" "$seconds" "$good" "$bad" "$left" "$fault"
}

add_suite() {
	local found where=${places[$1]:-host}

	mapfile -t found < <(tests_of "$1")
	((${#found[@]})) || return 1
	[[ -z ${INA_GUEST-} ]] || where=host
	if [[ -n ${patient[$1]-} ]]; then
		patient_tests+=("${found[@]}")
	elif [[ $where == *host* ]]; then
		tests+=("${found[@]}")
	fi
	[[ $where != *guest* ]] || guest_suites+=("$1") guest_tests+=("${found[@]}")
}

clean_up() {
	end_children
	rm -rf "$logs"
}

case ${1-}:${2-} in
-h:* | --help:*) usage; exit 0 ;;
--kernel:6.1 | --kernel:6.12 | --kernel:newest | --kernel:debug) kernels=("$2"); shift 2 ;;
--kernel:none) kernels=(); shift 2 ;;
-*) usage >&2; exit 2 ;;
esac

slowness=1
[[ ${INA_GUEST:-${kernels[*]}} != debug ]] || slowness=6

tests=() patient_tests=() guest_suites=() guest_tests=()
for suite; do
	add_suite "${suite%/}" || die "there are no tests in selftests/$suite"
done
if (($# == 0)); then
	for suite in "$top"/selftests/*/ lint; do
		add_suite "$(basename "$suite")"
	done
fi
((${#tests[@]})) || tests=("${patient_tests[@]}") patient_tests=()
((${#guest_tests[@]})) || kernels=()
((${#tests[@]} + ${#kernels[@]})) || die "those suites run only in a guest"

number=0 passed=0 failed=0 skipped=0
logs=$(mktemp -d) || exit 1
trap clean_up EXIT
trap 'exit 130' INT
trap 'exit 143' TERM
cd "$top" || exit 1

echo "KTAP version 1"
echo "1..$((${#tests[@]} + ${#patient_tests[@]} + ${#kernels[@]}))"
run_patient_tests &
for name in "${tests[@]}"; do
	[[ -z ${INA_TURN-} ]] || ((++INA_TURN))
	run_test "$name" "$(limit_of "$name")"
	judge_test "$name"
done
wait
for name in "${patient_tests[@]}"; do
	judge_test "$name"
done
# Emulated, the shell tests take minutes, so two guests take their cases in turn.
for turn in "${!kernels[@]}"; do
	((${#kernels[@]} == 1)) || export INA_TURN=$turn
	run_guest "${kernels[turn]}" &
	(($(nproc) > 1)) || wait
done
wait
for kernel in "${kernels[@]}"; do
	judge_guest "$kernel"
done
((!failed)) || cat "$logs/recalled" "$logs/names"
echo "$passed passed, $failed failed, $skipped skipped"
((!failed))
