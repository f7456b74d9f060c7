// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* One switch under a plan, and with a limit to the rate that it merges. */
#include <kselftest_harness.h>

#include <core/switch/endpoint.h>

#define SLOTS 64
#define TRACES 256
#define ROOM 100
#define LEN 1024
#define RANKS 4

static struct ina_served_job served;
static struct ina_switch_job *const job = &served.tables;
static struct ina_switch sw;
static struct ina_packet last;
static u32 sent_to, packets; /* the first has a bit for each neighbour */

static struct ina_served_job *find(struct ina_switch *unused, u64 token)
{
	return &served;
}

static void note(struct ina_switch *unused, struct ina_served_job *of,
		 int neighbour, const struct ina_packet *packet, u32 size)
{
	sent_to |= neighbour == INA_SENDER ? 1U << 31 : 1U << neighbour;
	memcpy(&last, packet, size);
	packets++;
}

static struct ina_held *hold(struct ina_switch *unused,
			     const struct ina_packet *packet, u32 size)
{
	struct ina_held *held = malloc(sizeof(*held) + size);

	held->packet = memcpy(held + 1, packet, size);
	sw.room--;
	return held;
}

static void release(struct ina_switch *unused, struct ina_held *held)
{
	sw.room++;
	free(held);
}

static struct ina_packet *new_result(struct ina_switch *unused,
				     struct ina_served_job *of, u32 size)
{
	static struct ina_packet result;

	return &result;
}

static void note_result(struct ina_switch *unused, struct ina_served_job *of,
			const struct ina_ranks *neighbours,
			const struct ina_packet *packet, u32 size)
{
	for (struct ina_ranks left = *neighbours; !ina_ranks_empty(&left);)
		note(&sw, of, ina_ranks_pop(&left), packet, size);
}

/* Neighbour i is rank i. */
static void start(void)
{
	static const struct ina_switch_ops ops = { find,       note,
						   hold,       release,
						   new_result, note_result };
	static struct ina_trace trace[SLOTS * TRACES];
	static struct ina_kept kept[SLOTS * TRACES];
	static struct ina_held *held[SLOTS];
	static struct ina_slot slot[SLOTS];
	static struct ina_tenants tenants;

	sw = (struct ina_switch){
		.ops = &ops,
		.slot = slot,
		.held = held,
		.trace = trace,
		.kept = kept,
		.tenants = &tenants,
		.slots = SLOTS,
		.traces_per_slot = TRACES,
		.room = ROOM,
	};
	for (u32 rank = 0; rank < RANKS; rank++)
		ina_switch_add_neighbour(job,
					 &(struct ina_ranks){ { 1U << rank } });
	served.ranks = RANKS;
	ina_served_refresh(&served);
}

/* Returns the neighbours that got something. */
static u32 give(u8 type, u8 reducer, u32 seq, u64 ranks, u64 now)
{
	struct ina_packet packet = { .hdr = {
					     .type = type,
					     .reducer = reducer,
					     .seq = seq,
					     .token = 1,
					     .desc = INA_DESC(LEN, INA_WORD_SUM,
							      8),
					     .ranks = { { ranks } },
				     } };

	packet.payload[0] = ranks;
	sent_to = 0;
	ina_switch_input(&sw, &packet, ina_packet_set_check(&packet, LEN),
			 false, now);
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
	job->planned = true;
	job->branch[0] = (struct ina_branch){ { { 0x6 } }, { { 0x6 } } };
	job->branch[1] = (struct ina_branch){ .copies = { { 0xc } } };
	job->toward[1] = 0;
	job->unserved.word[0] = 0xc;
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
	job->ps_per_byte = gap * 1000 / LEN;
	for (u32 seq = 0; seq < fragments; seq++)
		for (u32 rank = 1; rank < RANKS; rank++)
			contribute(rank, 0, seq, seq * gap);
	EXPECT_LE(fragments, sw.count.merged);
	EXPECT_GE(fragments + INA_MERGE_BURST / gap + RANKS, sw.count.merged);
	EXPECT_EQ(3 * fragments, sw.count.merged + sw.count.passed);
	EXPECT_EQ(0, sw.tenants->of[0].held);
	EXPECT_LT(2 * fragments, packets);
}

TEST_HARNESS_MAIN
