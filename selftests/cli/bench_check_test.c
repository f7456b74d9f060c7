// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The benchmark's check must notice a library that is wrong. */
#include <bench/bench.h>

#include "kselftest_harness.h"

#define COUNT 1000

static const struct bench_case float_sum = { COUNT, INA_FLOAT32, INA_SUM };
static const struct bench_method checked = { 2, 1, true };

static uint64_t wrong_in_sum(unsigned int size, unsigned int ranks_added)
{
	struct bench_peer peer = { .size = size };
	float part[COUNT], sum[COUNT] = {};

	for (peer.rank = 0; peer.rank < ranks_added; peer.rank++) {
		bench_fill(&peer, &float_sum, 0, part);
		for (int i = 0; i < COUNT; i++)
			sum[i] += part[i];
	}
	return bench_count_wrong(&peer, &float_sum, 0, sum);
}

TEST(a_missing_rank_is_wrong)
{
	for (unsigned int size = 2; size <= 256; size *= 2) {
		EXPECT_EQ(0, wrong_in_sum(size, size))
		TH_LOG("%u ranks", size);
		EXPECT_LT(COUNT * 9 / 10, wrong_in_sum(size, size - 1))
		TH_LOG("%u ranks", size);
	}
}

TEST(one_damaged_value_is_counted_in_every_type)
{
	const struct bench_peer alone = { .size = 1 };
	uint64_t values[COUNT];

	for (int type = 0; type < BENCH_TYPES; type++) {
		struct bench_case what = { COUNT, type, INA_SUM };

		bench_fill(&alone, &what, 0, values);
		EXPECT_EQ(0, bench_count_wrong(&alone, &what, 0, values))
		TH_LOG("%s", bench_types[type].name);
		((uint8_t *)values)[COUNT * bench_types[type].size - 1] ^= 0x40;
		EXPECT_EQ(1, bench_count_wrong(&alone, &what, 0, values))
		TH_LOG("%s", bench_types[type].name);
	}
}

TEST(a_value_is_judged_at_its_own_size)
{
	const struct bench_case mean = { COUNT, INA_FLOAT32, INA_AVG };
	const struct bench_peer alone = { .size = 1 };
	uint64_t lost = 0;
	float values[COUNT];

	bench_fill(&alone, &mean, 0, values);
	for (int i = 0; i < COUNT; i++)
		if (values[i] > 0 && values[i] < 0x1p-60f) {
			values[i] *= 1 + 0x1p-22f;
			lost++;
		}
	ASSERT_LT(0, lost);
	EXPECT_EQ(lost, bench_count_wrong(&alone, &mean, 0, values));
}

/* One rank, which does *@calls_left large calls and then only small ones. */
static void tiring(void *calls_left, const void *send, void *recv,
		   const struct bench_case *what)
{
	if (what->count == 1 || (*(int *)calls_left)-- > 0)
		memcpy(recv, send, what->count * bench_types[what->type].size);
}

TEST(a_result_left_from_the_warm_up_is_wrong)
{
	int calls_left = 3;
	struct bench_peer peer = { 0, 1, tiring, .library = &calls_left };
	float send[COUNT], recv[COUNT];

	EXPECT_EQ(0,
		  bench_measure(&peer, &checked, &float_sum, send, recv).wrong);
	calls_left = 1;
	EXPECT_EQ(COUNT,
		  bench_measure(&peer, &checked, &float_sum, send, recv).wrong);
}

TEST_HARNESS_MAIN
