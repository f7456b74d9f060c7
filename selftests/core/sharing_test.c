// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Jobs that share a switch, in small studies. */

#include <tools/sim/config/study.h>
#include <tools/sim/study/run.h>

#include "kselftest_harness.h"

#define MB 1000000

/* Jobs of four and a reducer, which send for 10 ms on links of 10 Gbit/s. */
static struct study *small_study(u32 jobs, u32 slots)
{
	struct study *study = study_new();

	study->network.gbps = 10;
	study->network.round_trip = 100 * INA_US;
	study->network.slots = slots;
	study->duration = 10 * INA_MS;
	while (jobs--) {
		struct study_job *job = study_add_job(study, "job");

		job->workers = 4;
		job->reducers = 1;
		job->iterations = 0;
		job->jitter = 100 * INA_US;
		study_add_layer(job, (struct study_layer){ .bytes = 100 * MB });
	}
	return study;
}

/* The result lasts until the next run. */
static const struct study_result *run(struct study *study,
				      enum study_policy policy)
{
	static struct study_result *result;
	char error[STUDY_ERROR_BYTES];

	free(result);
	study->policy = policy;
	result = study_run(study, NULL, NULL, error);
	if (!result) {
		printf("# %s\n", error);
		abort();
	}
	return result;
}

static void slow_down(struct study_job *job, double rate)
{
	job->straggler[job->stragglers++] =
		(struct study_straggler){ .worker = 3, .rate = rate };
}

static void set_priority(struct study_job *job, u32 priority)
{
	job->priorities = STUDY_PRIORITY_FIXED;
	job->priority = priority;
}

/* The harness prints operands as integers. */
#define EXPECT_BETWEEN(value, least, most)               \
	do {                                             \
		double got = (value);                    \
		EXPECT_TRUE(got >= (least) && got <= (most)) \
		TH_LOG("%s is %g", #value, got);         \
	} while (0)

TEST(an_iteration_takes_its_computation_and_its_bytes)
{
	struct study *study = small_study(1, 2048);
	struct study_job *job = study->job;
	/* The front layer has no sum to wait for, so its passes hide others. */
	double ms = 3 + 1 + 8e-6 * MB / 10 * 1514 / 1408 + 0.1 + 2;

	study->tune.window_init = 200;
	study->duration = 0;
	job->start = INA_MS;
	job->iterations = 2;
	job->jitter = 0;
	job->straggler[job->stragglers++] =
		(struct study_straggler){ .rate = 1, .delay = 3 * INA_MS };
	job->layer[0] = (struct study_layer){ 0, INA_MS / 4, INA_MS / 4 };
	study_add_layer(job, (struct study_layer){ MB, 2 * INA_MS, INA_MS });
	EXPECT_BETWEEN(run(study, STUDY_DEFAULT)->job[0].completion_s * 500,
		       0.99 * ms, 1.01 * ms);
	study_free(study);
}

TEST(background_traffic_takes_its_part_of_a_link)
{
	struct study *study = small_study(1, 2048);

	study->background[study->backgrounds++] =
		(struct study_background){ .from = 4, .to = 0, .gbps = 5 };
	EXPECT_BETWEEN(run(study, STUDY_DEFAULT)->job[0].gbps, 3.5, 4.9);
	study_free(study);
}

FIXTURE(words){};
FIXTURE_SETUP(words)
{
}
FIXTURE_TEARDOWN(words)
{
}

FIXTURE_VARIANT(words)
{
	bool floats;
	u32 reducers;
};

FIXTURE_VARIANT_ADD(words, integers){ false, 1 };
/* Without a dedicated reducer, so that the switch answers. */
FIXTURE_VARIANT_ADD(words, floats){ true, 0 };

static struct study *study_of(const FIXTURE_VARIANT(words) * variant, u32 jobs,
			      u32 slots)
{
	struct study *study = small_study(jobs, slots);

	study->floats = variant->floats;
	for (u32 i = 0; i < jobs; i++)
		study->job[i].reducers = variant->reducers;
	return study;
}

TEST_F(words, every_policy_finishes_in_racks_that_drop_packets)
{
	struct study *study = study_of(variant, 3, 32);

	study->network.racks = 2;
	study->network.queue = 24;
	study->duration = 0;
	for (u32 i = 0; i < study->jobs; i++) {
		study->job[i].reducers = i;
		study->job[i].iterations = 2;
		study->job[i].layer[0].bytes = MB / 4;
	}
	for (u32 policy = 0; policy < STUDY_POLICIES; policy++) {
		const struct study_result *result = run(study, policy);

		/* A partition's small windows fill no queue. */
		EXPECT_EQ(policy != STUDY_PARTITION, result->drops > 0);
		for (u32 i = 0; i < study->jobs; i++)
			EXPECT_EQ(2, result->job[i].iterations);
	}
	study_free(study);
}

TEST_F(words, a_straggler_leaves_the_slots_to_a_healthy_job)
{
	struct study *study = study_of(variant, 2, 450);
	const struct study_result *result;
	double healthy, straggler;

	study->duration = 40 * INA_MS;
	study->tune.window_init = 200;
	slow_down(&study->job[1], 0.1);
	result = run(study, STUDY_ATP);
	healthy = result->job[0].gbps;
	straggler = result->job[1].gbps;
	EXPECT_BETWEEN(result->job[1].slot_share, 0.3,
		       variant->floats ? 0.55 : 0.45);
	result = run(study, STUDY_DEFAULT);
	EXPECT_BETWEEN(result->job[0].gbps, 8.8, 9.3);
	EXPECT_BETWEEN(result->job[0].gbps / healthy,
		       variant->floats ? 1.15 : 1.3, 4);
	EXPECT_BETWEEN(result->job[1].gbps / straggler, 0.95, 1.05);
	EXPECT_BETWEEN(result->job[1].slot_share, 0, 0.05);
	study_free(study);
}

TEST(lanes_fill_a_path_that_one_window_cannot)
{
	struct study *study = small_study(1, 16384);

	study->network.round_trip = 2 * INA_MS;
	study->duration = 60 * INA_MS;
	study->job[0].workers = 2;
	EXPECT_BETWEEN(run(study, STUDY_DEFAULT)->job[0].gbps, 1, 5.8);
	study->job[0].lanes = 4;
	EXPECT_BETWEEN(run(study, STUDY_DEFAULT)->job[0].gbps, 6.5, 9.3);
	study_free(study);
}

TEST(lost_packets_cost_a_study_a_little)
{
	struct study *study = small_study(1, 2048);
	double lossless = run(study, STUDY_DEFAULT)->job[0].gbps;

	study->network.loss = 0.01;
	EXPECT_BETWEEN(run(study, STUDY_DEFAULT)->job[0].gbps / lossless, 0.6,
		       0.99);
	study_free(study);
}

TEST_F(words, the_higher_priority_gets_the_contended_slots)
{
	struct study *study = study_of(variant, 2, 24);

	for (u32 i = 0; i < study->jobs; i++)
		slow_down(&study->job[i], 0.2);
	for (u32 high = 0; high < study->jobs; high++) {
		const struct study_job_result *job;

		set_priority(&study->job[high], 255);
		set_priority(&study->job[!high], 1);
		job = run(study, STUDY_DEFAULT)->job;
		EXPECT_BETWEEN(job[!high].slot_share / job[high].slot_share, 0,
			       0.5);
	}
	study_free(study);
}

TEST(preemption_shortens_jobs_whose_workers_start_apart)
{
	struct study *study = small_study(4, 450);
	double atp;

	study->duration = 0;
	study->tune.window_init = 200;
	for (u32 i = 0; i < study->jobs; i++) {
		study->job[i].workers = 8;
		study->job[i].iterations = 1;
		study->job[i].jitter = INA_MS;
		study->job[i].layer[0].bytes = 3 * MB;
	}
	atp = run(study, STUDY_ATP)->mean_completion_s;
	EXPECT_BETWEEN(atp / run(study, STUDY_DEFAULT)->mean_completion_s, 1.1,
		       4);
	study_free(study);
}

TEST_F(words, equal_jobs_share_evenly_and_the_lowest_priority_finishes)
{
	struct study *study = study_of(variant, 4, 32);

	EXPECT_BETWEEN(run(study, STUDY_DEFAULT)->jain, 0.95, 1);
	for (u32 i = 0; i < study->jobs; i++)
		set_priority(&study->job[i], i ? 255 : 1);
	study->job[0].iterations = 1;
	study->job[0].layer[0].bytes = MB;
	EXPECT_TRUE(run(study, STUDY_DEFAULT)->job[0].finished);
	study_free(study);
}

TEST_F(words, a_job_stays_within_its_quota)
{
	struct study *study = study_of(variant, 1, 450);

	slow_down(study->job, 0.5);
	EXPECT_GT(run(study, STUDY_DEFAULT)->job[0].most_slots, 40);
	study->job[0].tenancy.quota = 10;
	EXPECT_EQ(10, run(study, STUDY_DEFAULT)->job[0].most_slots);
	study_free(study);
}

TEST_F(words, weights_shift_shares_and_idle_slots_serve_others)
{
	struct study *study = study_of(variant, 2, 24);
	const struct study_job_result *job;

	for (u32 i = 0; i < study->jobs; i++)
		slow_down(&study->job[i], 0.2);
	job = run(study, STUDY_DEFAULT)->job;
	EXPECT_BETWEEN(job[0].slot_share / job[1].slot_share, 0.67, 1.5);
	study->job[0].tenancy.weight = 3 * INA_WEIGHT_DEFAULT;
	job = run(study, STUDY_DEFAULT)->job;
	EXPECT_BETWEEN(job[0].slot_share / job[1].slot_share,
		       variant->floats ? 1.8 : 2, 4);
	study->job[0].start = study->duration;
	EXPECT_EQ(24, run(study, STUDY_DEFAULT)->job[1].most_slots);
	EXPECT_EQ(12, run(study, STUDY_PARTITION)->job[1].most_slots);
	study_free(study);
}

static u64 evictions_at(struct study *study, u32 priority, u32 cap)
{
	set_priority(&study->job[0], priority);
	study->job[0].tenancy.priority_max = cap;
	return run(study, STUDY_DEFAULT)->switched.evictions;
}

TEST_F(words, asking_for_more_than_the_highest_priority_gains_nothing)
{
	struct study *study = study_of(variant, 2, 24);
	u64 modest;

	slow_down(&study->job[1], 0.2);
	set_priority(&study->job[1], 100);
	modest = evictions_at(study, 2, 255);
	EXPECT_EQ(modest, evictions_at(study, 255, 2));
	EXPECT_NE(modest, evictions_at(study, 255, 255));
	study_free(study);
}

/* A switch's answers overtake the results of what it has passed on. */
TEST(floats_at_a_contended_switch_are_no_slower_than_without_one)
{
	struct study *study = small_study(4, 0);
	double none;

	study->floats = true;
	for (u32 i = 0; i < study->jobs; i++)
		study->job[i].reducers = 0;
	none = run(study, STUDY_NONE)->job[0].gbps;
	for (u32 slots = 4; slots <= 64; slots *= 4) {
		const struct study_result *result;

		study->network.slots = slots;
		result = run(study, STUDY_DEFAULT);
		EXPECT_BETWEEN(result->job[0].gbps / none, 0.98, 1.5);
		EXPECT_LT(result->switched.queries,
			  result->switched.contributions / 50);
	}
	study_free(study);
}

TEST(a_study_past_a_limit_is_refused_with_the_cause)
{
	struct study *study = small_study(1, 450);
	char error[STUDY_ERROR_BYTES];

	study->job[0].workers = 300;
	EXPECT_EQ(NULL, study_run(study, NULL, NULL, error));
	EXPECT_STREQ(
		"job job: the number of workers is 300, and must be from 2 to 256",
		error);
	study_free(study);
}

TEST_HARNESS_MAIN
