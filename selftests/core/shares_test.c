// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Reducers' shares that change, and dedicated reducers, in the simulator. */

#include <tools/sim/sim.h>

#include "kselftest_harness.h"
#include "runs.h"

static struct sim_scenario long_job(u64 seed)
{
	struct sim_scenario scenario = sim_default(seed);

	scenario.ranks = 4;
	scenario.gbps = 1;
	scenario.window = 64;
	scenario.messages = 40;
	scenario.least_bytes = 32 * 1408;
	scenario.most_bytes = scenario.least_bytes;
	scenario.tune.timeout_ms = 3000;
	return scenario;
}

static struct sim_outcome outcome_of(struct sim *sim, u32 host)
{
	struct sim_outcome outcome;

	sim_outcome(sim, host, &outcome);
	return outcome;
}

static void run_until(struct sim *sim, u32 messages)
{
	while (outcome_of(sim, 0).received < messages &&
	       !sim_run(sim, 50 * INA_US))
		;
}

static void give_all_to(struct sim *sim, u32 host, u8 rank)
{
	u8 reducer[INA_COLUMNS_MAX];

	memset(reducer, rank, sizeof(reducer));
	sim_share(sim, host, reducer);
}

TEST(all_ranks_change_at_one_message)
{
	for (u64 seed = 0; seed < 8; seed++) {
		struct sim_scenario scenario = long_job(seed);
		struct totals totals;
		struct sim *sim;
		u64 before;

		scenario.faults.loss = seed % 2 * 0.05;
		scenario.wrap = seed / 2 % 2;
		sim = sim_new(&scenario);
		run_until(sim, 5);
		give_all_to(sim, 0, 2);
		ASSERT_TRUE(sim_run(sim, 60 * SECOND));
		/* Until then, each had 8 fragments of every message. */
		before = outcome_of(sim, 0).info.counters.reduced;
		EXPECT_EQ(0, before % 8);
		EXPECT_LE(before / 8, 12);
		EXPECT_EQ(before, outcome_of(sim, 3).info.counters.reduced);
		EXPECT_EQ(40 * 32 - 3 * before,
			  outcome_of(sim, 2).info.counters.reduced);
		ASSERT_TRUE(finish_exact(sim, &scenario, &totals));
		EXPECT_EQ(4, totals.count.share_changes);
	}
}

TEST(only_a_valid_table_at_rank_0_counts)
{
	struct sim_scenario scenario = long_job(1);
	struct sim *sim = sim_new(&scenario);
	struct totals totals;

	run_until(sim, 5);
	give_all_to(sim, 1, 2);
	give_all_to(sim, 0, scenario.ranks);
	ASSERT_TRUE(finish_exact(sim, &scenario, &totals));
	EXPECT_EQ(0, totals.count.share_changes);
}

static bool keep_shares_from_3(void *context, u32 from, u32 to,
			       const struct ina_packet *packet, u32 size)
{
	return to != 3 || packet->hdr.type != INA_PKT_SHARES ||
	       !*(bool *)context;
}

TEST(the_job_waits_for_a_rank_that_has_not_heard)
{
	struct sim_scenario scenario = long_job(1);
	struct totals totals;
	struct sim *sim;
	bool deaf = true;

	scenario.filter = keep_shares_from_3;
	scenario.context = &deaf;
	sim = sim_new(&scenario);
	run_until(sim, 5);
	give_all_to(sim, 0, 2);
	EXPECT_FALSE(sim_run(sim, SECOND));
	deaf = false;
	ASSERT_TRUE(finish_exact(sim, &scenario, &totals));
	EXPECT_EQ(4, totals.count.share_changes);
}

TEST(exact_while_shares_change_under_all_faults)
{
	u64 changes = 0;

	for (u64 seed = 1000; seed < 1030; seed++) {
		struct sim_scenario scenario = mixed_faults(seed);
		struct totals totals;

		scenario.ranks = ina_min(scenario.ranks, 6);
		scenario.dedicated %= scenario.ranks;
		scenario.window = 8;
		scenario.restart_gap *= 16;
		scenario.messages = 24;
		scenario.most_bytes = 8000;
		scenario.share_gap = 200 * INA_US;
		ASSERT_TRUE(run_exact(&scenario, &totals));
		changes += totals.count.share_changes;
	}
	EXPECT_GT(changes, 200);
}

static u32 entries_held(struct sim *sim, u32 host)
{
	struct ina_flow *flow = &sim->node[host].host->host.memory->flow;
	u32 held = 0;

	for (u32 i = 0; i < INA_ENTRIES_MAX; i++)
		held += flow->entry[i].state != INA_ENTRY_FREE;
	return held;
}

/* Old entries would look current again once sequence numbers have wrapped. */
TEST(a_reducer_without_a_share_forgets_its_results)
{
	struct sim_scenario scenario = long_job(1);
	struct totals totals;
	struct sim *sim;

	scenario.dedicated = 1;
	sim = sim_new(&scenario);
	run_until(sim, 5);
	give_all_to(sim, 0, 1);
	run_until(sim, 15);
	EXPECT_GT(entries_held(sim, 1), 0);
	EXPECT_GT(entries_held(sim, 3), 0);
	give_all_to(sim, 0, 2);
	run_until(sim, 30);
	sim_stall(sim, 0, SECOND);
	sim_run(sim, SECOND / 2);
	EXPECT_EQ(0, entries_held(sim, 1));
	EXPECT_EQ(0, entries_held(sim, 3));
	EXPECT_TRUE(finish_exact(sim, &scenario, &totals));
}

TEST(a_dedicated_reducer_outwaits_idle_ranks_but_not_dead_ones)
{
	struct sim_scenario scenario = long_job(1);
	struct sim *sim;

	scenario.dedicated = 1;
	sim = sim_new(&scenario);
	for (u32 host = 0; host < 3; host++)
		sim_stall(sim, host, 100 * SECOND);
	sim_run(sim, 10 * SECOND);
	EXPECT_EQ(INA_STATE_OPEN, outcome_of(sim, 3).info.state);
	for (u32 host = 0; host < 3; host++)
		sim_kill(sim, host);
	EXPECT_TRUE(sim_run(sim, 10 * SECOND));
	EXPECT_EQ(INA_CAUSE_SILENT, outcome_of(sim, 3).fault.cause);
	sim_free(sim);
}

TEST(an_abort_ends_a_dedicated_reducer_with_the_fault)
{
	struct sim_scenario scenario = long_job(1);
	struct sim *sim;

	scenario.dedicated = 1;
	sim = sim_new(&scenario);
	run_until(sim, 5);
	sim_abort(sim, 1);
	EXPECT_TRUE(sim_run(sim, 5 * SECOND));
	EXPECT_EQ(INA_CAUSE_ABORTED, outcome_of(sim, 3).fault.cause);
	sim_free(sim);
}

TEST_HARNESS_MAIN
