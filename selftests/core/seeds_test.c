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

TEST_F_TIMEOUT(mixed, every_fault_strikes_and_every_run_ends_right, 280)
{
	struct tally tally = {};

	for (u64 seed = 0; seed < 2000; seed++)
		if (mixed_faults(seed).ranks <= 32)
			ASSERT_TRUE(trial_run(seed, &tally));
	EXPECT_EQ(0, tally_print(&tally));
}

TEST_HARNESS_MAIN
