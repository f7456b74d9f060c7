// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* A path breaks in mid-job, and every rank's error names the host or the path. */

#include <core/owner/explain.h>
#include <tools/sim/sim.h>

#include "kselftest_harness.h"
#include "runs.h"

enum loses {
	LOSES_FULL,
	LOSES_DATA,
	LOSES_ALL
};

enum direction {
	OUT = 1,
	IN,
	BOTH
};

struct breakage {
	u32 ranks;
	bool has_switch;
	enum loses loses;
	enum direction direction;
	u32 host, peer; /* the path's other end, or NOBODY for all paths */
	u32 second; /* another host that breaks alike, or NOBODY */
	u32 packets; /* so many pass first, once all ranks send */
	u32 sending; /* a bit for each rank whose flow has opened */
};

static bool on_path(const struct breakage *b, u32 near, u32 far)
{
	return (near == b->host || near == b->second) &&
	       (b->peer == NOBODY || far == b->peer);
}

static bool passes(void *context, u32 from, u32 to,
		   const struct ina_packet *packet, u32 size)
{
	struct breakage *b = context;

	if (b->packets) {
		if (packet->hdr.type == INA_PKT_CONTRIBUTION && from < b->ranks)
			b->sending |= 1 << from;
		b->packets -= b->sending + 1 == 1U << b->ranks;
		return true;
	}
	if (!(b->direction & OUT && on_path(b, from, to)) &&
	    !(b->direction & IN && on_path(b, to, from)))
		return true;
	if (b->loses == LOSES_FULL)
		return size < 1000;
	return b->loses == LOSES_DATA && packet->hdr.type > INA_PKT_RESULT;
}

/* Whether all ranks fail with @cause and @words, and name @least among @most. */
static bool blames(struct breakage b, u32 cause, const char *words, u64 least,
		   u32 most)
{
	struct sim_scenario scenario = small_job(b.packets + b.host);
	u32 packets = b.packets;
	struct sim *sim;
	bool right;

	scenario.ranks = b.ranks;
	scenario.slots = b.has_switch ? scenario.slots : 0;
	scenario.float_share = b.host % 2;
	scenario.messages = 8;
	scenario.least_bytes = 32768;
	scenario.most_bytes = 32768;
	scenario.filter = passes;
	scenario.context = &b;
	sim = sim_new(&scenario);
	right = sim_run(sim, 20 * SECOND);
	for (u32 host = 0; right && host < b.ranks; host++) {
		struct sim_outcome outcome;
		u64 named;

		sim_outcome(sim, host, &outcome);
		named = outcome.fault.ranks.word[0];
		right = (outcome.fault.cause == cause ||
			 (cause == INA_CAUSE_SILENT && b.peer == NOBODY &&
			  outcome.fault.cause == INA_CAUSE_CUT_OFF)) &&
			(named & least) == least &&
			ina_count_bits(named) <= most && !outcome.wrong &&
			strstr(outcome.error, words);
		if (!right)
			printf("# %u ranks, switch %d, host %u, direction %d, after %u: rank %u: %s\n",
			       b.ranks, b.has_switch, b.host, b.direction,
			       packets, host, outcome.error);
	}
	sim_free(sim);
	return right;
}

#define HOST_CASES 24

/* With and without a switch, in each direction, on each of the first hosts. */
static struct breakage host_case(u32 i, enum loses loses)
{
	return (struct breakage){ .ranks = i / 6 == 2 ? 3 : 4 + i % 5,
				  .has_switch = i % 2,
				  .loses = loses,
				  .direction = 1 + i % 3,
				  .host = i / 6,
				  .peer = NOBODY,
				  .second = NOBODY,
				  .packets = 100 + 7 * i };
}

TEST(a_hosts_mtu_shrinks)
{
	for (u32 i = 0; i < HOST_CASES; i++) {
		struct breakage b = host_case(i, LOSES_FULL);

		EXPECT_TRUE(blames(b, INA_CAUSE_MTU,
				   "exchanges small packets but none of 1500",
				   1 << b.host, 1));
	}
}

TEST(a_host_is_cut_off)
{
	for (u32 i = 0; i < HOST_CASES; i++) {
		struct breakage b = host_case(i, LOSES_ALL);

		EXPECT_TRUE(blames(b, INA_CAUSE_SILENT, "firewall", 1 << b.host,
				   1));
	}
}

/* Where only one fragment shows it, its reducer is the path's other end. */
TEST(a_hosts_firewall_drops_data_and_lets_pings_through)
{
	for (u32 i = 0; i < HOST_CASES; i++) {
		struct breakage b = host_case(i, LOSES_DATA);

		EXPECT_TRUE(blames(b, INA_CAUSE_STALLED, "no data", 1 << b.host,
				   2));
	}
}

TEST(the_path_of_one_pair_breaks)
{
	static const u32 causes[] = { [LOSES_FULL] = INA_CAUSE_MTU,
				      [LOSES_DATA] = INA_CAUSE_STALLED,
				      [LOSES_ALL] = INA_CAUSE_SILENT };

	for (u32 i = 0; i < 18; i++) {
		struct breakage b = { .ranks = 5,
				      .loses = i % 3,
				      .direction = 1 + i / 3 % 3,
				      .host = i / 9,
				      .peer = 3,
				      .second = NOBODY,
				      .packets = 100 + 7 * i };

		EXPECT_TRUE(blames(b, causes[b.loses], "the path between them",
				   1 << b.host | 1 << b.peer, 2));
	}
}

TEST(of_two_ranks_neither_can_tell_whose_mtu_shrank)
{
	struct breakage b = host_case(0, LOSES_FULL);

	b.ranks = 2;
	EXPECT_TRUE(blames(b, INA_CAUSE_MTU, "the path between them", 3, 2));
}

TEST(the_mtus_of_two_hosts_shrink)
{
	struct breakage b = host_case(2, LOSES_FULL);

	b.second = 4;
	EXPECT_TRUE(blames(b, INA_CAUSE_MTU, "1500", 1 << 0 | 1 << 4, 2));
}

TEST(a_host_that_is_narrow_from_the_start_names_itself)
{
	for (u32 i = 0; i < HOST_CASES; i += 5) {
		struct breakage b = host_case(i, LOSES_FULL);

		b.packets = 0;
		EXPECT_TRUE(blames(b, INA_CAUSE_MTU, "1500", 1 << b.host, 1));
	}
}

TEST_HARNESS_MAIN
