#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# run.sh TARGET...: fuzzes each in turn, and prints a table. See docs/reference/testing.md.
set -u

here=$(dirname "$0")
work=${INA_BUILD:-build}/fuzz
failed=0

seconds_of() {
	case $1 in
	frame | host | state | switch | daemon | remote | rendezvous) echo 600 ;;
	*) echo 120 ;;
	esac
}

# run TARGET: its corpus is kept, so the next run goes on from there.
run() {
	local log=$work/$1.log result=ok TIMEFORMAT='cpu: %U %S'

	mkdir -p "$work/corpus/$1" "$work/faults"
	{
		# fuzz.c finds hangs, by CPU time.
		time FUZZ_SECONDS=${FUZZ_SECONDS:-$(seconds_of "$1")} "$work/$1" \
			-timeout=0 -max_len=4096 -malloc_limit_mb=64 -rss_limit_mb=2560 \
			-entropic_scale_per_exec_time=1 -print_final_stats=1 -close_fd_mask=1 \
			-artifact_prefix="$work/faults/$1-" "$work/corpus/$1" "$here/seeds/$1"
	} >"$log" 2>&1 || result="FAILED, see $log" failed=1
	awk -v name="$1" -v result="$result" '
		/ cov: / { sub(/.* cov: /, ""); edges = $1 }
		/^stat::number_of_executed_units/ { inputs = $2 }
		/^cpu: / { seconds = $2 + $3 }
		END { printf "%-12s %11d %10d %6d  %s\n", name, seconds, inputs, edges, result }' "$log"
}

printf '%-12s %11s %10s %6s  %s\n' target 'CPU seconds' inputs edges result
for target; do
	run "$target"
done
exit $failed
