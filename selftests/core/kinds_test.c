// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Messages that carry payload one way only, in the simulator. */

#include "kselftest_harness.h"
#include "runs.h"

#define RANKS 8
#define BYTES (RANKS * 16 * 1408)

static struct sim_scenario of_kind(u32 kind, u32 slots)
{
	struct sim_scenario scenario = sim_default(kind);

	scenario.gbps = 1;
	scenario.wake_delay = 50 * INA_US;
	scenario.slots = slots;
	scenario.kinds = 1 << kind;
	scenario.least_bytes = BYTES;
	scenario.most_bytes = BYTES;
	scenario.messages = 8;
	return scenario;
}

/* Simulated time, in units of the time that a link takes for the messages. */
static double link_times(const struct sim_scenario *scenario,
			 const struct totals *totals)
{
	double ns = 8.0 * scenario->messages * scenario->most_bytes /
		    scenario->gbps;

	printf("# kinds %#x, %u slots: %.3f link times\n", scenario->kinds,
	       scenario->slots, totals->time / ns);
	return totals->time / ns;
}

/* Reducers whose results overtake each other draw a few needless queries. */
static bool about(u64 bytes, u64 least)
{
	return bytes >= least && bytes <= 1.04 * least;
}

static void from_rank_3(void *context, u32 host, u32 index,
			struct ina_message *message)
{
	message->root = 3;
}

static void roots_in_turn(void *context, u32 host, u32 index,
			  struct ina_message *message)
{
	message->root = index % RANKS;
}

FIXTURE(network){};

FIXTURE_VARIANT(network)
{
	u32 slots;
};

FIXTURE_VARIANT_ADD(network, with_a_switch){ 2048 };
FIXTURE_VARIANT_ADD(network, without){ 0 };

FIXTURE_SETUP(network)
{
}

FIXTURE_TEARDOWN(network)
{
}

/* In a ring, each link carries n - 1 blocks. Headers add a sixth. */
TEST_F(network, blocks_cost_what_a_ring_does_and_keep_all_links_busy)
{
	for (u32 kind = INA_KIND_ALLGATHER; kind <= INA_KIND_REDUCE_SCATTER;
	     kind++) {
		struct sim_scenario scenario = of_kind(kind, variant->slots);
		u64 ring = (u64)scenario.messages * BYTES / RANKS * (RANKS - 1);
		struct totals totals;

		ASSERT_TRUE(run_exact(&scenario, &totals));
		EXPECT_TRUE(about(totals.payload_sent, ring) ||
			    about(totals.payload_received, ring));
		EXPECT_LE(totals.payload_sent, 1.04 * ring);
		EXPECT_LE(totals.payload_received, 1.04 * ring);
		EXPECT_TRUE(link_times(&scenario, &totals) < 1.35 * 7 / 8);
	}
}

TEST_F(network, small_messages_with_roots_in_turn_keep_all_links_busy)
{
	for (u32 kind = INA_KIND_BROADCAST; kind <= INA_KIND_REDUCE; kind++) {
		struct sim_scenario scenario = of_kind(kind, variant->slots);
		struct totals totals;

		scenario.edit = roots_in_turn;
		scenario.least_bytes = 4 * 1408;
		scenario.most_bytes = scenario.least_bytes;
		scenario.messages = 32 * RANKS;
		scenario.in_flight = 4 * RANKS;
		ASSERT_TRUE(run_exact(&scenario, &totals));
		EXPECT_TRUE(link_times(&scenario, &totals) < 1.35 * 7 / 8);
	}
}

TEST_F(network, nobody_moves_more_than_one_copy_to_or_from_a_root)
{
	for (u32 kind = INA_KIND_BROADCAST; kind <= INA_KIND_REDUCE; kind++) {
		struct sim_scenario scenario = of_kind(kind, variant->slots);
		u64 volume = (u64)scenario.messages * BYTES;
		struct totals totals;

		scenario.edit = from_rank_3;
		ASSERT_TRUE(run_exact(&scenario, &totals));
		EXPECT_TRUE(about(totals.payload_sent, volume));
		EXPECT_TRUE(about(totals.payload_received, volume));
		EXPECT_TRUE(link_times(&scenario, &totals) < 1.25);
	}
}

static const struct quarrel {
	u8 kind[4], root[4];
	const char *says[2];
} quarrels[] = {
#define B INA_KIND_BROADCAST
#define R INA_KIND_REDUCE
#define G INA_KIND_ALLGATHER
#define S INA_KIND_REDUCE_SCATTER
	{ { B, B, B, B }, { 1, 1, 1, 2 }, { "from rank 1", "from rank 2" } },
	/* Two groups, between which no contribution passes. */
	{ { B, B, B, B }, { 0, 0, 3, 3 }, { "from rank 0", "from rank 3" } },
	{ { R, R, R, R }, { 1, 1, 2, 2 }, { "to rank 1", "to rank 2" } },
	{ { R, R, R, R }, { 2, 2, 1, 1 }, { "to rank 1", "to rank 2" } },
	{ { B, B, R, B }, { 2, 2, 2, 2 }, { "a broadcast", "a reduce" } },
	{ { G, S, G, G }, {}, { "an allgather", "a reduce-scatter" } },
	{ { B, 0, 0, 0 }, {}, { "a broadcast", "an allreduce" } },
};

static void quarrel(void *context, u32 host, u32 index,
		    struct ina_message *message)
{
	const struct quarrel *how = context;

	if (index != 2)
		return;
	message->kind = how->kind[host];
	message->root = how->root[host];
}

TEST_F(network, ranks_that_disagree_on_kind_or_root_all_get_both)
{
	for (u32 i = 0; i < 2 * ARRAY_SIZE(quarrels); i++) {
		struct sim_scenario scenario = sim_default(i);
		const struct quarrel *how = &quarrels[i / 2];
		struct sim_outcome outcome;
		struct sim *sim;

		scenario.ranks = 4;
		scenario.slots = variant->slots;
		scenario.faults.loss = i % 2 * 0.05;
		scenario.least_bytes = 4096;
		scenario.most_bytes = 4096;
		scenario.edit = quarrel;
		scenario.context = (void *)how;
		sim = sim_new(&scenario);
		/* Long before the time-out. */
		ASSERT_TRUE(sim_run(sim, 10 * SECOND));
		for (u32 host = 0; host < scenario.ranks; host++) {
			sim_outcome(sim, host, &outcome);
			EXPECT_EQ(2, outcome.received);
			EXPECT_EQ(INA_CAUSE_MISMATCH, outcome.fault.cause);
			EXPECT_NE(NULL, strstr(outcome.error, how->says[0]));
			EXPECT_NE(NULL, strstr(outcome.error, how->says[1]));
		}
		sim_free(sim);
	}
}

TEST_HARNESS_MAIN
