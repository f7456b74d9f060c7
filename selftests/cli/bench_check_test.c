// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The benchmark's check must notice a library that is wrong. */
#include <tools/bench/bench.h>

#include "kselftest_harness.h"

#define COUNT 1000

static const struct bench_case float_sum = { COUNT, INA_FLOAT32, INA_SUM };
static const struct bench_method checked = { 2, 1, .check = true };
static const struct bench_values dense;

static uint64_t wrong_in_sum(unsigned int size, unsigned int ranks_added)
{
	struct bench_peer peer = { .size = size };
	float part[COUNT], sum[COUNT] = {};

	for (peer.rank = 0; peer.rank < ranks_added; peer.rank++) {
		bench_fill(&peer, &float_sum, dense, part);
		for (int i = 0; i < COUNT; i++)
			sum[i] += part[i];
	}
	return bench_count_wrong(&peer, &float_sum, dense, sum);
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

		bench_fill(&alone, &what, dense, values);
		EXPECT_EQ(0, bench_count_wrong(&alone, &what, dense, values))
		TH_LOG("%s", bench_types[type].name);
		((uint8_t *)values)[COUNT * bench_types[type].size - 1] ^= 0x40;
		EXPECT_EQ(1, bench_count_wrong(&alone, &what, dense, values))
		TH_LOG("%s", bench_types[type].name);
	}
}

TEST(a_value_is_judged_at_its_own_size)
{
	const struct bench_case mean = { COUNT, INA_FLOAT32, INA_AVG };
	const struct bench_peer alone = { .size = 1 };
	uint64_t lost = 0;
	float values[COUNT];

	bench_fill(&alone, &mean, dense, values);
	for (int i = 0; i < COUNT; i++)
		if (values[i] > 0 && values[i] < 0x1p-60f) {
			values[i] *= 1 + 0x1p-22f;
			lost++;
		}
	ASSERT_LT(0, lost);
	EXPECT_EQ(lost, bench_count_wrong(&alone, &mean, dense, values));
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

#define RUN (65536 / sizeof(float))
#define RUNS 100

TEST(zeros_are_whole_runs_on_all_ranks_and_checked)
{
	const struct bench_case what = { RUNS * RUN, INA_FLOAT32, INA_SUM };
	const struct bench_values sparse = { .zeros = 0.9 };
	static float sum[RUNS * RUN], part[RUNS * RUN];
	struct bench_peer peer = { .size = 2 };
	size_t zero_runs = 0, last = 0;

	bench_fill(&peer, &what, sparse, sum);
	peer.rank = 1;
	bench_fill(&peer, &what, sparse, part);
	for (size_t at = 0; at < what.count; at += RUN) {
		static const float zeros[RUN];
		bool zero = !memcmp((void *)(sum + at), (const void *)zeros,
				    sizeof(zeros));

		EXPECT_EQ(zero, !memcmp((void *)(part + at),
					(const void *)zeros, sizeof(zeros)));
		zero_runs += zero;
		last = zero ? at : last;
	}
	EXPECT_LE(89, zero_runs);
	EXPECT_GE(91, zero_runs);
	for (size_t i = 0; i < what.count; i++)
		sum[i] += part[i];
	EXPECT_EQ(0, bench_count_wrong(&peer, &what, sparse, sum));
	sum[last] = 0x1p-120f;
	EXPECT_EQ(1, bench_count_wrong(&peer, &what, sparse, sum));
}

static void copy(void *library, const void *send, void *recv,
		 const struct bench_case *what)
{
	memcpy(recv, send, what->count * bench_types[what->type].size);
}

/* Rank 1's side of a broadcast, less the last *@missing values. */
static void receive(void *missing, void *buffer, const struct bench_case *what)
{
	const struct bench_values timed = { .round = 1 };
	float values[COUNT];

	bench_fill(&(struct bench_peer){ .size = 2 }, what, timed, values);
	memcpy(buffer, values, (COUNT - *(int *)missing) * sizeof(float));
}

TEST(what_a_broadcast_leaves_out_is_wrong)
{
	struct bench_method method = checked;
	int missing;
	struct bench_peer peer = { 1, 2, copy, &missing, .broadcast = receive };
	float send[COUNT], recv[COUNT];

	method.collective = BENCH_BROADCAST;
	for (missing = 0; missing < 3; missing++)
		EXPECT_EQ(missing,
			  bench_measure(&peer, &method, &float_sum, send, recv)
				  .wrong);
}

TEST(a_reduce_is_checked_at_the_root)
{
	struct bench_method method = checked;
	int calls_left = 3;
	struct bench_peer peer = { 0, 1, copy, &calls_left, .reduce = tiring };
	float send[COUNT], recv[COUNT];

	method.collective = BENCH_REDUCE;
	EXPECT_EQ(0,
		  bench_measure(&peer, &method, &float_sum, send, recv).wrong);
	calls_left = 1;
	EXPECT_EQ(COUNT,
		  bench_measure(&peer, &method, &float_sum, send, recv).wrong);
}

TEST_HARNESS_MAIN
