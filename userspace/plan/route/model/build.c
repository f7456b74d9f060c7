// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Picks a request's peers, and numbers its trees and limits. */
#include <math.h>
#include <stdlib.h>

#include <linux/ina_wire.h>

#include "build.h"
#include "ties.h"

#define ENDPOINTS_MAX 1024
#define ENDPOINTS_LEAST 32
/* Each endpoint stores a route_step for every node. This bounds their total. */
#define STEPS_MAX (16 << 20)

struct scale {
	double most, exponents;
	u32 count;
};

static void note_rate(struct scale *scale, double gbps)
{
	if (gbps > 0 && isfinite(gbps)) {
		scale->most = fmax(scale->most, gbps);
		scale->exponents += ilogb(gbps);
		scale->count++;
	}
}

static void choose_unit(struct model *model)
{
	const struct cluster *cluster = model->cluster;
	struct scale scale = {};

	for (u32 i = 0; i < cluster->link_count; i++)
		note_rate(&scale, cluster->links[i].gbps);
	for (u32 i = 0; i < cluster->node_count; i++) {
		note_rate(&scale, cluster->nodes[i].aggregate_gbps);
		note_rate(&scale, cluster->nodes[i].ingress_gbps);
	}
	if (!scale.count)
		note_rate(&scale, 1);
	/*
	 * Somewhat under a typical rate, and a power of two so that scaling is
	 * exact.
	 */
	model->unit = ldexp(1, lround(scale.exponents / scale.count) - 1);
	model->ceiling = 1e4 * scale.most / model->unit;
}

static u16 add_peer(struct model *model, u32 node)
{
	if (model->peer_of[node] == NO_PEER) {
		model->peer_of[node] = model->peer_count;
		plan_append(model->peers, model->peer_count)->node = node;
	}
	return model->peer_of[node];
}

static void add_job(struct model *model, const struct route_demand *demand)
{
	struct model_job *job = plan_append(model->jobs, model->job_count);
	const u32 *reducers = demand->reducer_count ? demand->reducers :
						      demand->workers;
	u32 dedicated = 0, turn;

	job->worker_count = demand->worker_count;
	job->workers = must_alloc(job->worker_count, sizeof(*job->workers));
	for (u32 i = 0; i < job->worker_count; i++)
		job->workers[i] = add_peer(model, demand->workers[i]);
	job->first_tree = model->tree_count;
	job->tree_count = demand->reducer_count ?: demand->worker_count;
	for (u32 i = 0; i < job->tree_count; i++) {
		struct model_tree *tree =
			plan_append(model->trees, model->tree_count);

		tree->job = model->job_count - 1;
		tree->reducer = add_peer(model, reducers[i]);
		for (u32 rank = 0; rank < job->worker_count; rank++)
			tree->reducer_works |= job->workers[rank] ==
					       tree->reducer;
		tree->senders = job->worker_count - tree->reducer_works;
		dedicated += !tree->reducer_works;
		model->flow_count += tree->senders;
	}
	/* The number of columns that the handshake will give the job. */
	turn = ina_min(dedicated ?: job->worker_count, INA_COLUMNS_MAX) ?: 1;
	job->columns = INA_COLUMNS_MAX / turn * turn;
}

/*
 * Adds the endpoints as peers. If there are too many, only those nearest to the
 * ranks.
 */
static void add_endpoints(struct model *model)
{
	const struct cluster *cluster = model->cluster;
	u32 most = ina_min(ina_max(STEPS_MAX / cluster->node_count,
				   ENDPOINTS_LEAST),
			   ENDPOINTS_MAX);
	u32 *queue = must_alloc(cluster->node_count, sizeof(*queue));
	bool *seen = must_alloc(cluster->node_count, sizeof(*seen));
	u32 queued = 0;

	for (; queued < model->peer_count; queued++) {
		queue[queued] = model->peers[queued].node;
		seen[queue[queued]] = true;
	}
	for (u32 i = 0; i < queued && model->endpoint_count < most; i++) {
		const struct cluster_node *node = &cluster->nodes[queue[i]];

		if (node->aggregate_gbps > 0)
			*plan_append(model->endpoints, model->endpoint_count) =
				add_peer(model, queue[i]);
		for (u32 k = 0; k < node->link_count; k++) {
			u32 far = cluster_other_end(
				&cluster->links[node->links[k]], queue[i]);

			if (!seen[far])
				queue[queued++] = far;
			seen[far] = true;
		}
	}
	model->has_all_endpoints = true;
	for (u32 i = 0; i < cluster->node_count; i++)
		if (cluster->nodes[i].aggregate_gbps > 0 &&
		    model->peer_of[i] == NO_PEER)
			model->has_all_endpoints = false;
	free(queue);
	free(seen);
}

static void number_ranks(struct model *model, struct model_job *job)
{
	job->ranks = must_alloc(model->peer_count, sizeof(*job->ranks));
	memset(job->ranks, 0xff, model->peer_count * sizeof(*job->ranks));
	for (u32 i = 0; i < job->worker_count; i++)
		job->ranks[job->workers[i]] = model->rank_count++;
	for (u32 i = 0; i < job->tree_count; i++) {
		struct model_tree *tree = &model->trees[job->first_tree + i];

		if (!tree->reducer_works)
			job->ranks[tree->reducer] = model->rank_count++;
	}
}

static void start_limits(struct model *model)
{
	const struct cluster *cluster = model->cluster;

	model->limit_max = 1 + cluster->link_count + 2 * model->peer_count;
	model->capacities = must_alloc(model->limit_max, sizeof(double));
	model->limit_of =
		must_alloc(cluster->link_count + cluster->hosts, sizeof(u32));
	model->narrowest = must_alloc(cluster->link_count, sizeof(u32));
	for (u32 link = 0; link < cluster->link_count; link++)
		model->narrowest[link] = link;
	model->limit_count = NO_PATH + 1;
	for (u32 i = 0; i < model->endpoint_count; i++) {
		struct peer *peer = &model->peers[model->endpoints[i]];

		peer->is_endpoint = true;
		peer->merging = model_new_limit(
			model, cluster->nodes[peer->node].aggregate_gbps /
				       model->unit);
	}
}

struct model *model_new(const struct cluster *cluster,
			const struct route_request *request)
{
	struct model *model = must_alloc(1, sizeof(*model));

	model->cluster = cluster;
	model->routing = request->routing;
	model->random = (request->seed + 1ULL) * 0x9e3779b97f4a7c15;
	model->peer_of = must_alloc(cluster->node_count, sizeof(u16));
	memset(model->peer_of, 0xff, cluster->node_count * sizeof(u16));
	choose_unit(model);
	for (u32 i = 0; i < request->job_count; i++)
		add_job(model, &request->jobs[i]);
	add_endpoints(model);
	for (u32 i = 0; i < model->job_count; i++)
		number_ranks(model, &model->jobs[i]);
	start_limits(model);
	model->tie_breaks = route_tie_breaks(cluster);
	model->hops = must_alloc(model->peer_count * model->peer_count,
				 sizeof(*model->hops));
	model->passing = must_alloc(cluster->node_count, sizeof(double));
	if (model->routing == ROUTE_ANY)
		model_tie_links(model);
	return model;
}

void model_free(struct model *model)
{
	for (u32 a = 0; a < model->peer_count; a++) {
		for (u32 b = 0; b <= a; b++) {
			struct hop *hop =
				model->hops[a * model->peer_count + b];

			if (hop)
				free(hop->between);
			free(hop);
		}
		free(model->peers[a].steps);
		free(model->peers[a].nearest);
	}
	for (u32 i = 0; i < model->job_count; i++) {
		free(model->jobs[i].workers);
		free(model->jobs[i].ranks);
	}
	free(model->peers);
	free(model->peer_of);
	free(model->endpoints);
	free(model->jobs);
	free(model->trees);
	free(model->capacities);
	free(model->limit_of);
	free(model->narrowest);
	free(model->tie_breaks);
	free(model->hops);
	free(model->passing);
	free(model);
}
