// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Lanes in a study. To a switch each lane is a job, and so it is here: one with
 * a part of every layer, whose hosts use the links of the first lane's.
 */

#include <math.h>
#include <stdlib.h>

#include <tools/sim/cluster/groups.h>
#include <util/must.h>

#include "lanes.h"

static void add_lane(struct study *split, const struct study_job *job)
{
	struct study_job *lane = &split->job[split->jobs++];

	*lane = *job;
	lane->lanes = 1;
	lane->layer = NULL;
	lane->layers = 0;
	for (u32 i = 0; i < job->layers; i++) {
		struct study_layer layer = job->layer[i];

		layer.bytes = (layer.bytes + job->lanes - 1) / job->lanes;
		study_add_layer(lane, layer);
	}
	for (u32 i = 0; i < lane->stragglers; i++)
		if (lane->straggler[i].rate < 1)
			lane->straggler[i].rate /= job->lanes;
}

struct study *study_split_lanes(const struct study *study)
{
	struct study *split = must_alloc(1, sizeof(*split));
	u32 hosts = 0, added = 0;

	*split = *study;
	split->jobs = 0;
	for (u32 i = 0; i < study->jobs; i++)
		add_lane(split, &study->job[i]);
	for (u32 i = 0; i < study->jobs; i++) {
		const struct study_job *job = &study->job[i];

		for (u32 lane = 1; lane < job->lanes; lane++)
			add_lane(split, job);
		hosts += job->workers + job->reducers;
		added += (job->workers + job->reducers) * (job->lanes - 1);
	}
	/* One-armed endpoints are numbered after all hosts. */
	for (u32 i = 0; i < split->backgrounds; i++) {
		struct study_background *flow = &split->background[i];

		flow->from += flow->from >= hosts ? added : 0;
		flow->to += flow->to >= hosts ? added : 0;
	}
	return split;
}

void sim_join_lanes(struct sim *sim, const struct study *study)
{
	const struct sim_job *lane = &sim->job[study->jobs];

	for (u32 i = 0; i < study->jobs; i++) {
		const struct sim_job *first = &sim->job[i];

		for (u32 left = study->job[i].lanes; --left; lane++) {
			for (u32 rank = 0; rank < lane->ranks; rank++) {
				struct sim_node *node =
					&sim->node[lane->first + rank];

				node->linked_as = first->first + rank;
				node->parent =
					sim->node[node->linked_as].parent;
			}
			sim_job_labels(sim, lane, lane->labels);
		}
	}
}

static void add_up(struct study_job_result *sum,
		   const struct study_job_result *lane, u32 samples)
{
	double completion_s = fmax(sum->completion_s, lane->completion_s);

	sum->finished &= lane->finished;
	sum->iterations = ina_min(sum->iterations, lane->iterations);
	if (!completion_s)
		return;
	sum->gbps = (sum->gbps * sum->completion_s +
		     lane->gbps * lane->completion_s) /
		    completion_s;
	sum->completion_s = completion_s;
	sum->slot_share += lane->slot_share;
	sum->merged += lane->merged;
	sum->most_slots += lane->most_slots;
	for (u32 i = 0; i < samples; i++) {
		struct study_sample *sample = &sum->sample[i];

		sample->link_window += lane->sample[i].link_window;
		sample->aggregator_window += lane->sample[i].aggregator_window;
		sample->slot_share += lane->sample[i].slot_share;
	}
}

void study_add_up_lanes(const struct study *study, struct study_result *result)
{
	const struct study_job_result *lane = &result->job[study->jobs];

	for (u32 i = 0; i < study->jobs; i++) {
		for (u32 left = study->job[i].lanes; --left; lane++)
			add_up(&result->job[i], lane, result->samples);
		result->job[i].merged /= study->job[i].lanes;
	}
}
