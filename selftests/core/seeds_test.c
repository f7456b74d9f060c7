// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The first runs of make check-seeds, here under the sanitizers. */

#include "kselftest_harness.h"
#include "trial.h"

FIXTURE(mixed){};

FIXTURE_SETUP(mixed)
{
}

FIXTURE_TEARDOWN(mixed)
{
}

TEST_F_TIMEOUT(mixed, every_fault_occurs_and_every_run_ends_right, 280)
{
	struct coverage coverage = {};

	for (u64 seed = 0; seed < 2000; seed++)
		if (mixed_faults(seed).ranks <= 32)
			ASSERT_TRUE(trial_run(seed, &coverage));
	EXPECT_EQ(0, coverage_print(&coverage));
}

static bool ends_right(u64 seed)
{
	struct coverage coverage = {};

	return trial_run(seed, &coverage);
}

/* Heavy loss keeps the reducer's report of the broken path from one of the ranks. */
TEST_F(mixed, a_rank_without_a_report_still_names_the_path)
{
	EXPECT_TRUE(ends_right(2106));
	EXPECT_TRUE(ends_right(19625));
}

/* Half of all packets are lost, so two round trips in a row seldom succeed. */
TEST_F(mixed, a_result_that_exists_is_fetched_through_heavy_loss)
{
	EXPECT_TRUE(ends_right(233874));
	EXPECT_TRUE(ends_right(668841));
}

/* The lowest rank that holds a switch's result has a link that drops results. */
TEST_F(mixed, a_reducer_asks_a_second_rank_for_a_result)
{
	EXPECT_TRUE(ends_right(289819));
	EXPECT_TRUE(ends_right(421089));
}

TEST_F(mixed, a_later_finding_replaces_one_that_loss_caused)
{
	static const u64 seeds[] = { 213014, 317858, 371273, 616401, 646578 };

	for (u32 i = 0; i < ARRAY_SIZE(seeds); i++)
		EXPECT_TRUE(ends_right(seeds[i]));
}

TEST_F(mixed, repeated_answers_do_not_make_loss_look_like_a_small_mtu)
{
	EXPECT_TRUE(ends_right(856304));
}

/* Results that waited for repairs make the round trip look like many seconds. */
TEST_F(mixed, queries_go_on_while_a_closed_rank_lingers)
{
	EXPECT_TRUE(ends_right(265379));
}

/* Rank 0 changes the shares, which starts its check again. */
TEST_F(mixed, a_finding_outlasts_its_ranks_check)
{
	EXPECT_TRUE(ends_right(22023));
	EXPECT_TRUE(ends_right(34060));
}

/* The reducer lacks a switch's result, of which no other rank has a copy left. */
TEST_F(mixed, a_rank_that_closes_in_mid_call_is_named)
{
	EXPECT_TRUE(ends_right(663756));
}

TEST_HARNESS_MAIN
