// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Layouts and their sums, against the simulator's recursion over labels. */

#include <tools/sim/sim.h>
#include <tools/sim/verify/floats.h>

#include "kselftest_harness.h"
#include "runs.h"

#define LEN 64
#define SEEDS 400

struct job {
	u32 ranks;
	struct ina_labels labels[INA_RANKS_MAX];
	struct ina_layout layout;
	u64 state; /* for pick() */
};

static void pick_job(struct job *job, u64 seed, u32 ranks)
{
	*job = (struct job){ .ranks = ranks, .state = ina_scramble(seed) };
	for (u32 rank = 0; rank < ranks; rank++)
		for (u32 i = 0; i < INA_GROUP_LEVELS && pick(&job->state, 7);
		     i++)
			job->labels[rank].of[i] =
				1 + pick(&job->state, 1 + seed % 3);
	ina_layout_make(&job->layout, job->labels, ranks);
}

TEST(the_example_in_the_header)
{
	const struct ina_labels labels[] = { { { 7 } }, { { 3 } }, { { 7 } },
					     { { 3 } }, { { 7 } }, {} };
	const u8 position[] = { 0, 3, 1, 4, 2, 5 },
		 shared[] = { 1, 1, 0, 1, 0 };
	struct ina_layout layout;

	ina_layout_make(&layout, labels, ARRAY_SIZE(labels));
	EXPECT_EQ(0, memcmp(position, layout.position, sizeof(position)));
	for (u32 at = 0; at < sizeof(shared); at++)
		EXPECT_EQ(shared[at], ina_layout_shared(&layout, at));
	EXPECT_TRUE(ina_layout_valid(&layout, 6));
	EXPECT_FALSE(ina_layout_valid(&layout, 3));
	layout.position[5] = 0;
	EXPECT_FALSE(ina_layout_valid(&layout, 6));
}

TEST(of_all_sets_of_ranks_just_the_groups_are_found)
{
	static struct job job;

	for (u64 seed = 0; seed < SEEDS; seed++) {
		pick_job(&job, seed, 1 + seed % 10);
		ASSERT_TRUE(ina_layout_valid(&job.layout, job.ranks));
		for (u64 bits = 1; bits < 1U << job.ranks; bits++) {
			const struct ina_ranks set = { { bits } };
			struct ina_positions span;
			bool found = ina_layout_find(&job.layout, job.ranks,
						     &set, &span);

			ASSERT_EQ(sim_is_group(job.labels, job.ranks, &set),
				  found);
			if (!found)
				continue;
			ASSERT_EQ(job.layout.position[ina_ranks_first(&set)],
				  span.first);
			ASSERT_EQ(ina_ranks_count(&set), span.count);
		}
	}
}

static struct ina_message pick_message(struct job *job)
{
	static const u8 ops[] = { INA_WORD_SUM, INA_WORD_MEAN, INA_WORD_MIN,
				  INA_WORD_MAX };
	u32 format = pick(&job->state, 4);

	return (struct ina_message){
		.bytes = LEN,
		.op = ops[pick(&job->state, 4)],
		.width = 2 << format % 3,
		.type = format == 3 ? INA_WORD_BFLOAT : INA_WORD_FLOAT,
	};
}

/* The positions of a group that a random rank is in, or of that rank. */
static struct ina_positions pick_group(struct job *job)
{
	u32 rank = pick(&job->state, job->ranks);
	u32 depth = 1 + pick(&job->state, 3);
	struct ina_positions span;
	struct ina_ranks set = {};

	ina_ranks_add(&set, rank);
	for (u32 other = 0; other < job->ranks; other++)
		if (job->labels[rank].of[depth - 1] &&
		    !memcmp(&job->labels[rank], &job->labels[other],
			    depth * sizeof(u32)))
			ina_ranks_add(&set, other);
	ina_layout_find(&job->layout, job->ranks, &set, &span);
	return span;
}

/* Begins the sum of @span, with the words of each of its ranks but @absent. */
static void gather(struct ina_operands *sum, const struct job *job,
		   const struct sim_floats *floats, struct ina_positions span,
		   u32 absent)
{
	static u64 words[INA_RANKS_MAX][LEN / 8];

	ina_operands_begin(sum, &job->layout, job->ranks, span,
			   ina_message_desc(floats->message), LEN);
	for (u32 rank = 0; rank < job->ranks; rank++) {
		struct ina_positions at = { job->layout.position[rank], 1 };

		sim_floats_of(words[rank], floats, rank);
		if (rank != absent && (u32)(at.first - span.first) < span.count)
			ina_operands_put(sum, at, words[rank]);
	}
}

TEST(a_sum_has_the_models_bits_whichever_groups_were_added_before)
{
	static struct ina_operands sum;
	static struct job job;

	for (u64 seed = 0; seed < SEEDS; seed++) {
		u64 due[LEN / 8], got[LEN / 8], group[3][LEN / 8];
		u32 ranks = seed % 50 ? 2 + seed % 23 : INA_RANKS_MAX;
		struct ina_positions all = { 0, ranks }, span[3];
		struct ina_message message;
		struct sim_floats floats = { .message = &message,
					     .seed = seed,
					     .ranks = ranks,
					     .labels = job.labels };

		pick_job(&job, seed, ranks);
		message = pick_message(&job);
		sim_floats_result(due, &floats);
		for (u32 i = 0; i < seed % 4; i++) {
			span[i] = pick_group(&job);
			gather(&sum, &job, &floats, span[i], ranks);
			ASSERT_TRUE(ina_operands_add(&sum, group[i]));
		}
		gather(&sum, &job, &floats, all, ranks);
		for (u32 i = 0; i < seed % 4; i++)
			ina_operands_put(&sum, span[i], group[i]);
		ASSERT_TRUE(ina_operands_add(&sum, got));
		ASSERT_EQ(0, memcmp(due, got, LEN)) TH_LOG("seed %llu", seed);

		gather(&sum, &job, &floats, all, pick(&job.state, ranks));
		ASSERT_FALSE(ina_operands_add(&sum, got));
	}
}

/* If they did not, no run could detect a sum that was made in the wrong groups. */
TEST(the_models_bits_depend_on_the_groups)
{
	const struct ina_labels flat[6] = {},
				racks[6] = { [3] = { { 1 } }, [4] = { { 1 } } };

	for (u32 format = 0; format < 4; format++) {
		const struct ina_message message = {
			.bytes = INA_PAYLOAD_MIN,
			.op = INA_WORD_SUM,
			.width = 2 << format % 3,
			.type = format == 3 ? INA_WORD_BFLOAT : INA_WORD_FLOAT,
		};
		struct sim_floats floats = { .message = &message, .ranks = 6 };
		u64 sum[2][INA_PAYLOAD_MIN / 8];

		for (u32 i = 0; i < 2; i++) {
			floats.labels = i ? racks : flat;
			sim_floats_result(sum[i], &floats);
		}
		EXPECT_NE(0, memcmp(sum[0], sum[1], sizeof(sum[0])));
	}
}

TEST_HARNESS_MAIN
