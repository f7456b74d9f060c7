// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* A job measures its endpoints and moves load among them, in the simulator. */

#include <tools/sim/sim.h>

#include "kselftest_harness.h"
#include "runs.h"

#define LINK INA_CAPACITY_LINK
#define UNSTATED INA_CAPACITY_IN_PATH
#define RANKS 6
#define ENDPOINTS 3

/* One-armed endpoints, in thousandths of a host's link; 0 ends the list. */
struct endpoints {
	u32 real[ENDPOINTS + 1], stated[ENDPOINTS + 1];
};

static struct sim_scenario endless(void)
{
	struct sim_scenario scenario = sim_default(1);

	scenario.ranks = RANKS;
	/* As many fragments as at 25 Mbit/s and MTU 1500, in less CPU time. */
	scenario.gbps = 0.01;
	scenario.mtu = 576;
	scenario.least_bytes = 32 << 10;
	scenario.most_bytes = 32 << 10;
	scenario.messages = 10000;
	scenario.fast_share = 0.5;
	scenario.batch_share = 0.5;
	return scenario;
}

static struct ina_host *host_of(struct sim *sim, u32 node)
{
	return &sim->node[node].host->host;
}

/* Gives a host the first @count endpoints; an odd one gets them backwards. */
static void configure(struct sim *sim, u32 node, const u32 *stated, u32 count)
{
	struct ina_addr addr[ENDPOINTS];
	u32 capacity[ENDPOINTS];

	for (u32 i = 0; i < count; i++) {
		u32 which = node % 2 ? count - 1 - i : i;

		addr[i] = sim_addr(sim->hosts + which);
		capacity[i] = stated[which];
	}
	ina_host_spread(host_of(sim, node), addr, capacity, count);
	sim_host_run(sim, node);
}

static struct sim *start(struct sim_scenario scenario, const u32 *real,
			 const u32 *stated)
{
	struct sim *sim;

	while (real[scenario.one_armed])
		scenario.one_armed++;
	sim = sim_new(&scenario);
	for (u32 i = 0; i < scenario.one_armed; i++) {
		struct sim_node *node = &sim->node[sim->hosts + i];

		sim_link_init(sim, &node->up, scenario.gbps * real[i] / LINK);
		sim_link_init(sim, &node->down, scenario.gbps * real[i] / LINK);
	}
	for (u32 node = 0; scenario.one_armed && node < sim->hosts; node++) {
		while (!host_of(sim, node)->memory)
			sim_run(sim, 10 * INA_US);
		configure(sim, node, stated, scenario.one_armed);
	}
	return sim;
}

static u64 fragments(struct sim *sim)
{
	return host_of(sim, 0)->memory->flow.count.fragments;
}

/* The first job's fragments in each of the @span seconds after @skip more. */
static double rate(struct sim *sim, u32 skip, u32 span)
{
	u64 before;

	sim_run(sim, skip * SECOND);
	before = fragments(sim);
	sim_run(sim, span * SECOND);
	for (u32 node = 0; node < sim->hosts; node++)
		if (sim->node[node].host->wrong)
			return 0;
	return (double)(fragments(sim) - before) / span;
}

static double rate_without(struct sim_scenario scenario)
{
	struct sim *sim;
	double result;

	scenario.slots = 0;
	sim = sim_new(&scenario);
	result = rate(sim, 1, 2);
	sim_free(sim);
	return result;
}

/* With the routes for the endpoints' real capacities, and no moves. */
static double rate_at_best(struct sim_scenario scenario, const u32 *real)
{
	struct sim *sim = start(scenario, real, real);
	u32 count = sim->scenario.one_armed;
	struct ina_addr addr[ENDPOINTS];
	u8 route[INA_COLUMNS_MAX];
	double result;

	for (u32 i = 0; i < count; i++)
		addr[i] = sim_addr(sim->hosts + i);
	ina_spread(RANKS, host_of(sim, 0)->hs.params.columns, real, count,
		   route);
	for (u32 node = 0; node < sim->hosts; node++)
		ina_host_route(host_of(sim, node), addr, count, route, false);
	result = rate(sim, 1, 2);
	sim_free(sim);
	return result;
}

static struct ina_spread_info info_of(struct sim *sim, u32 node)
{
	struct ina_spread_info info;

	ina_host_spread_info(host_of(sim, node), &info);
	return info;
}

FIXTURE(one_armed){};
FIXTURE_SETUP(one_armed)
{
}
FIXTURE_TEARDOWN(one_armed)
{
}

FIXTURE_VARIANT(one_armed)
{
	struct endpoints endpoints;
	double float_share;
};

FIXTURE_VARIANT_ADD(one_armed, unstated){ { { LINK }, { UNSTATED } }, 1 };
FIXTURE_VARIANT_ADD(one_armed, overstated){ { { 2 * LINK }, { 5 * LINK } }, 0 };
FIXTURE_VARIANT_ADD(one_armed, understated){ { { 5 * LINK }, { LINK } }, 0 };
FIXTURE_VARIANT_ADD(one_armed, far_too_slow){ { { LINK / 4 }, { LINK } }, 0 };
FIXTURE_VARIANT_ADD(one_armed, unequal){
	{ { LINK / 2, LINK, 3 * LINK }, { UNSTATED, UNSTATED, UNSTATED } }, 0
};

TEST_F_TIMEOUT(one_armed, endpoints_are_used_as_far_as_they_help, 280)
{
	const struct endpoints *endpoints = &variant->endpoints;
	struct sim_scenario scenario = endless();
	double got, none, best;
	struct sim *sim;

	scenario.float_share = variant->float_share;
	sim = start(scenario, endpoints->real, endpoints->stated);
	got = rate(sim, 10, 4);
	sim_free(sim);
	none = rate_without(scenario);
	best = rate_at_best(scenario, endpoints->real);
	TH_LOG("%.0f fragments/s; %.0f without, %.0f at best", got, none, best);
	EXPECT_GE(got, 0.97 * none);
	EXPECT_GE(got, 0.9 * best);
}

TEST(every_rank_shows_an_endpoint_that_carries_less_than_stated)
{
	const struct endpoints endpoints = { { LINK }, { UNSTATED } };
	struct sim *sim = start(endless(), endpoints.real, endpoints.stated);

	sim_run(sim, 6 * SECOND);
	for (u32 node = 0; node < RANKS; node++) {
		struct ina_spread_info info = info_of(sim, node);

		EXPECT_EQ(RANKS * LINK, info.endpoint[0].expected);
		EXPECT_LT(LINK * 2 / 3, info.endpoint[0].carried);
		EXPECT_GT(LINK * 3 / 2, info.endpoint[0].carried);
		EXPECT_GT(400, info.endpoint[0].share);
		EXPECT_TRUE(ina_ranks_empty(&info.differing));
	}
	sim_free(sim);
}

TEST(load_follows_a_second_job_that_comes_and_goes)
{
	const u32 whole[] = { 6 * LINK, 0 }, half[] = { 3 * LINK, 0 };
	const u32 unstated[] = { UNSTATED };
	struct sim_scenario scenario = endless();
	double alone = rate_at_best(scenario, whole);
	double shared = rate_at_best(scenario, half);
	struct sim *sim;

	scenario.jobs = 2;
	sim = start(scenario, whole, unstated);
	for (u32 node = RANKS; node < sim->hosts; node++)
		sim_stall(sim, node, 2 * SECOND);
	EXPECT_GE(rate(sim, 1, 1), 0.97 * alone);
	EXPECT_GE(rate(sim, 7, 3), 0.9 * shared);
	for (u32 node = RANKS; node < sim->hosts; node++)
		sim_kill(sim, node);
	EXPECT_GE(rate(sim, 9, 1), 0.9 * alone);
	sim_free(sim);
}

TEST(ranks_use_only_the_endpoints_that_all_list)
{
	const u32 all[] = { LINK, LINK, LINK, 0 };
	double best = rate_at_best(endless(), all + 1);

	for (u32 odd = 0; odd < 4; odd += 3) {
		struct sim *sim = start(endless(), all, all);
		struct ina_spread_info info;

		configure(sim, odd, all, 2);
		EXPECT_GE(rate(sim, 1, 2), 0.9 * best);
		info = info_of(sim, 2);
		EXPECT_EQ(0, info.endpoint[2].share);
		EXPECT_EQ(odd ? 0x08 : 0x3e, info.differing.word[0]);

		configure(sim, odd, all, 3);
		sim_run(sim, SECOND / 2);
		info = info_of(sim, 2);
		EXPECT_LT(0, info.endpoint[2].share);
		EXPECT_TRUE(ina_ranks_empty(&info.differing));
		sim_free(sim);
	}
}

/* Loses a third of the contributions to the switch, and no probe. */
static bool drop_some_data(void *context, u32 from, u32 to,
			   const struct ina_packet *packet, u32 size)
{
	return to != RANKS || packet->hdr.type != INA_PKT_CONTRIBUTION ||
	       pick(context, 3);
}

TEST(a_switch_that_loses_much_is_left_alone)
{
	struct sim_scenario scenario = endless();
	double none = rate_without(scenario);
	struct sim *sim;
	u64 state = 1;

	scenario.filter = drop_some_data;
	scenario.context = &state;
	sim = sim_new(&scenario);
	EXPECT_GE(rate(sim, 10, 4), 0.97 * none);
	sim_free(sim);
}

TEST(a_switch_has_all_the_load_again_after_an_outage)
{
	for (u64 span = 30 * INA_MS; span < 2 * SECOND; span *= 7) {
		struct sim_scenario scenario = endless();
		struct sim *sim = sim_new(&scenario);

		sim_run(sim, SECOND / 2);
		sim_restart_endpoints(sim, span);
		sim_run(sim, span + SECOND);
		EXPECT_EQ(1000, info_of(sim, 1).endpoint[0].share);
		sim_free(sim);
	}
}

FIXTURE(in_path){};
FIXTURE_SETUP(in_path)
{
}
FIXTURE_TEARDOWN(in_path)
{
}

FIXTURE_VARIANT(in_path)
{
	u32 racks, bytes, slow_host;
	u64 jitter;
};

FIXTURE_VARIANT_ADD(in_path, plain){ .bytes = 64 << 10 };
FIXTURE_VARIANT_ADD(in_path, in_a_tree){ .racks = 2, .bytes = 64 << 10 };
FIXTURE_VARIANT_ADD(in_path, small_messages){ .bytes = 2048 };
FIXTURE_VARIANT_ADD(in_path, late_ranks){ .bytes = 64 << 10,
					  .jitter = 100 * INA_MS };
FIXTURE_VARIANT_ADD(in_path, a_slow_link){ .bytes = 64 << 10, .slow_host = 3 };

TEST_F(in_path, a_healthy_switch_keeps_all_the_load)
{
	struct sim_scenario scenario = endless();
	struct sim_node *slow;
	struct sim *sim;

	scenario.racks = variant->racks ?: 1;
	scenario.least_bytes = variant->bytes;
	scenario.most_bytes = variant->bytes;
	scenario.jitter = variant->jitter;
	sim = sim_new(&scenario);
	slow = &sim->node[variant->slow_host];
	if (variant->slow_host)
		sim_link_init(sim, &slow->up, scenario.gbps / 4);
	sim_run(sim, 3 * SECOND);
	EXPECT_LT(500, fragments(sim));
	EXPECT_LT(INA_SEARCH_PATIENCE * 2, host_of(sim, 0)->spread_meter.clock);
	EXPECT_EQ(0, host_of(sim, 0)->agreement.serial);
	EXPECT_EQ(1000, info_of(sim, RANKS - 1).endpoint[0].share);
	sim_free(sim);
}

TEST_HARNESS_MAIN
