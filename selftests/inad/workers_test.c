// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The switch's workers: how many there are, and that they share nothing. */
#include <inad/switch/worker/sizing.h>
#include <inad/switch/worker/workers.h>
#include <sys/mman.h>

#include "../../bench/workers/feed.h"
#include "kselftest_harness.h"

/* The linker's bounds of all static variables. */
extern char __data_start[], _end[];

static void turns(u32 number, u32 count)
{
	while (count--) {
		worker_wait(feed_worker[number]);
		worker_turn(feed_worker[number]);
	}
}

/* Touching the other worker, or taking its lock, ends the test with SIGSEGV. */
static bool turns_alone(u32 number, u32 count)
{
	size_t bytes = _end - __data_start;
	char *before = memcpy(malloc(bytes), __data_start, bytes);
	bool same;

	if (mprotect(feed_worker[!number], sizeof(struct worker), PROT_NONE))
		abort();
	turns(number, count);
	mprotect(feed_worker[!number], sizeof(struct worker),
		 PROT_READ | PROT_WRITE);
	same = !memcmp(before, __data_start, bytes);
	free(before);
	return same;
}

static struct ina_switch_counters counters(void)
{
	struct ina_switch_counters sum = {};

	workers_add_counters(&sum);
	return sum;
}

TEST(a_worker_touches_no_other_and_writes_no_static_variable)
{
	feed_start(&(struct feed){
		.workers = 2, .mixed = true, .quota = 1000, .ps_per_byte = 1 });
	/* In the first round, libina chooses its vector instructions. */
	for (u32 i = 0; i < 2 * FEED_RANKS; i++)
		turns(i % 2, 1);
	for (u32 i = 0; i < 2 * FEED_RANKS; i++)
		EXPECT_TRUE(turns_alone(i % 2, 1));
	turns(0, 1);
	EXPECT_EQ(4 * FEED_BLOCK, counters().answered);
	EXPECT_EQ(0, counters().passed + counters().malformed);
	EXPECT_NE(feed_worker[0]->core.tenants, feed_worker[1]->core.tenants);
	EXPECT_EQ(2, feed_worker[1]->last_job->served.tables.ps_per_byte);
}

TEST(all_workers_together_fill_a_quota_and_keep_to_it)
{
	feed_start(&(struct feed){ .workers = 3, .silent = 1, .quota = 100 });
	for (u32 i = 0; i < 3; i++)
		turns(i, 1);
	EXPECT_EQ(100, workers_held(0));
	EXPECT_EQ(3 * FEED_BLOCK - 100, counters().over_quota);
}

TEST(a_quota_goes_to_the_workers_that_get_a_jobs_blocks)
{
	u64 workers = sizing_workers_of(0x1206, 0, 3, 8);

	EXPECT_EQ(1 << 6 | 1 << 7 | 1 << 0, workers);
	EXPECT_EQ(~0ULL, sizing_workers_of(9, 0, 256, 64));
	EXPECT_EQ(34, sizing_quota(100, workers, 0));
	EXPECT_EQ(33, sizing_quota(100, workers, 7));
	/* To the core, 0 is no limit. */
	EXPECT_EQ(1, sizing_quota(100, workers, 3));
	EXPECT_EQ(1, sizing_quota(2, workers, 7));
	EXPECT_EQ(0, sizing_quota(0, workers, 7));
}

TEST(the_default_follows_link_speed_and_idle_cpus)
{
	static const u32 cases[][4] = {
		{ 1000, 64, 64, 1 },	{ 25000, 64, 64, 3 },
		{ 100000, 64, 64, 10 }, { 800000, 256, 256, 32 },
		{ 400000, 64, 40, 20 }, { 400000, 64, 0, 16 },
		{ 400000, 6, 64, 3 },	{ 400000, 2, 2, 1 },
		{ 400000, 1, 0, 1 },	{ 0, 64, 64, 8 },
	};

	for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++)
		EXPECT_EQ(cases[i][3], sizing_workers(cases[i][0], cases[i][1],
						      cases[i][2]));
}

TEST_HARNESS_MAIN
