// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* One switch under a plan, and with a limit to the rate that it merges. */
#include <kselftest_harness.h>

#include <core/endpoint.h>

#define SLOTS 64
#define LEN 1024
#define RANKS 4

static struct ina_switch_job job;
static struct ina_switch sw;
static struct ina_packet last;
static u32 sent_to, packets; /* the first has a bit for each neighbour */

static struct ina_switch_job *find(struct ina_switch *unused, u64 token)
{
	return &job;
}

static void note(struct ina_switch *unused, struct ina_switch_job *of,
		 int neighbour, const struct ina_packet *packet, u32 size)
{
	sent_to |= neighbour == INA_SENDER ? 1U << 31 : 1U << neighbour;
	last = *packet;
	packets++;
}

/* Neighbour i is rank i. */
static void start(void)
{
	sw = (struct ina_switch){
		.slot = calloc(SLOTS, sizeof(*sw.slot)),
		.trace = calloc(SLOTS * ina_traces_per_slot(SLOTS),
				sizeof(*sw.trace)),
		.slots = SLOTS,
		.find = find,
		.send = note,
	};
	for (u32 rank = 0; rank < RANKS; rank++)
		ina_switch_add_neighbour(&job,
					 &(struct ina_ranks){ { 1U << rank } });
}

/* Returns the neighbours that got something. */
static u32 give(u8 type, u8 reducer, u32 seq, u64 ranks, u64 now)
{
	struct ina_packet packet = { .hdr = {
					     .type = type,
					     .reducer = reducer,
					     .seq = seq,
					     .token = 1,
					     .shape = INA_SHAPE(
						     LEN, INA_WORD_SUM, 8),
					     .ranks = { { ranks } },
				     } };

	packet.payload[0] = ranks;
	sent_to = 0;
	ina_switch_input(&sw, &packet, ina_packet_seal(&packet, LEN), false,
			 now);
	return sent_to;
}

static u32 contribute(u8 rank, u8 reducer, u32 seq, u64 now)
{
	return give(INA_PKT_CONTRIBUTION, reducer, seq, 1U << rank, now);
}

/* For reducer 0, ranks 1 and 2 merge. For 1, ranks 2 and 3 are relayed by 0. */
static void start_planned(void)
{
	start();
	job.planned = true;
	job.branch[0] = (struct ina_branch){ { { 0x6 } }, { { 0x6 } } };
	job.branch[1] = (struct ina_branch){ .copies = { { 0xc } } };
	job.toward[1] = 0;
	job.unserved.word[0] = 0xc;
}

TEST(each_reducer_has_its_own_tree)
{
	start_planned();
	EXPECT_EQ(0, contribute(1, 0, 7, 1));
	EXPECT_EQ(0x1, contribute(2, 0, 7, 1));
	EXPECT_EQ(0x6, last.hdr.ranks.word[0]);
	EXPECT_EQ(0x2 + 0x4, last.payload[0]);
	EXPECT_EQ(0x6, give(INA_PKT_RESULT, 0, 7, 0xe, 1));

	EXPECT_EQ(0x1, contribute(2, 1, 8, 1));
	EXPECT_EQ(0x1, contribute(3, 1, 8, 1));
	EXPECT_EQ(0x8, last.hdr.ranks.word[0]);
	EXPECT_EQ(0x8, give(INA_PKT_RESULT, 1, 8, 0x9, 1));
}

TEST(a_reducer_without_a_tree_is_refused)
{
	start_planned();
	EXPECT_EQ(1U << 31, contribute(1, 2, 7, 1));
	EXPECT_TRUE(last.hdr.flags & INA_F_NO_WAY);
	EXPECT_EQ(0xb, last.hdr.ranks.word[0]);
	EXPECT_EQ(0, give(INA_PKT_RESULT, 2, 7, 0xb, 1));
}

TEST(beyond_its_rate_it_passes_contributions_on)
{
	const u32 fragments = 3000;
	const u64 gap = INA_MS;

	start();
	/* One contribution in each gap, of the three that come. */
	job.ps_per_byte = gap * 1000 / LEN;
	for (u32 seq = 0; seq < fragments; seq++)
		for (u32 rank = 1; rank < RANKS; rank++)
			contribute(rank, 0, seq, seq * gap);
	EXPECT_LE(fragments, sw.count.merged);
	EXPECT_GE(fragments + INA_MERGE_BURST / gap + RANKS, sw.count.merged);
	EXPECT_EQ(3 * fragments, sw.count.merged + sw.count.passed);
	EXPECT_EQ(0, sw.tenants.of[0].held);
	EXPECT_LT(2 * fragments, packets);
}

TEST_HARNESS_MAIN
