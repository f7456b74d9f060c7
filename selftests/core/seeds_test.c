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

/* Heavy loss keeps the reducer's report of the broken path from one of the ranks. */
TEST_F(mixed, a_rank_without_a_report_still_names_the_path)
{
	struct coverage coverage = {};

	EXPECT_TRUE(trial_run(2106, &coverage));
	EXPECT_TRUE(trial_run(19625, &coverage));
}

TEST_HARNESS_MAIN
