// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The application in a study: a worker of a data-parallel training job. */

#include <math.h>

#include <tools/sim/cluster/usage.h>
#include <tools/sim/net/random.h>

#include "training.h"

#define WORD_BYTES 4

static const struct study_job *plan_of(const struct sim *sim, u32 node)
{
	return &sim->study->job[sim->node[node].job];
}

static const struct study_layer *layer_at(const struct study_job *plan,
					  const struct sim_cursor *cursor)
{
	return &plan->layer[plan->layers - 1 - cursor->layer];
}

static u64 bytes_left(const struct study_job *plan,
		      const struct sim_cursor *cursor)
{
	return ((layer_at(plan, cursor)->bytes + WORD_BYTES - 1) &
		-WORD_BYTES) -
	       cursor->bytes;
}

/* Jitter does not depend on the order of events, so all policies see the same. */
static void begin_iteration(struct sim *sim, u32 node, u64 at)
{
	const struct study_job *plan = plan_of(sim, node);
	struct sim_rank *rank = sim->node[node].rank;
	u64 chance = sim_mix(sim_mix(sim->job[sim->node[node].job].token) +
			     ((u64)rank->flow->rank << 32) + rank->iteration);

	rank->posted = (struct sim_cursor){};
	rank->received = rank->posted;
	rank->forward = 0;
	rank->end_at = 0;
	rank->post_at = at + rank->delay + chance % (plan->jitter + 1) +
			layer_at(plan, &rank->posted)->backward;
}

void sim_training_begin(struct sim *sim, u32 node)
{
	const struct study_job *plan = plan_of(sim, node);
	struct sim_rank *rank = sim->node[node].rank;

	rank->post_at = INA_NEVER;
	if (rank->flow->rank >= plan->workers)
		return;
	for (u32 i = 0; i < plan->stragglers; i++) {
		const struct study_straggler *straggler = &plan->straggler[i];

		if (straggler->worker != rank->flow->rank)
			continue;
		rank->delay += straggler->delay;
		if (straggler->rate < 1)
			rank->byte_time =
				sim->node[node].up.byte_time / straggler->rate;
	}
	begin_iteration(sim, node, SIM_EPOCH + plan->start);
}

/*
 * A priority after DSA. It grows as the job nears its end, toward the front layer,
 * and with the ratio of communication to computation. A doubling of any adds 8.
 */
static u8 dsa_priority(const struct sim *sim, u32 node)
{
	const struct sim_job *job = &sim->job[sim->node[node].job];
	const struct sim_rank *rank = sim->node[node].rank;
	const struct study_job *plan = plan_of(sim, node);
	double left = plan->iterations ?
			      (plan->iterations - rank->iteration) *
				      (job->computation + job->communication) :
			      sim->study->duration;
	double front =
		(double)plan->layers / (plan->layers - rank->posted.layer);
	double ratio = job->communication /
		       fmax(job->computation, job->communication / 16);

	return fmin(fmax(128 + 8 * log2(1e9 / left * front * ratio), 1), 255);
}

static u8 priority(const struct sim *sim, u32 node)
{
	const struct study_job *plan = plan_of(sim, node);

	if (plan->priorities == STUDY_PRIORITY_FIXED)
		return plan->priority;
	if (plan->priorities == STUDY_PRIORITY_DSA ||
	    study_policies[sim->scenario.policy].dsa_priorities)
		return dsa_priority(sim, node);
	return 0;
}

/* Streams a ready gradient through the ring. False if it has to wait. */
static bool post_layer(struct sim *sim, u32 node)
{
	const struct study_job *plan = plan_of(sim, node);
	struct sim_rank *rank = sim->node[node].rank;
	struct ina_flow *flow = rank->flow;
	u32 most = flow->ring_bytes / 4 / flow->params.payload *
		   flow->params.payload;

	while (bytes_left(plan, &rank->posted)) {
		struct ina_message message = {
			.bytes = ina_min(bytes_left(plan, &rank->posted), most),
			.op = INA_WORD_SUM,
			.width = WORD_BYTES,
			.type = sim->study->floats ? INA_WORD_FLOAT : 0,
		};

		if (rank->in_ring + message.bytes > flow->ring_bytes)
			return false;
		message.priority = priority(sim, node);
		if (ina_sender_post(flow, &message, 0, sim->now))
			return false;
		rank->in_ring += message.bytes;
		rank->posted.bytes += message.bytes;
	}
	return true;
}

static void post(struct sim *sim, u32 node)
{
	const struct study_job *plan = plan_of(sim, node);
	struct sim_rank *rank = sim->node[node].rank;

	while (sim->now >= rank->post_at && post_layer(sim, node)) {
		rank->posted =
			(struct sim_cursor){ .layer = rank->posted.layer + 1 };
		if (rank->posted.layer < plan->layers) {
			rank->post_at +=
				layer_at(plan, &rank->posted)->backward;
			continue;
		}
		rank->end_at = ina_max(
			rank->end_at,
			rank->post_at + sim->job[sim->node[node].job].forward);
		rank->post_at = INA_NEVER;
	}
}

/*
 * Steps over the layers whose sums are complete. A layer's forward pass cannot
 * start before its sum, and delays those of the layers behind it.
 */
static void pass_layers(struct sim *sim, u32 node)
{
	const struct study_job *plan = plan_of(sim, node);
	struct sim_rank *rank = sim->node[node].rank;
	struct sim_cursor *cursor = &rank->received;

	while (cursor->layer < rank->posted.layer &&
	       !bytes_left(plan, cursor)) {
		rank->forward += layer_at(plan, cursor)->forward;
		if (cursor->bytes)
			rank->end_at =
				ina_max(rank->end_at, sim->now + rank->forward);
		*cursor = (struct sim_cursor){ .layer = cursor->layer + 1 };
	}
}

static void receive(struct sim *sim, u32 node)
{
	struct sim_rank *rank = sim->node[node].rank;
	struct ina_message message;

	while (ina_sender_result(rank->flow, &message)) {
		ina_sender_forget_result(rank->flow);
		rank->in_ring -= message.bytes;
		rank->received.bytes += message.bytes;
		pass_layers(sim, node);
	}
}

bool sim_training_next(struct sim *sim, u32 node)
{
	struct sim_job *job = &sim->job[sim->node[node].job];
	struct sim_rank *rank = sim->node[node].rank;

	if (++rank->iteration != plan_of(sim, node)->iterations) {
		begin_iteration(sim, node, sim->now);
		return true;
	}
	if (!--job->working && sim->running) {
		job->end_at = sim->now;
		job->held_time_at_end = sim_held_time(sim, job);
		sim->running--;
	}
	return false;
}

bool sim_training_has_all(const struct sim *sim, u32 node)
{
	return sim->node[node].rank->received.layer ==
	       plan_of(sim, node)->layers;
}

bool sim_train(struct sim *sim, u32 node)
{
	struct sim_rank *rank = sim->node[node].rank;
	u32 posted = rank->flow->messages_posted;

	receive(sim, node);
	post(sim, node);
	rank->ring_full = sim->now >= rank->post_at;
	pass_layers(sim, node);
	return posted != rank->flow->messages_posted;
}
