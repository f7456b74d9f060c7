// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Dead, stopped and unreachable ranks, and the survivors' agreement. */
#include <kselftest_harness.h>
#include <tools/sim/survivors.h>

#include "runs.h"

#define MINUTE_MS 60000
#define FOR_EVER (60 * MINUTE_MS)

static struct sim_survivor out[INA_RANKS_MAX];

/* The defaults, with a responder on every host. */
static struct sim_survival job_of(u32 ranks, u64 seed)
{
	struct sim_survival s = { .seed = seed,
				  .ranks = ranks,
				  .timeout_ms = 10 * MINUTE_MS,
				  .host_timeout_ms = 10000 };

	ina_ranks_fill(&s.responders, ranks);
	return s;
}

static void add(struct sim_survival *s, struct sim_disruption disruption)
{
	s->disruption[s->disruptions++] = disruption;
}

static bool has_decided(u32 rank)
{
	return !out[rank].killed &&
	       out[rank].members.state == INA_MEMBERS_DECIDED;
}

/* Whether all survivors have decided on one job, and are in it. Gives its size. */
static u32 agreed_size(u32 ranks)
{
	const struct ina_ranks *job = NULL;

	for (u32 r = 0; r < ranks; r++) {
		if (out[r].killed)
			continue;
		job = job ?: &out[r].members.view;
		if (!has_decided(r) || out[r].wrong_pieces ||
		    !ina_ranks_equal(job, &out[r].members.view) ||
		    !ina_ranks_has(job, r))
			return 0;
	}
	return job ? ina_ranks_count(job) : 0;
}

/* The packets of the old job, up to the kill and after, and of the new one. */
static bool sums_are_right(u64 *state, u32 ranks, u32 victim, u32 survivors)
{
	struct sim_scenario scenario = sim_default(*state);
	struct sim_outcome outcome;
	struct totals totals;
	bool right = true;
	struct sim *sim;

	scenario.ranks = ranks;
	scenario.gbps = 0.1;
	scenario.messages = 3;
	scenario.least_bytes = 64;
	scenario.most_bytes = 4096;
	scenario.window = 16;
	scenario.float_share = 0.5;
	scenario.slots = 16 * pick(state, 2);
	sim = sim_new(&scenario);
	do {
		sim_run(sim, 100 * INA_US);
		sim_outcome(sim, victim, &outcome);
	} while (outcome.info.state < INA_STATE_OPEN);
	sim_run(sim, pick(state, 1500) * INA_US);
	sim_kill(sim, victim);
	sim_run(sim, 20 * INA_MS);
	for (u32 host = 0; host < ranks; host++) {
		sim_outcome(sim, host, &outcome);
		right &= !outcome.wrong;
	}
	sim_free(sim);
	scenario.ranks = survivors;
	scenario.messages = 1;
	return right && run_exact(&scenario, &totals);
}

/* The first kill stalls the job. The others come at any step of the shrink. */
TEST(the_survivors_of_1000_seeded_kills_agree)
{
	for (u64 seed = 0; seed < 1000; seed++) {
		u64 state = seed;
		struct sim_survival s = job_of(2 + pick(&state, 5), seed);
		u32 kills = 1 + pick(&state, s.ranks - 1), size;

		s.loss_percent = 15 * pick(&state, 3);
		s.late_percent = 10 * pick(&state, 2);
		s.slowest_call_ms = 300 * pick(&state, 2);
		if (pick(&state, 2))
			s.icmp_filtered = s.responders;
		else if (pick(&state, 2))
			ina_ranks_clear(&s.responders);
		for (u32 i = 0; i < kills; i++)
			add(&s,
			    (struct sim_disruption){
				    SIM_KILL, pick(&state, s.ranks),
				    .after_steps =
					    i ? pick(&state, 5 * s.ranks * i) :
						0 });
		ASSERT_TRUE(sim_survive(&s, MINUTE_MS, out))
		TH_LOG("seed %llu", seed);
		size = agreed_size(s.ranks);
		ASSERT_TRUE(size && size < s.ranks &&
			    sums_are_right(&state, s.ranks,
					   s.disruption[0].rank, size))
		TH_LOG("seed %llu", seed);
	}
}

static bool all_name(u32 ranks, u32 cause, u8 victim, u32 from_ms, u32 to_ms)
{
	bool ok = true;

	for (u32 r = 0; r < ranks; r++)
		ok &= r == victim ||
		      (out[r].fault.cause == cause &&
		       ina_ranks_count(&out[r].fault.ranks) == 1 &&
		       ina_ranks_has(&out[r].fault.ranks, victim) &&
		       out[r].failed_ms >= from_ms &&
		       out[r].failed_ms <= to_ms);
	return ok;
}

TEST(a_death_among_100_ranks_is_named_soon)
{
	struct sim_survival s = job_of(100, 1);

	s.icmp_filtered = s.responders;
	add(&s, (struct sim_disruption){ SIM_KILL, .rank = 77 });
	ASSERT_TRUE(sim_survive(&s, 5000, out));
	EXPECT_TRUE(all_name(100, INA_CAUSE_CLOSED, 77, 0, 1000));
	EXPECT_EQ(99U, agreed_size(100));
}

TEST(a_host_that_has_gone_is_named_after_its_time_out)
{
	struct sim_survival s = job_of(4, 1);

	add(&s, (struct sim_disruption){ SIM_POWER_OFF, .rank = 0 });
	ASSERT_TRUE(sim_survive(&s, MINUTE_MS, out));
	EXPECT_TRUE(all_name(4, INA_CAUSE_SILENT, 0, 10000, 10500));
	EXPECT_EQ(3U, agreed_size(4));
}

TEST(a_stopped_rank_fails_nothing)
{
	for (u32 responders = 0; responders <= 4; responders += 4) {
		struct sim_survival s = job_of(4, 1);

		s.loss_percent = 30;
		ina_ranks_fill(&s.responders, responders);
		add(&s, (struct sim_disruption){ SIM_STOP, 2,
						 .span_ms = MINUTE_MS });
		EXPECT_FALSE(sim_survive(&s, 2 * MINUTE_MS, out));
		for (u32 r = 0; r < s.ranks; r++)
			EXPECT_EQ(0U, out[r].failed_ms);
	}
}

/* The count includes answers. Probing 32 others in each of 20 ticks would take 1280. */
TEST(a_stalled_rank_among_many_sends_little)
{
	struct sim_survival s = job_of(INA_RANKS_MAX, 1);
	u32 sent = 0;

	EXPECT_FALSE(sim_survive(&s, 20 * INA_PROBE_TICK_MS, out));
	for (u32 r = 0; r < s.ranks; r++)
		sent += out[r].datagrams;
	EXPECT_GT(400U, sent / s.ranks);
}

TEST(a_shrink_does_not_wait_for_a_silent_rank_twice)
{
	struct sim_survival s = job_of(3, 1);

	s.timeout_ms = 20000;
	add(&s, (struct sim_disruption){ SIM_STOP, 0, .span_ms = 25000 });
	ASSERT_TRUE(sim_survive(&s, MINUTE_MS, out));
	EXPECT_EQ(INA_MEMBERS_EXCLUDED, out[0].members.state);
	EXPECT_TRUE(has_decided(1) && has_decided(2));
	EXPECT_GT(21000U, out[1].ended_ms);
}

/* The ranks that have decided, as bits, after those of @cut were cut off. */
static u32 winners(enum sim_failure failure, u32 ranks, u32 killed, u32 cut)
{
	struct sim_survival s = job_of(ranks, cut);
	u32 decided = 0;

	for (u32 r = 0; r < ranks; r++) {
		if (killed >> r & 1)
			add(&s, (struct sim_disruption){ SIM_KILL, .rank = r });
		/* After a death, once all have heard of it. */
		if (cut >> r & 1)
			add(&s,
			    (struct sim_disruption){ failure, r, FOR_EVER,
						     killed ? ranks - 1 : 0 });
	}
	if (!sim_survive(&s, MINUTE_MS, out))
		return ~0U;
	for (u32 r = 0; r < ranks; r++)
		decided |= has_decided(r) << r;
	return decided;
}

TEST(only_one_side_of_a_partition_goes_on)
{
	for (enum sim_failure failure = SIM_CUT; failure <= SIM_REJECT;
	     failure++) {
		EXPECT_EQ(0x1cU, winners(failure, 5, 0, 0x03));
		EXPECT_EQ(0x01U, winners(failure, 2, 0, 0x02));
		EXPECT_EQ(0x09U, winners(failure, 4, 0, 0x06));
		/* The dead have no vote, so rank 1 is the lowest of four. */
		EXPECT_EQ(0x12U, winners(failure, 5, 0x01, 0x0c));
	}
}

/* The jobs on which all their members have decided. */
static u32 whole_jobs(u32 ranks)
{
	u32 jobs = 0;

	for (u32 r = 0; r < ranks; r++) {
		const struct ina_ranks *job = &out[r].members.view;
		bool whole = ina_ranks_first(job) == r;

		for (u32 other = 0; other < ranks; other++)
			whole &= !ina_ranks_has(job, other) ||
				 (has_decided(other) &&
				  ina_ranks_equal(job,
						  &out[other].members.view));
		jobs += whole;
	}
	return jobs;
}

TEST(no_mix_of_disruptions_makes_two_jobs_or_a_wait_without_end)
{
	u32 jobs = 0;

	for (u64 seed = 0; seed < 300; seed++) {
		u64 state = seed;
		struct sim_survival s = job_of(3 + pick(&state, 4), seed);

		s.timeout_ms = 2000;
		s.host_timeout_ms = 600;
		s.loss_percent = 10 * pick(&state, 2);
		s.late_percent = 10;
		for (u32 i = 0; i < 3; i++)
			add(&s, (struct sim_disruption){
					pick(&state, 5), pick(&state, s.ranks),
					pick(&state, 4000),
					i * pick(&state, 3 * s.ranks) });
		ASSERT_TRUE(sim_survive(&s, MINUTE_MS, out) &&
			    whole_jobs(s.ranks) <= 1)
		TH_LOG("seed %llu", seed);
		jobs += whole_jobs(s.ranks);
	}
	EXPECT_LT(100U, jobs);
}

TEST_HARNESS_MAIN
