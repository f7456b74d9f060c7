// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Switches that fail, in the simulator: they cost speed and nothing else. */

#include <tools/sim/sim.h>

#include "kselftest_harness.h"
#include "runs.h"

#define SWITCH 8 /* the node after the hosts */

/* About a second of transfer. */
static struct sim_scenario long_transfer(void)
{
	struct sim_scenario scenario = sim_default(1);

	scenario.gbps = 0.025;
	scenario.mtu = 576;
	scenario.messages = 40;
	return scenario;
}

static struct ina_info info_of(struct sim *sim, u32 host)
{
	struct sim_outcome outcome;

	sim_outcome(sim, host, &outcome);
	return outcome.info;
}

TEST(a_switch_dies_and_comes_back)
{
	struct sim_scenario scenario = long_transfer();
	struct sim *sim = sim_new(&scenario);
	struct ina_info before, after;
	struct totals totals;

	sim_run(sim, SECOND / 10);
	EXPECT_EQ(1, info_of(sim, 0).endpoints_up);
	sim_restart_endpoints(sim, 600 * INA_MS);
	sim_run(sim, 300 * INA_MS);
	before = info_of(sim, 0);
	sim_run(sim, 250 * INA_MS);
	after = info_of(sim, 0);
	EXPECT_EQ(0, after.endpoints_up);
	EXPECT_EQ(1, after.counters.endpoint_failures);
	EXPECT_GT(after.counters.messages, before.counters.messages + 2);

	sim_run(sim, 600 * INA_MS);
	EXPECT_EQ(1, info_of(sim, 0).endpoints_up);
	EXPECT_GT(info_of(sim, 0).counters.merged, after.counters.merged + 100);
	EXPECT_TRUE(finish_exact(sim, &scenario, &totals));
}

/* How many of the hosts take the job's current message to go direct. */
static u32 hosts_going_direct(struct sim *sim)
{
	u32 count = 0;

	for (u32 host = 0; host < sim->hosts; host++)
		count += sim->node[host]
				 .host->host.memory->flow.params.blocks.direct;
	return count;
}

TEST(all_ranks_know_from_the_start_whether_the_job_goes_direct)
{
	for (u32 slots = 0; slots <= 64; slots += 64) {
		struct sim_scenario scenario = long_transfer();
		struct sim *sim;

		scenario.slots = slots;
		sim = sim_new(&scenario);
		while (!info_of(sim, 0).counters.fragments)
			ASSERT_FALSE(sim_run(sim, INA_MS));
		EXPECT_EQ(slots ? 0 : 8, hosts_going_direct(sim));
		sim_free(sim);
	}
}

TEST(the_job_goes_direct_while_its_switch_is_dead)
{
	struct sim_scenario scenario = long_transfer();
	struct sim *sim;

	scenario.messages = 1000;
	scenario.window = 128;
	scenario.fast_share = 1;
	sim = sim_new(&scenario);
	sim_run(sim, SECOND / 10);
	sim_restart_endpoints(sim, SECOND);
	sim_run(sim, SECOND);
	EXPECT_EQ(8, hosts_going_direct(sim));
	sim_run(sim, SECOND);
	EXPECT_EQ(0, hosts_going_direct(sim));
	sim_free(sim);
}

TEST(a_reducer_stops_sending_its_own_floats_to_a_dead_endpoint)
{
	struct sim_scenario scenario = long_transfer();
	struct totals totals;
	struct sim *sim;

	/* Each endpoint then serves the columns of one reducer. */
	scenario.ranks = 4;
	scenario.one_armed = 4;
	scenario.float_share = 1;
	scenario.gbps = 0.005;
	sim = sim_new(&scenario);
	sim_run(sim, SECOND / 2);
	for (u32 host = 0; host < scenario.ranks; host++)
		EXPECT_EQ(15, info_of(sim, host).endpoints_up);
	sim_restart_endpoints(sim, 100 * SECOND);
	ASSERT_FALSE(sim_run(sim, 5 * SECOND));
	for (u32 host = 0; host < scenario.ranks; host++)
		EXPECT_EQ(0, info_of(sim, host).endpoints_up);
	EXPECT_TRUE(finish_exact(sim, &scenario, &totals));
}

/* A slow repair makes the others flush the slot, and all go to the reducer. */
TEST(lost_floats_are_repaired_at_the_switch)
{
	struct sim_scenario scenario = sim_default(1);
	struct totals totals;

	scenario.gbps = 0.1;
	scenario.float_share = 1;
	scenario.batch_share = 1;
	scenario.fast_share = 0;
	scenario.faults.loss = 0.01;
	scenario.least_bytes = 256 << 10;
	scenario.most_bytes = 256 << 10;
	scenario.messages = 16;
	ASSERT_TRUE(run_exact(&scenario, &totals));
	EXPECT_GT(totals.count.lost, totals.count.fragments / 100);
	EXPECT_GT(totals.count.merged, totals.count.fragments * 97 / 100);
}

TEST(random_loss_does_not_end_the_use_of_a_switch)
{
	for (u64 seed = 0; seed < 8; seed++) {
		struct sim_scenario scenario = sim_default(seed);
		struct totals totals;

		scenario.mtu = 576;
		scenario.float_share = 1;
		scenario.fast_share = seed % 2;
		scenario.faults.loss = 0.1;
		scenario.messages = 4;
		ASSERT_TRUE(run_exact(&scenario, &totals));
		EXPECT_EQ(0, totals.count.endpoint_failures);
		EXPECT_LT(0, totals.count.merged);
	}
}

/* Holds the switch's results back for a while, as a busy CPU would. */
struct holdup {
	bool on;
	u32 count;
	struct {
		u32 to, size;
		struct ina_packet packet;
	} held[1024];
};

static bool hold_results(void *context, u32 from, u32 to,
			 const struct ina_packet *packet, u32 size)
{
	struct holdup *holdup = context;

	if (!holdup->on || from != SWITCH || to != 2 ||
	    packet->hdr.type != INA_PKT_RESULT ||
	    holdup->count == ARRAY_SIZE(holdup->held))
		return true;
	holdup->held[holdup->count].to = to;
	holdup->held[holdup->count].size = size;
	memcpy(&holdup->held[holdup->count++].packet, packet, size);
	return false;
}

TEST(a_switch_that_was_only_late_is_taken_back_at_once)
{
	struct sim_scenario scenario = long_transfer();
	static struct holdup holdup;
	struct totals totals;
	struct sim *sim;

	scenario.filter = hold_results;
	scenario.context = &holdup;
	sim = sim_new(&scenario);
	sim_run(sim, SECOND / 10);
	holdup.on = true;
	while (info_of(sim, 2).endpoints_up)
		ASSERT_FALSE(sim_run(sim, INA_MS));
	holdup.on = false;
	for (u32 i = 0; i < holdup.count; i++)
		sim_inject(sim, SWITCH, holdup.held[i].to,
			   &holdup.held[i].packet, holdup.held[i].size);
	sim_run(sim, INA_HOLD_MIN / 2);
	EXPECT_EQ(1, info_of(sim, 2).endpoints_up);
	EXPECT_TRUE(finish_exact(sim, &scenario, &totals));
}

static bool drop_others_probes(void *context, u32 from, u32 to,
			       const struct ina_packet *packet, u32 size)
{
	return !*(bool *)context || !from || to != SWITCH ||
	       packet->hdr.type != INA_PKT_PROBE;
}

TEST(an_endpoint_that_all_reducers_mark_down_is_not_in_use)
{
	struct sim_scenario scenario = long_transfer();
	struct totals totals;
	bool dropping = true;
	struct sim *sim;

	scenario.messages *= 3;
	scenario.filter = drop_others_probes;
	scenario.context = &dropping;
	sim = sim_new(&scenario);
	sim_run(sim, 800 * INA_MS);
	EXPECT_LT(0, info_of(sim, 0).counters.messages);
	EXPECT_EQ(0, info_of(sim, 0).endpoints_up);
	dropping = false;
	sim_run(sim, SECOND);
	EXPECT_EQ(1, info_of(sim, 0).endpoints_up);
	EXPECT_TRUE(finish_exact(sim, &scenario, &totals));
}

static bool drop_data(void *context, u32 from, u32 to,
		      const struct ina_packet *packet, u32 size)
{
	return to != SWITCH || packet->hdr.type != INA_PKT_CONTRIBUTION;
}

static bool drop_results(void *context, u32 from, u32 to,
			 const struct ina_packet *packet, u32 size)
{
	return from != SWITCH || packet->hdr.type != INA_PKT_RESULT;
}

static bool drop_large(void *context, u32 from, u32 to,
		       const struct ina_packet *packet, u32 size)
{
	return to != SWITCH || size == sizeof(packet->hdr);
}

static bool cut_off_two(void *context, u32 from, u32 to,
			const struct ina_packet *packet, u32 size)
{
	return to != SWITCH || from >= 2;
}

static bool deafen_one(void *context, u32 from, u32 to,
		       const struct ina_packet *packet, u32 size)
{
	return from != SWITCH || to != 5;
}

FIXTURE(broken_switch){};
FIXTURE_SETUP(broken_switch)
{
}
FIXTURE_TEARDOWN(broken_switch)
{
}

FIXTURE_VARIANT(broken_switch)
{
	bool (*filter)(void *context, u32 from, u32 to,
		       const struct ina_packet *packet, u32 size);
};

FIXTURE_VARIANT_ADD(broken_switch, drops_data){ drop_data };
FIXTURE_VARIANT_ADD(broken_switch, drops_results){ drop_results };
FIXTURE_VARIANT_ADD(broken_switch, has_a_small_mtu){ drop_large };
FIXTURE_VARIANT_ADD(broken_switch, hears_only_some){ cut_off_two };
FIXTURE_VARIANT_ADD(broken_switch, reaches_only_some){ deafen_one };

static void float64_sums(void *context, u32 host, u32 index,
			 struct ina_message *message)
{
	message->type = INA_WORD_FLOAT;
	message->op = INA_WORD_SUM;
	message->width = 8;
}

TEST_F_TIMEOUT(broken_switch, costs_little_more_than_having_none, 280)
{
	struct sim_scenario scenario = long_transfer();
	struct totals broken, none;

	/* Without a switch, floats take as long as integers. */
	scenario.slots = 0;
	ASSERT_TRUE(run_exact(&scenario, &none));
	scenario = long_transfer();
	scenario.filter = variant->filter;
	ASSERT_TRUE(run_exact(&scenario, &broken));
	EXPECT_LT(broken.time, 1.5 * none.time);
	scenario.edit = float64_sums;
	ASSERT_TRUE(run_exact(&scenario, &broken));
	EXPECT_LT(broken.time, 1.5 * none.time);
}

TEST_HARNESS_MAIN
