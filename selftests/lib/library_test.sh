#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# libina as a program outside the tree sees it.
# shellcheck disable=SC2317 # ktap_run calls them by name

# shellcheck source=selftests/lib.sh
. "$(dirname "$0")/../lib.sh"

the_header_stands_alone_in_c_and_cxx() {
	need_command cc c++
	printf '#include <ina/ina.h>\nint main(void) { return ina_rank(0) >= 0; }\n' >"$TMP/user.c"
	local flags=(-Wall -Wextra -Werror -I"$INA_SOURCE/include" -L"$INA_BUILD/lib" -o "$TMP/user")
	cc -std=c99 -pedantic "${flags[@]}" "$TMP/user.c" -lina
	c++ -x c++ -pedantic "${flags[@]}" "$TMP/user.c" -lina
	c++ -x c++ -I"$INA_SOURCE/include/uapi" -include linux/ina.h "${flags[@]}" "$TMP/user.c" -lina
	LD_LIBRARY_PATH=$INA_BUILD/lib "$TMP/user"
}

only_the_headers_calls_are_exported() {
	need_command nm
	sed -n 's/^[a-z].*[ *]\(ina_[a-z_]*\)(.*/\1/p' "$INA_SOURCE/include/ina/ina.h" | sort >"$TMP/declared"
	nm -D --defined-only "$INA_BUILD/lib/libina.so" |
		sed -n '/ A INA_/d; s/.* //; s/@@INA_[0-9.]*$//; p' | sort >"$TMP/exported"
	expect_match ina_allreduce "$TMP/declared"
	diff "$TMP/declared" "$TMP/exported"
}

it_needs_only_libc() {
	need_command readelf
	readelf -d "$INA_BUILD/lib/libina.so" >"$TMP/dynamic"
	expect_match 'SONAME.*libina\.so\.1' "$TMP/dynamic"
	if grep NEEDED "$TMP/dynamic" | grep -Ev 'libc\.so|libpthread|ld-linux'; then
		fail "libina needs more than libc"
	fi
}

# Leaves rank N's output in $TMP/N.
run_ranks() {
	local size=$1 rank pid pids=() failed=
	shift
	for ((rank = 0; rank < size; rank++)); do
		env -i INA_RANK="$rank" INA_WORLD_SIZE="$size" INA_ROOT=127.0.0.1 INA_JOB=$$ \
			INA_TIMEOUT=20 INA_LOG=info INA_ENGINE=user INA_AGENT="$TMP/none" \
			"$@" >"$TMP/$rank" 2>&1 &
		pids+=($!)
	done
	for pid in "${pids[@]}"; do
		wait "$pid" || failed=y
	done
	cat "$TMP"/[0-9]
	[ -z "$failed" ]
}

the_short_example_sums_and_rank_0_logs() {
	run_ranks 3 "$INA_BUILD/examples/allreduce"
	expect_match '^ina: .*owner user' "$TMP/0"
	expect_match '^ina: .* shared memory; hosts: 1$' "$TMP/0"
	expect_match '^ina: fast path off: .' "$TMP/0"
	expect_match '^ina: no switch endpoint: .' "$TMP/0"
	expect_match '^ina: 0.0% of 0 fragments merged' "$TMP/0"
	[ "$(cat "$TMP/2")" = 'rank 2: the sum of 1 to 3 is 6' ]
}

training_lowers_the_loss() {
	run_ranks 4 env INA_SHM=off "$INA_BUILD/examples/train"
	expect_match '^step +0 +loss 1\.' "$TMP/0"
	expect_match '^step 300 +loss 0\.[01]' "$TMP/0"
	expect_match 'merged in the switch' "$TMP/0"
}

the_overlap_example_averages_in_each_pair() {
	run_ranks 4 "$INA_BUILD/examples/overlap"
	expect_match '^rank 1: layer 3 has 3\.5$' "$TMP/1"
	expect_match '^rank 2: layer 0 has 2\.5$' "$TMP/2"
}

# Without the bound, the check of ina bench would call lossy sums wrong.
ina_bench_checks_each_precision() {
	local floats bits

	for floats in native fixed; do
		for bits in 16 32 64; do
			run_ranks 3 env INA_FLOATS="$floats" "$INA_BUILD/bin/ina" bench --precision "$bits" \
				-b 8K -e 8K -n 2 -w 0 -d all -o all --json >/dev/null
			expect_match "\"precision\": $bits" "$TMP/0"
		done
	done
	expect_status 2 "$INA_BUILD/bin/ina" bench --precision 24
}

sums_in_16_bits_lose_less_than_a_bfloat16_ring() {
	"$INA_BUILD/bench/precision" >"$TMP/table"
	# Columns 3 to 8: float32, its ring, bfloat16, its ring, fixed point in 32 and 16 bits.
	awk 'NR > 1 && !($3 < 1e-6 && $5 > 1e-3 && $5 < $6) { bad = 1 }
		$2 == 8 { rows++; if (!($7 < 1e-7 && $8 > 1e-5 && $8 < $6)) bad = 1 }
		END { exit bad || rows < 2 }' "$TMP/table" || fail "$(cat "$TMP/table")"
}

seeded_gradients_sum_closely_on_8_ranks() {
	run_ranks 8 "$INA_BUILD/selftests/lib/sum_rank" --count 50000 --repeat 2
	expect_match ' error=[0-9.]+e-08 wrong=0 .* same=1 ' "$TMP/7"
}

ktap_run \
	the_header_stands_alone_in_c_and_cxx \
	only_the_headers_calls_are_exported \
	it_needs_only_libc \
	the_short_example_sums_and_rank_0_logs \
	training_lowers_the_loss \
	the_overlap_example_averages_in_each_pair \
	ina_bench_checks_each_precision \
	sums_in_16_bits_lose_less_than_a_bfloat16_ring \
	seeded_gradients_sum_closely_on_8_ranks
