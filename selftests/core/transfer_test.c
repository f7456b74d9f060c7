// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Transfers in the simulator: exact under every fault, and sparing without. */

#include "kselftest_harness.h"
#include "runs.h"

/* 8 ranks on links of 100 Mbit/s, and about 2 MiB. */
static struct sim_scenario slow_links(void)
{
	struct sim_scenario scenario = sim_default(1);

	scenario.gbps = 0.1;
	scenario.wake_delay = 200 * INA_US;
	scenario.least_bytes = 128 * 1408;
	scenario.most_bytes = scenario.least_bytes;
	scenario.messages = 12;
	return scenario;
}

static double volume(const struct sim_scenario *scenario)
{
	return (double)scenario->messages * scenario->most_bytes;
}

static double share(u64 part, u64 whole)
{
	return (double)part / whole;
}

TEST(a_seed_repeats_exactly)
{
	struct sim_scenario scenario = sim_default(7);
	struct totals first, second, other;

	scenario.faults = (struct sim_faults){ 0.02, 0.02, 0.02, 0.02, 0 };
	ASSERT_TRUE(run_exact(&scenario, &first));
	ASSERT_TRUE(run_exact(&scenario, &second));
	scenario.seed++;
	ASSERT_TRUE(run_exact(&scenario, &other));
	EXPECT_EQ(0, memcmp(&first, &second, sizeof(first)));
	EXPECT_NE(0, memcmp(&first, &other, sizeof(first)));
}

TEST(sizes_around_a_fragment_and_a_window)
{
	static const u32 edges[] = { 8, 1408, 50 * 1408, 64 * 1408 };

	for (u32 i = 0; i < 3 * ARRAY_SIZE(edges); i++) {
		struct sim_scenario scenario = sim_default(i);
		struct totals totals;

		scenario.ranks = 3;
		scenario.window = 64;
		scenario.wrap = true;
		scenario.least_bytes = edges[i / 3] + i % 3 * 8 - 8;
		scenario.most_bytes = scenario.least_bytes;
		EXPECT_TRUE(run_exact(&scenario, &totals));
	}
}

TEST(the_most_ranks_under_loss)
{
	struct sim_scenario scenario = sim_default(1);
	struct totals totals;

	scenario.ranks = INA_RANKS_MAX;
	scenario.racks = 16;
	scenario.mtu = 576;
	scenario.queue = 1 << 16;
	scenario.faults.loss = 0.001;
	scenario.messages = 3;
	scenario.least_bytes = 0;
	scenario.most_bytes = 8000;
	EXPECT_TRUE(run_exact(&scenario, &totals));
}

TEST(with_a_switch_each_byte_is_sent_once_and_from_xdp)
{
	struct sim_scenario scenario = slow_links();
	struct totals totals;

	ASSERT_TRUE(run_exact(&scenario, &totals));
	EXPECT_EQ(volume(&scenario), totals.payload_sent);
	EXPECT_EQ(totals.count.fragments, totals.count.merged);
	EXPECT_GT(share(totals.count.sent_xdp, totals.count.sent), 0.9);
	EXPECT_EQ(0, totals.count.resent);
}

TEST(without_a_switch_a_host_sends_what_a_ring_does)
{
	struct sim_scenario scenario = slow_links();
	struct totals totals;

	scenario.slots = 0;
	ASSERT_TRUE(run_exact(&scenario, &totals));
	EXPECT_LT(totals.payload_sent, 1.01 * 2 * 7 / 8 * volume(&scenario));
	EXPECT_LT(share(totals.count.queries, totals.count.fragments), 0.01);
}

TEST(racks_merge_before_their_uplinks)
{
	struct sim_scenario scenario = slow_links();
	struct totals totals;

	scenario.ranks = 16;
	scenario.racks = 4;
	ASSERT_TRUE(run_exact(&scenario, &totals));
	EXPECT_LT(totals.uplink_bytes, 1.1 * volume(&scenario));
}

TEST(each_one_armed_endpoint_helps)
{
	struct sim_scenario scenario = slow_links();
	struct totals totals;
	u64 before;

	scenario.slots = 0;
	ASSERT_TRUE(run_exact(&scenario, &totals));
	scenario.slots = 2048;
	for (scenario.one_armed = 1; scenario.one_armed <= 8;
	     scenario.one_armed *= 2) {
		before = totals.time;
		ASSERT_TRUE(run_exact(&scenario, &totals));
		EXPECT_LT(totals.time, before);
	}
}

TEST(only_the_rank_that_lost_resends_and_xdp_does_it)
{
	struct sim_scenario scenario = slow_links();
	struct totals totals;

	scenario.faults.loss = 0.01;
	ASSERT_TRUE(run_exact(&scenario, &totals));
	/* Its own packet or the merged one; any of seven ranks' would be 8%. */
	EXPECT_LT(share(totals.count.resent, totals.count.fragments), 0.03);
	EXPECT_GT(share(totals.count.resent_xdp, totals.count.resent), 0.5);
}

TEST(time_outs_do_not_feed_on_each_other_under_heavy_loss)
{
	struct sim_scenario scenario = slow_links();
	struct sim_outcome outcome;
	struct totals totals;
	struct sim *sim;

	scenario.faults.loss = 0.1;
	scenario.messages = 24;
	sim = sim_new(&scenario);
	ASSERT_FALSE(sim_run(sim, 2 * SECOND));
	sim_outcome(sim, 0, &outcome);
	EXPECT_LT(outcome.info.rto_us, 20000);
	EXPECT_TRUE(finish_exact(sim, &scenario, &totals));
}

static u32 link_window_after(struct sim_scenario *scenario, u32 host)
{
	struct sim *sim = sim_new(scenario);
	struct sim_outcome outcome;

	sim_run(sim, SECOND / 8);
	sim_outcome(sim, host, &outcome);
	sim_free(sim);
	return outcome.info.link_window;
}

static bool lose_some_of_host_3(void *context, u32 from, u32 to,
				const struct ina_packet *packet, u32 size)
{
	return from != 3 || packet->hdr.type != INA_PKT_CONTRIBUTION ||
	       packet->hdr.flags & INA_F_REPEAT || packet->hdr.seq % 61;
}

TEST(own_loss_shrinks_the_link_window_and_anothers_does_not)
{
	struct sim_scenario scenario = slow_links();

	scenario.filter = lose_some_of_host_3;
	EXPECT_LT(link_window_after(&scenario, 3), 40);
	EXPECT_GE(link_window_after(&scenario, 4), 50);
}

TEST(ecn_shrinks_the_link_window)
{
	struct sim_scenario scenario = slow_links();

	scenario.ecn_queue = 10;
	EXPECT_LT(link_window_after(&scenario, 0), 40);
}

TEST(collisions_shrink_the_aggregator_window_alone)
{
	struct sim_scenario scenario = slow_links();
	struct sim_outcome outcome;
	struct sim *sim;

	scenario.policy = STUDY_A2TP;
	scenario.jobs = 2;
	scenario.slots = 16;
	scenario.jitter = 5 * INA_MS;
	sim = sim_new(&scenario);
	sim_run(sim, SECOND / 5);
	sim_outcome(sim, 0, &outcome);
	sim_free(sim);
	EXPECT_GE(outcome.info.link_window, 50);
	EXPECT_LT(outcome.info.aggregator_window, 25);
	EXPECT_GT(outcome.info.counters.bypassed, 0);
}

TEST_HARNESS_MAIN
