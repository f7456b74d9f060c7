#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# coverage.sh FOLDER TEST...: runs tests that were built in FOLDER for gcov, and
# fails if they cover too few of the core's lines. FOLDER/missed lists the rest.

set -euo pipefail

least=90
folder=$1
shift

find "$folder" -name '*.gcda' -delete
for test; do
	"$test" >"$test.log" 2>&1 || {
		echo "coverage.sh: $test failed; see $test.log" >&2
		exit 1
	}
done

# A header is compiled many times. A line is covered if any copy of it ran.
find "$folder" -name '*.gcno' -exec gcov --stdout {} + 2>/dev/null |
	awk -F: -v least=$least -v missed="sort -t: -k1,1 -k2n >'$folder/missed'" '
	$3 == "Source" { file = $4; sub(/^\.\//, "", file); next }
	file ~ /^(include\/)?core\// && $1 ~ /^ *([0-9]+\*?|#####)$/ {
		ran[file ":" $2 + 0] += $1 !~ /#/
	}
	END {
		for (line in ran) {
			split(line, part)
			lines[part[1]]++
			covered[part[1]] += ran[line] > 0
			if (!ran[line])
				print line | missed
		}
		for (file in lines) {
			printf "%-40s %4d of %4d\n", file, covered[file], lines[file] | "sort"
			all += lines[file]
			hit += covered[file]
		}
		close("sort")
		share = all ? 100 * hit / all : 0
		printf "%d of %d lines, %.1f%%; at least %d%% must be covered\n", hit, all, share, least
		exit share < least
	}'
