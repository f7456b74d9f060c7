// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * An upper bound that counts whole flows. At the rate r a reducer takes in
 * floor(ingress / r) flows, and an endpoint saves floor(capacity / r) - 1. That
 * gives the least merging that each share needs, and a knapsack the least for
 * any division. A rate that needs more than all endpoints have is out of reach.
 */
#include <math.h>
#include <stdlib.h>

#include "bound.h"

/* Shares are rounded down to parts, so the bound holds for any real shares. */
#define PARTS 512
/* With more, flows are small and the rounding costs more than it finds. */
#define TREES_MAX 16
#define SLACK (1 + 1e-9)

struct merger {
	double merging, links;
};

struct knapsack {
	struct model *model;
	const struct model_job *job;
	struct merger *mergers;
	u32 merger_count;
	double total;
	u32 *savers; /* scratch: how many endpoints save so many flows */
};

static void find_mergers(struct knapsack *knapsack)
{
	struct model *model = knapsack->model;

	for (u32 i = 0; i < model->cluster->node_count; i++) {
		double gbps = model->cluster->nodes[i].aggregate_gbps;
		struct merger merger = { gbps / model->unit,
					 model_node_capacity(model, i) };
		u16 peer = model->peer_of[i];

		if (!gbps || (peer != NO_PEER &&
			      knapsack->job->ranks[peer] != CLUSTER_NONE))
			continue;
		*plan_append(knapsack->mergers, knapsack->merger_count) =
			merger;
		knapsack->total += fmin(merger.merging, merger.links);
	}
}

/* Sets @fewest[k]: how many endpoints it takes to save k flows of @rate. */
static void count_endpoints(struct knapsack *knapsack, double rate,
			    double *fewest)
{
	u32 most = knapsack->job->worker_count, saved = 0, used = 0;

	memset(knapsack->savers, 0, (most + 1) * sizeof(*knapsack->savers));
	for (u32 i = 0; i < knapsack->merger_count; i++) {
		/* Its links also carry the sum. */
		double flows = fmin(knapsack->mergers[i].merging,
				    knapsack->mergers[i].links - rate) /
			       rate * SLACK;

		if (flows >= 2)
			knapsack->savers[(u32)fmin(flows - 1, most)]++;
	}
	fewest[0] = 0;
	for (u32 each = most; each; each--) {
		for (u32 i = 0; i < knapsack->savers[each] && saved < most;
		     i++) {
			used++;
			for (u32 k = 0; k < each && saved < most; k++)
				fewest[++saved] = used;
		}
	}
	while (saved < most)
		fewest[++saved] = INFINITY;
}

static double merging_needed(struct knapsack *knapsack, u32 index,
			     double job_rate, double rate, const double *fewest)
{
	struct model *model = knapsack->model;
	const struct model_tree *tree = &model->trees[index];
	double ingress =
		model_node_capacity(model, model->peers[tree->reducer].node);
	double flows;
	u32 saved;

	/* A worker also takes in the other reducers' results. */
	if (tree->reducer_works)
		ingress -= job_rate - rate;
	flows = floor(ingress / rate * SLACK + 1e-9);
	if (flows >= tree->senders || !tree->senders)
		return 0;
	if (flows < 1)
		return INFINITY;
	saved = tree->senders - flows;
	return (saved + fewest[saved]) * rate;
}

/* @least[p] is the least merging for p parts, among the trees so far. */
static void add_tree(double *least, const double *needed)
{
	for (u32 parts = PARTS; parts; parts--) {
		double best = least[parts];

		for (u32 own = 1; own <= parts && needed[own] < best; own++)
			if (least[parts - own] + needed[own] < best)
				best = least[parts - own] + needed[own];
		least[parts] = best;
	}
}

static bool within_reach(struct knapsack *knapsack, double job_rate)
{
	const struct model_job *job = knapsack->job;
	double *fewest = must_alloc(job->worker_count + 1, sizeof(*fewest));
	double(*needed)[PARTS + 1] =
		must_alloc(job->tree_count, sizeof(*needed));
	double *least = needed[0], merging;

	for (u32 parts = 1; parts <= PARTS; parts++) {
		double rate = job_rate * parts / PARTS;

		count_endpoints(knapsack, rate, fewest);
		for (u32 i = 0; i < job->tree_count; i++)
			needed[i][parts] = fmax(
				needed[i][parts - 1],
				merging_needed(knapsack, job->first_tree + i,
					       job_rate, rate, fewest));
	}
	for (u32 i = 1; i < job->tree_count; i++)
		add_tree(least, needed[i]);
	merging = least[PARTS + 1 - job->tree_count];
	free(needed);
	free(fewest);
	return isfinite(merging) && merging <= knapsack->total * SLACK;
}

/* A plan that reaches a rate reaches all below, so bisection is sound. */
static double bound_job(struct model *model, const struct model_job *job,
			double high)
{
	struct knapsack knapsack = { .model = model, .job = job };
	u32 halvings = job->tree_count == 1 ? 40 : 14;
	double low = 0;

	knapsack.savers =
		must_alloc(job->worker_count + 1, sizeof(*knapsack.savers));
	find_mergers(&knapsack);
	if (within_reach(&knapsack, high))
		halvings = 0;
	while (halvings--) {
		double middle = (low + high) / 2;

		*(within_reach(&knapsack, middle) ? &low : &high) = middle;
	}
	free(knapsack.mergers);
	free(knapsack.savers);
	return high;
}

double bound_by_whole_flows(struct model *model, double bound)
{
	for (u32 i = 0; bound > 0 && i < model->job_count; i++)
		if (model->jobs[i].tree_count <= TREES_MAX)
			bound = bound_job(model, &model->jobs[i], bound);
	return bound;
}
