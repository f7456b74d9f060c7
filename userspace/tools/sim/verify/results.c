// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What a rank gives to a message, and whether what it gets back is right. */

#include <stdlib.h>

#include <tools/sim/cluster/groups.h>
#include <util/must.h>

#include "floats.h"
#include "integers.h"
#include "messages.h"
#include "results.h"

/* What all ranks of a job make of a message together. */
struct sim_expected {
	u32 index; /* from 1; 0 before the first */
	u64 words[];
};

/* A message at one host. */
struct delivery {
	struct sim *sim;
	struct sim_job *job;
	const struct ina_message *message;
	u32 index;
	u64 seed;
	const u8 *got;
};

static struct sim_floats floats_of(const struct sim *sim,
				   const struct ina_message *message, u64 seed)
{
	return (struct sim_floats){
		.message = message,
		.seed = seed,
		.ranks = sim->scenario.ranks - sim->scenario.dedicated,
		.exact = sim->scenario.exact_floats,
	};
}

void sim_contribution(const struct sim *sim, u64 *to,
		      const struct ina_message *message, u64 seed, u32 rank)
{
	struct sim_floats floats = floats_of(sim, message, seed);

	if (message->type)
		sim_floats_of(to, &floats, rank);
	else
		sim_words(to, message->bytes, seed, rank);
}

static void model(const struct delivery *delivery, u64 *to,
		  const struct ina_labels *labels)
{
	const struct ina_message *message = delivery->message;
	struct sim_floats floats =
		floats_of(delivery->sim, message, delivery->seed);

	floats.labels = labels;
	if (message->type) {
		sim_floats_result(to, &floats);
		return;
	}
	sim_words(to, message->bytes, delivery->seed, 0);
	for (u32 rank = 1; rank < floats.ranks; rank++)
		sim_words_combine(to, message, delivery->seed, rank);
}

/* The expected result, computed when the first rank receives the message. */
static const u8 *expected_words(const struct delivery *delivery)
{
	const struct sim_scenario *scenario = &delivery->sim->scenario;
	size_t bytes = sizeof(struct sim_expected) + sim_span_bytes(scenario);
	struct sim_job *job = delivery->job;
	struct sim_expected *due;

	if (!job->due)
		job->due = must_alloc(scenario->in_flight, bytes);
	due = (void *)job->due + delivery->index % scenario->in_flight * bytes;
	if (due->index != delivery->index + 1)
		model(delivery, due->words, job->labels);
	due->index = delivery->index + 1;
	return (u8 *)due->words;
}

/* Under a plan, each fragment has the bits of one of these reducers' groups. */
static bool planned_right(const struct delivery *delivery, u32 reducer, u32 end,
			  u32 from, u32 bytes)
{
	const struct sim_node *root =
		&delivery->sim->node[delivery->job->first];
	u32 payload = root->host->host.hs.params.payload;
	u32 fragments = (bytes + payload - 1) / payload, wrong = fragments;
	u8 *words = must_alloc(1, delivery->message->bytes + 8);
	bool *right = must_alloc(fragments + 1, sizeof(*right));
	struct ina_labels labels[INA_RANKS_MAX];

	for (; reducer < end && wrong; reducer++) {
		sim_plan_labels(delivery->sim, delivery->job, reducer, labels);
		model(delivery, (u64 *)words, labels);
		for (u32 i = 0; i < fragments; i++) {
			u32 at = from + i * payload;

			if (right[i])
				continue;
			right[i] = !memcmp(delivery->got + at, words + at,
					   ina_min(payload, from + bytes - at));
			wrong -= right[i];
		}
	}
	free(right);
	free(words);
	return !wrong;
}

static bool is_contribution(const struct delivery *delivery, u32 rank, u32 from,
			    u32 bytes)
{
	u8 *words = must(reallocarray(NULL, 1, delivery->message->bytes + 8));
	bool same;

	sim_contribution(delivery->sim, (u64 *)words, delivery->message,
			 delivery->seed, rank);
	same = !memcmp(delivery->got + from, words + from, bytes);
	free(words);
	return same;
}

/* Whether the part of a message whose root or reducer is @home is right at @rank. */
static bool part_right(const struct delivery *delivery, u32 rank, u32 home,
		       u32 from, u32 bytes)
{
	u32 kind = delivery->message->kind;

	if (kind == INA_KIND_BROADCAST || kind == INA_KIND_ALLGATHER)
		return is_contribution(delivery, home, from, bytes);
	if (kind != INA_KIND_ALLREDUCE && rank != home)
		return is_contribution(delivery, rank, from, bytes);
	if (delivery->sim->scenario.planned && delivery->message->type)
		return planned_right(delivery, home,
				     kind == INA_KIND_ALLREDUCE ?
					     delivery->job->ranks :
					     home + 1,
				     from, bytes);
	return !memcmp(delivery->got + from, expected_words(delivery) + from,
		       bytes);
}

bool sim_result_right(struct sim *sim, u32 node, u32 index,
		      const struct ina_message *message, const void *got)
{
	struct sim_job *job = &sim->job[sim->node[node].job];
	const struct delivery delivery = {
		sim, job, message, index, sim_message_seed(sim, node, index),
		got
	};
	u32 parts = job->ranks - job->dedicated, bytes = message->bytes / parts;
	u32 rank = node - job->first;

	if (message->kind != INA_KIND_ALLGATHER &&
	    message->kind != INA_KIND_REDUCE_SCATTER)
		return part_right(&delivery, rank, message->root, 0,
				  message->bytes);
	for (u32 home = 0; home < parts; home++)
		if (!part_right(&delivery, rank, home, home * bytes, bytes))
			return false;
	return true;
}
