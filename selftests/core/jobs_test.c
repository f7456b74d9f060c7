// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Ranks that fail, disagree or are late, and foreign packets, in the simulator. */

#include <core/owner/explain.h>

#include "kselftest_harness.h"
#include "runs.h"

TEST(a_rank_never_starts)
{
	struct sim_scenario scenario = small_job(1);
	struct sim *sim = sim_new(&scenario);

	sim_kill(sim, 2);
	EXPECT_TRUE(all_fail(sim, 2, INA_CAUSE_ABSENT,
			     "rank 2 did not join within 3 s"));
	sim = sim_new(&scenario);
	sim_kill(sim, 0);
	EXPECT_TRUE(all_fail(sim, 0, INA_CAUSE_SILENT, "rank 0 (node 0) sent"));
}

TEST(a_rank_dies_in_mid_message)
{
	for (u32 seed = 0; seed < 12; seed++) {
		struct sim_scenario scenario = small_job(seed);
		struct sim *sim;

		scenario.slots = seed % 2 * 64;
		sim = sim_new(&scenario);
		sim_run(sim, (10 + seed) * INA_MS);
		sim_kill(sim, 1);
		EXPECT_TRUE(all_fail(sim, 1, INA_CAUSE_SILENT,
				     "rank 1 (node 1) sent nothing for 3 s"));
	}
}

TEST(an_application_stops_but_its_owner_answers)
{
	struct sim_scenario scenario = small_job(1);
	struct sim *sim = sim_new(&scenario);

	sim_stall(sim, 3, 5 * SECOND);
	EXPECT_TRUE(all_fail(sim, NOBODY, INA_CAUSE_LATE,
			     "rank 3 (node 3) did not send"));
}

TEST(an_abort_reaches_all_at_once)
{
	struct sim_scenario scenario = small_job(1);
	struct sim *sim = sim_new(&scenario);

	sim_run(sim, 20 * INA_MS);
	sim_abort(sim, 2);
	EXPECT_TRUE(sim_run(sim, 100 * INA_MS));
	EXPECT_TRUE(all_fail(sim, NOBODY, INA_CAUSE_ABORTED,
			     "rank 2 (node 2) aborted"));
}

TEST(a_straggler_is_named_and_is_not_loss)
{
	struct sim_scenario scenario = small_job(1);
	struct sim *sim = sim_new(&scenario);
	struct sim_outcome outcome;
	u32 window = scenario.tune.window_init;
	struct totals totals;

	sim_stall(sim, 3, 2 * SECOND);
	sim_run(sim, SECOND);
	sim_outcome(sim, 0, &outcome);
	EXPECT_EQ(1 << 3, outcome.info.awaited.word[0]);
	EXPECT_GT(outcome.info.counters.timeouts, 0);
	EXPECT_EQ(window, outcome.info.link_window);
	ASSERT_TRUE(finish_exact(sim, &scenario, &totals));
	EXPECT_EQ(0, totals.count.lost);
	EXPECT_LE(totals.count.resent, scenario.ranks);
	EXPECT_LT(totals.count.queries, 100);
}

static void differ(void *context, u32 host, u32 index,
		   struct ina_message *message)
{
	const u32 *how = context;

	message->op = INA_WORD_SUM;
	message->width = 4;
	message->bytes = 8000;
	if (host != *how / 8 % 4 || index != 2)
		return;
	if (*how % 8 == 0)
		message->bytes = 0;
	else if (*how % 8 == 1)
		message->bytes = 60000;
	else if (*how % 8 == 2)
		message->op = INA_WORD_MAX;
	else if (*how % 8 == 3)
		message->width = 8;
	else
		message->tag = 0xabc;
}

TEST(ranks_that_disagree_all_get_both_values_and_no_sum)
{
	static const char *const odd[] = { "sent 0 bytes", "sent 60000 bytes",
					   "max of", "64-bit", "tag 0xabc" };

	for (u32 how = 0; how < 128; how++) {
		struct sim_scenario scenario = small_job(how);
		struct sim_outcome outcome;
		struct sim *sim;

		if (how % 8 >= ARRAY_SIZE(odd))
			continue;
		scenario.slots = how / 32 % 2 * 64;
		scenario.faults.loss = how / 64 ? 0.02 : 0;
		scenario.edit = differ;
		scenario.context = &how;
		sim = sim_new(&scenario);
		ASSERT_TRUE(sim_run(sim, 6 * SECOND));
		for (u32 host = 0; host < scenario.ranks; host++) {
			sim_outcome(sim, host, &outcome);
			EXPECT_EQ(2, outcome.received);
			EXPECT_NE(NULL, strstr(outcome.error, odd[how % 8]));
			EXPECT_NE(
				NULL,
				strstr(outcome.error,
				       "8000 bytes (sum of 32-bit words, tag 0x2)"));
		}
		ASSERT_TRUE(
			all_fail(sim, NOBODY, INA_CAUSE_MISMATCH, "disagree"));
	}
}

static void differ_at_once(void *context, u32 host, u32 index,
			   struct ina_message *message)
{
	message->tag = host == 2;
}

static bool delay_meeting_of_0(void *context, u32 from, u32 to,
			       const struct ina_packet *packet, u32 size)
{
	u32 *answers = context;

	return from != 3 || to || packet->hdr.type != INA_PKT_PING ||
	       size == sizeof(packet->hdr) || ++*answers > 4;
}

TEST(a_rank_that_is_still_connecting_opens_before_it_learns_of_a_mismatch)
{
	struct sim_scenario scenario = small_job(1);
	struct sim_outcome outcome;
	struct sim *sim;
	u32 answers = 0;

	scenario.context = &answers;
	scenario.edit = differ_at_once;
	scenario.filter = delay_meeting_of_0;
	sim = sim_new(&scenario);
	ASSERT_TRUE(sim_run(sim, 6 * SECOND));
	sim_outcome(sim, 0, &outcome);
	/* Only a flow that has reached all other ranks probes its endpoint. */
	EXPECT_EQ(1, outcome.info.endpoints_up);
	EXPECT_TRUE(all_fail(sim, NOBODY, INA_CAUSE_MISMATCH, "disagree"));
}

static bool lose_first_results_for_1(void *context, u32 from, u32 to,
				     const struct ina_packet *packet, u32 size)
{
	u32 *left = context;

	if (to != 1 || packet->hdr.type != INA_PKT_RESULT || !*left)
		return true;
	--*left;
	return false;
}

TEST(ranks_that_are_done_stay_for_one_whose_last_result_is_lost)
{
	u32 answers = 0;

	for (u32 seed = 0; seed < 4; seed++) {
		struct sim_scenario scenario = small_job(seed);
		struct totals totals;
		u32 losses = 8;

		scenario.messages = 1;
		scenario.least_bytes = 8;
		scenario.most_bytes = 8;
		scenario.filter = lose_first_results_for_1;
		scenario.context = &losses;
		EXPECT_TRUE(run_exact(&scenario, &totals));
		answers += 8 - losses;
	}
	EXPECT_GE(answers, 8);
}

static bool narrow_1_to_2(void *context, u32 from, u32 to,
			  const struct ina_packet *packet, u32 size)
{
	return from != 1 || to != 2 || size <= *(u32 *)context;
}

TEST(a_narrow_path_names_the_mtu_and_a_closed_one_the_peer)
{
	struct sim_scenario scenario = small_job(1);
	u32 most = 1000;

	scenario.filter = narrow_1_to_2;
	scenario.context = &most;
	EXPECT_TRUE(all_fail(sim_new(&scenario), NOBODY, INA_CAUSE_MTU,
			     "1500 bytes"));
	most = 0;
	EXPECT_TRUE(all_fail(sim_new(&scenario), NOBODY, INA_CAUSE_SILENT,
			     "firewall"));
}

struct recording {
	u32 count;
	struct {
		u32 from, to, size;
		struct ina_packet packet;
	} item[600];
};

static bool record(void *context, u32 from, u32 to,
		   const struct ina_packet *packet, u32 size)
{
	struct recording *tape = context;

	if (tape->count < ARRAY_SIZE(tape->item)) {
		tape->item[tape->count].from = from;
		tape->item[tape->count].to = to;
		tape->item[tape->count].size = size;
		memcpy(&tape->item[tape->count++].packet, packet, size);
	}
	return true;
}

TEST(a_dead_runs_packets_do_not_enter_its_successor)
{
	struct sim_scenario scenario = small_job(1);
	static struct recording tape;
	struct totals totals;
	struct sim *sim;

	scenario.wrap = true; /* so both runs use the same sequence numbers */
	scenario.slots = 0;
	scenario.filter = record;
	scenario.context = &tape;
	ASSERT_TRUE(run_exact(&scenario, &totals));

	scenario.seed++;
	scenario.filter = NULL;
	scenario.jitter = INA_MS;
	sim = sim_new(&scenario);
	for (u32 round = 0; round < 20; round++) {
		for (u32 i = 0; i < tape.count; i++)
			sim_inject(sim, tape.item[i].from, tape.item[i].to,
				   &tape.item[i].packet, tape.item[i].size);
		sim_run(sim, INA_MS);
	}
	ASSERT_TRUE(finish_exact(sim, &scenario, &totals));
	EXPECT_GT(totals.count.foreign, tape.count);
}

TEST(malformed_packets_are_counted_and_dropped)
{
	struct sim_scenario scenario = small_job(1);
	static struct recording tape;
	struct ina_packet good, bad[8];
	struct totals totals;
	struct sim *sim;
	u32 sizes[8];

	scenario.slots = 0;
	scenario.filter = record;
	scenario.context = &tape;
	sim = sim_new(&scenario);
	do {
		sim_run(sim, 10 * INA_US);
		good = tape.item[tape.count - 1].packet;
	} while (good.hdr.type != INA_PKT_CONTRIBUTION);

	for (u32 i = 0; i < 8; i++)
		bad[i] = good;
	bad[0].hdr.type = (INA_WIRE_VERSION + 1) << 4;
	bad[1].hdr.type = INA_PKT_QUERY; /* with a payload */
	ina_ranks_clear(&bad[2].hdr.ranks);
	ina_ranks_add(&bad[3].hdr.ranks, 200);
	bad[4].hdr.seq += 4 * INA_WINDOW_MAX;
	for (u32 i = 0; i < 8; i++)
		sizes[i] = ina_packet_set_check(&bad[i], 1408);
	bad[5].payload[17] ^= 1;
	sizes[6] -= INA_GRANULE;
	sizes[7] = 3;
	for (u32 i = 0; i < 8; i++)
		sim_inject(sim, 0, good.hdr.reducer, &bad[i], sizes[i]);
	ASSERT_TRUE(finish_exact(sim, &scenario, &totals));
	EXPECT_EQ(8, totals.count.malformed);
}

TEST_HARNESS_MAIN
