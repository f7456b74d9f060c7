// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Floats in the simulator: who adds them, and what that costs. */

#include <tools/sim/cluster/groups.h>
#include <tools/sim/cluster/join.h>
#include <tools/sim/sim.h>

#include "kselftest_harness.h"
#include "runs.h"

#define PAYLOAD 1408

static struct sim_scenario float_job(u32 ranks, u32 messages, u32 fragments)
{
	struct sim_scenario scenario = sim_default(1);

	scenario.ranks = ranks;
	scenario.gbps = 1;
	scenario.fast_share = 0;
	scenario.messages = messages;
	scenario.least_bytes = fragments * PAYLOAD;
	scenario.most_bytes = fragments * PAYLOAD;
	scenario.edit = float32_sums;
	return scenario;
}

TEST(a_tree_of_any_depth_answers_and_each_link_carries_one_copy)
{
	for (u32 levels = 1; levels <= 3; levels++) {
		struct sim_scenario scenario = float_job(8, 2, 32);
		struct totals totals;

		scenario.racks = levels > 1 ? 4 : 1;
		scenario.pods = levels > 2 ? 2 : 0;
		ASSERT_TRUE(run_exact(&scenario, &totals));
		EXPECT_EQ(64, totals.switched.answered);
		EXPECT_EQ(0, totals.count.reduced);
		EXPECT_EQ(64 * PAYLOAD, totals.payload_sent);
		EXPECT_EQ(64 * PAYLOAD, totals.payload_received);
		EXPECT_EQ(levels > 1 ? 64 * PAYLOAD : 0, totals.uplink_bytes);
	}
}

/* The switch sends its answer number @last to @lucky alone, and dies. */
struct death {
	u32 last, lucky, copies;
};

static bool die_answering(void *context, u32 from, u32 to,
			  const struct ina_packet *packet, u32 size)
{
	struct death *death = context;

	if (from != 4)
		return true;
	if (death->copies >= 4 * (death->last + 1))
		return false;
	return !(packet->hdr.flags & INA_F_ANSWERED) ||
	       packet->hdr.type != INA_PKT_RESULT ||
	       death->copies++ < 4 * death->last || death->lucky >> to & 1;
}

TEST(a_switch_dies_when_any_set_of_ranks_has_its_result)
{
	for (u32 i = 0; i < 12 * 16; i++) {
		struct death death = { .lucky = i % 16, .last = i / 16 };
		struct sim_scenario scenario = float_job(4, 2, 6);
		struct totals totals;

		scenario.seed = i;
		scenario.slots = 64;
		scenario.traces_per_slot = 2;
		/* So that some results are kept in place, and some copied. */
		scenario.window = 4;
		scenario.buffer_share = 0.5;
		scenario.filter = die_answering;
		scenario.context = &death;
		ASSERT_TRUE(run_exact(&scenario, &totals));
		ASSERT_EQ(4 * (death.last + 1), death.copies);
	}
}

TEST(a_reducer_that_comes_last_finishes_what_the_switch_has_passed_on)
{
	struct sim_scenario scenario = float_job(4, 1, 8);
	struct totals totals;
	struct sim *sim;

	scenario.slots = 1;
	sim = sim_new(&scenario);
	sim_stall(sim, 1, 10 * INA_MS);
	ASSERT_TRUE(finish_exact(sim, &scenario, &totals));
	EXPECT_EQ(0, totals.count.timeouts);
}

TEST(a_rank_that_sends_alone_gets_its_words_in_its_other_buffer)
{
	for (u32 ranks = 1; ranks <= 2; ranks++) {
		struct sim_scenario scenario = float_job(ranks, 32, 2);
		struct totals totals;

		scenario.dedicated = ranks - 1;
		scenario.kinds = ALL_KINDS;
		scenario.buffer_share = 1;
		EXPECT_TRUE(run_exact(&scenario, &totals));
	}
}

FIXTURE(short_switch){};
FIXTURE_SETUP(short_switch)
{
}
FIXTURE_TEARDOWN(short_switch)
{
}

FIXTURE_VARIANT(short_switch)
{
	u32 slots, room, kind, staged;
};

FIXTURE_VARIANT_ADD(short_switch, of_slots){ .slots = 3 };
FIXTURE_VARIANT_ADD(short_switch, of_some_slots){ .slots = 10 };
FIXTURE_VARIANT_ADD(short_switch, of_room){ .slots = 2048, .room = 6 };
FIXTURE_VARIANT_ADD(short_switch, for_a_root_short_of_buffers){
	.slots = 3, .kind = INA_KIND_REDUCE, .staged = 64
};

TEST_F(short_switch, is_no_slower_than_none_and_looks_like_no_loss)
{
	struct sim_scenario scenario = float_job(4, 8, 64);
	struct totals with, without;

	scenario.jobs = 2;
	scenario.jitter = 500 * INA_US;
	scenario.slots = variant->slots;
	scenario.room = variant->room;
	scenario.kinds = 1 << variant->kind;
	scenario.staged = variant->staged;
	ASSERT_TRUE(run_exact(&scenario, &with));
	scenario.slots = 0;
	/* Like for like: under a plan, a reduce still goes to its root. */
	scenario.planned = variant->kind == INA_KIND_REDUCE;
	ASSERT_TRUE(run_exact(&scenario, &without));
	EXPECT_LT(200, with.switched.passed);
	EXPECT_LT(with.time, 1.05 * without.time);
	EXPECT_LT(with.count.queries, with.count.fragments / 50);
}

TEST(blocks_grow_with_the_rate_and_change_no_bits)
{
	for (u32 slots = 0; slots <= 2048; slots += 2048) {
		struct sim_scenario scenario = float_job(3, 8, 128);
		struct totals totals;
		struct sim *sim;

		scenario.slots = slots;
		scenario.window = 256;
		scenario.in_flight = 2;
		scenario.batch_share = 1;
		scenario.buffer_share = 1;
		sim = sim_new(&scenario);
		ASSERT_TRUE(sim_run(sim, SECOND));
		for (u32 host = 0; host < scenario.ranks; host++) {
			const struct ina_flow *flow =
				&sim->node[host].host->host.memory->flow;

			EXPECT_LE(16, flow->params.blocks.fragments);
			EXPECT_EQ(!slots, flow->params.blocks.spread);
		}
		EXPECT_EQ(!slots, sim->sent_again > 0);
		ASSERT_TRUE(finish_exact(sim, &scenario, &totals));
		EXPECT_EQ(0, totals.count.queries);
	}
}

TEST(under_a_plan_each_reducer_gets_one_sum_and_no_switch_answers)
{
	struct sim_scenario scenario = float_job(6, 2, 24);
	struct totals totals;

	scenario.racks = 3;
	scenario.planned = true;
	ASSERT_TRUE(run_exact(&scenario, &totals));
	EXPECT_EQ(0, totals.switched.answered);
	EXPECT_EQ(48, totals.count.reduced);
	EXPECT_EQ(6 * 48, totals.count.merged);
}

/* The switches change first, and then one host after the other. */
TEST(a_plan_comes_and_goes_in_mid_transfer)
{
	for (u32 run = 0; run < 4 * 16; run++) {
		struct sim_scenario scenario = float_job(6, 4, 32);
		struct totals totals;
		u32 i = run % 16;
		struct sim *sim;

		scenario.seed = 1 + run / 16;
		scenario.racks = 1 + i / 2 % 2 * 2;
		scenario.slots = 256;
		scenario.planned = i % 2;
		scenario.exact_floats = true;
		scenario.in_flight = 2;
		sim = sim_new(&scenario);
		while (!sim->node[0].host->received)
			ASSERT_FALSE(sim_run(sim, 10 * INA_US));
		sim->job->planned = !scenario.planned;
		sim_tables(sim, 0);
		for (u32 host = 0; host < scenario.ranks; host++) {
			ASSERT_FALSE(sim_run(sim, i / 4 * 20 * INA_US));
			sim_plan_host(sim, host, sim->job->planned);
			sim_host_run(sim, host);
		}
		ASSERT_TRUE(finish_exact(sim, &scenario, &totals));
		EXPECT_LE(32, totals.switched.answered);
		EXPECT_LE(32, totals.count.reduced);
	}
}

TEST_HARNESS_MAIN
