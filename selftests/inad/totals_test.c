// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The jobs' counters that inad keeps, and their bound. */
#include <kselftest_harness.h>

#include <inad/host/flow.h>
#include <inad/host/totals.h>

static void end_flow(u32 job, u32 uid, u64 bytes)
{
	static struct flow flow;

	flow.job = job;
	flow.uid = uid;
	flow.info.counters.bytes = bytes;
	totals_keep(&flow);
}

/* -1 if the job is not listed. */
static s64 bytes_of(u32 job, u32 uid, u32 *count)
{
	struct total *list = totals_list(count);
	s64 bytes = -1;

	for (u32 i = 0; i < *count; i++)
		if (list[i].job == job && list[i].uid == uid)
			bytes = list[i].counters.bytes;
	free(list);
	return bytes;
}

TEST(only_the_oldest_ended_jobs_are_forgotten)
{
	static struct flow running = { .job = 1, .info.counters.bytes = 5 };
	u32 count;

	LIST_INSERT_HEAD(&flows, &running, link);
	end_flow(1, 0, 10);
	end_flow(1, 0, 20);
	end_flow(1, 1000, 7);
	EXPECT_EQ(35, bytes_of(1, 0, &count));
	EXPECT_EQ(7, bytes_of(1, 1000, &count));
	for (u32 job = 2; job < 1 + TOTALS_KEPT; job++)
		end_flow(job, 0, job);
	EXPECT_EQ(35, bytes_of(1, 0, &count));
	EXPECT_EQ(-1, bytes_of(1, 1000, &count));
	EXPECT_EQ(2, bytes_of(2, 0, &count));
	EXPECT_EQ(TOTALS_KEPT, count);
}

TEST_HARNESS_MAIN
