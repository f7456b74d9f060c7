// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Which rank an error names, in cases where healthy ranks look faulty too. */

#include <core/owner/explain.h>
#include <tools/sim/sim.h>

#include "kselftest_harness.h"
#include "runs.h"

static struct sim_scenario patient_job(bool *on)
{
	struct sim_scenario scenario = small_job(1);

	scenario.tune.timeout_ms = 20000;
	scenario.slots = 0;
	scenario.context = on;
	return scenario;
}

static bool mute_2(void *on, u32 from, u32 to, const struct ina_packet *packet,
		   u32 size)
{
	return from != 2 || !*(bool *)on;
}

TEST(rank_0_dies_before_a_slow_rank_has_joined)
{
	bool on = true;
	struct sim_scenario scenario = patient_job(&on);
	struct sim *sim;

	scenario.filter = mute_2;
	sim = sim_new(&scenario);
	sim_run(sim, SECOND);
	sim_kill(sim, 0);
	on = false;
	EXPECT_TRUE(all_fail(sim, 0, INA_CAUSE_SILENT, "rank 0 (node 0) sent"));
}

TEST(rank_0_gives_up_on_a_missing_rank_somewhat_before_the_others)
{
	struct sim_scenario scenario = patient_job(NULL);
	struct sim *sim = sim_new(&scenario);

	sim->node[0].host->host.hs.deadline -= 8 * SECOND;
	sim_kill(sim, 2);
	EXPECT_TRUE(all_fail(sim, 2, INA_CAUSE_ABSENT, "rank 2 did not join"));
}

static bool no_welcome_for_3(void *on, u32 from, u32 to,
			     const struct ina_packet *packet, u32 size)
{
	return to != 3 || packet->hdr.type != INA_PKT_WELCOME || !*(bool *)on;
}

TEST(a_rank_whose_welcome_was_lost_learns_of_an_abort)
{
	bool on = true;
	struct sim_scenario scenario = patient_job(&on);
	struct sim *sim;

	scenario.filter = no_welcome_for_3;
	sim = sim_new(&scenario);
	sim_run(sim, 10 * INA_MS);
	sim_abort(sim, 1);
	sim_run(sim, 10 * INA_MS);
	on = false;
	EXPECT_TRUE(sim_run(sim, SECOND));
	EXPECT_TRUE(all_fail(sim, NOBODY, INA_CAUSE_ABORTED,
			     "rank 1 (node 1) aborted"));
}

static bool count_calls(void *calls, u32 from, u32 to,
			const struct ina_packet *packet, u32 size)
{
	*(u32 *)calls += from == 1 && to == 3;
	return to != 3 || packet->hdr.type != INA_PKT_PING;
}

TEST(a_slow_connectivity_check_pings_less_often)
{
	struct sim_scenario scenario = patient_job(NULL);
	struct sim *sim;
	u32 calls = 0;

	scenario.filter = count_calls;
	scenario.context = &calls;
	sim = sim_new(&scenario);
	sim_run(sim, 10 * INA_MS);
	sim_kill(sim, 3);
	sim_run(sim, 16 * SECOND);
	calls = 0;
	sim_run(sim, 2 * SECOND);
	EXPECT_LE(3, calls);
	EXPECT_GE(5, calls);
	EXPECT_TRUE(all_fail(sim, 3, INA_CAUSE_SILENT, "rank 3 (node 3) sent"));
}

static bool small_from_1_to_2(void *context, u32 from, u32 to,
			      const struct ina_packet *packet, u32 size)
{
	return from != 1 || to != 2 || size == sizeof(packet->hdr);
}

TEST(a_rank_dies_after_a_few_full_size_pings_were_lost)
{
	struct sim_scenario scenario = patient_job(NULL);
	struct sim *sim;

	scenario.filter = small_from_1_to_2;
	sim = sim_new(&scenario);
	sim_run(sim, 700 * INA_MS);
	sim_kill(sim, 1);
	EXPECT_TRUE(all_fail(sim, 1, INA_CAUSE_SILENT, "rank 1 (node 1) sent"));
}

/* Rank 3's own view is kept from the others. */
static bool no_result_for_3(void *context, u32 from, u32 to,
			    const struct ina_packet *packet, u32 size)
{
	return (to != 3 || packet->hdr.type != INA_PKT_RESULT) &&
	       (from != 3 || packet->hdr.type != INA_PKT_ABORT);
}

static void from_rank_0(void *context, u32 host, u32 index,
			struct ina_message *message)
{
	message->kind = INA_KIND_BROADCAST;
	message->bytes = 8;
}

static struct sim *broadcasts_that_miss_3(u32 messages)
{
	struct sim_scenario scenario = patient_job(NULL);

	scenario.messages = messages;
	scenario.in_flight = 1;
	scenario.filter = no_result_for_3;
	scenario.edit = from_rank_0;
	return sim_new(&scenario);
}

TEST(a_reducer_closes_and_dies_while_it_owes_a_result)
{
	struct sim *sim = broadcasts_that_miss_3(1);
	struct sim_outcome outcome;

	sim_run(sim, SECOND);
	sim_kill(sim, 0);
	EXPECT_TRUE(sim_run(sim, 40 * SECOND));
	sim_outcome(sim, 3, &outcome);
	EXPECT_EQ(INA_CAUSE_SILENT, outcome.fault.cause);
	EXPECT_EQ(1 << 0, outcome.fault.ranks.word[0]);
	sim_free(sim);
}

TEST(a_rank_that_waits_for_a_result_is_not_late)
{
	struct sim *sim = broadcasts_that_miss_3(2);
	struct sim_outcome outcome;

	EXPECT_TRUE(sim_run(sim, 40 * SECOND));
	for (u32 host = 0; host < 3; host++) {
		sim_outcome(sim, host, &outcome);
		EXPECT_EQ(INA_CAUSE_STALLED, outcome.fault.cause);
		EXPECT_TRUE(ina_ranks_has(&outcome.fault.ranks, 3));
	}
	sim_free(sim);
}

static struct ina_host *host_of(struct sim *sim, u32 node)
{
	return &sim->node[node].host->host;
}

/* Host 3 is to be refused, and the others to go without it. */
static bool refused(struct sim *sim, int err, const char *words)
{
	struct sim_outcome outcome;

	sim_run(sim, SECOND);
	sim_outcome(sim, 3, &outcome);
	return all_fail(sim, 3, INA_CAUSE_ABSENT, "rank 3 did not join") &&
	       ina_fault_errno(&outcome.fault) == err &&
	       strstr(outcome.error, words);
}

TEST(a_wrong_key_size_or_rank_is_refused_and_told_which)
{
	struct sim_scenario scenario = small_job(1);
	struct sim *sim = sim_new(&scenario);

	host_of(sim, 3)->hs.job.key[INA_KEY_BYTES - 1] = 1;
	EXPECT_TRUE(refused(sim, -EACCES, "wrong key"));
	sim = sim_new(&scenario);
	host_of(sim, 3)->hs.job.size = 5;
	EXPECT_TRUE(refused(sim, -EINVAL, "size is 5, but rank 0 says 4"));
	sim = sim_new(&scenario);
	host_of(sim, 3)->hs.rank = 2;
	host_of(sim, 3)->hs.hello_at += 100 * INA_MS;
	EXPECT_TRUE(refused(sim, -EADDRINUSE, "already joined"));
}

TEST(an_applications_reason_for_an_abort_reaches_all)
{
	struct ina_fault why = { .cause = INA_CAUSE_LATE, .value = 77 };
	struct sim_scenario scenario = small_job(1);
	struct sim *sim = sim_new(&scenario);
	struct sim_outcome outcome;

	sim_run(sim, 20 * INA_MS);
	ina_host_relay(host_of(sim, 2), &why, sim->now);
	why.value++;
	ina_host_relay(host_of(sim, 2), &why, sim->now);
	sim_host_run(sim, 2);
	EXPECT_TRUE(sim_run(sim, 2 * SECOND));
	for (u32 host = 0; host < 4; host++) {
		sim_outcome(sim, host, &outcome);
		EXPECT_EQ(-ECONNABORTED, ina_fault_errno(&outcome.fault));
		EXPECT_EQ(INA_CAUSE_LATE, outcome.fault.relayed);
		EXPECT_EQ(77, outcome.fault.value);
	}
	sim_free(sim);
}

TEST_HARNESS_MAIN
