// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Finds the links that ROUTE_ANY loads alike. A link is on a shortest path
 * between two peers exactly if the distances from its ends add up to theirs. So
 * links whose ends are equally far from every peer carry the same hops, and
 * only the narrowest of them limits a plan.
 */
#include <stdlib.h>

#include "hop.h"
#include "ties.h"

struct ties {
	struct model *model;
	u32 *classes; /* by node: one that is as far from every peer */
};

static int by_distances(const void *a, const void *b, void *context)
{
	struct model *model = context;

	for (u32 peer = 0; peer < model->peer_count; peer++) {
		const struct route_step *steps = model_steps(model, peer);
		u32 left = steps[*(const u32 *)a].distance;
		u32 right = steps[*(const u32 *)b].distance;

		if (left != right)
			return left < right ? -1 : 1;
	}
	return 0;
}

/* A peer is alone in its class, and a path crosses no other host. */
static u32 *classify_nodes(struct model *model)
{
	const struct cluster *cluster = model->cluster;
	u32 *classes = must_alloc(cluster->node_count, sizeof(*classes));
	u32 *plain = must_alloc(cluster->node_count, sizeof(*plain)), count = 0;

	for (u32 node = 0; node < cluster->node_count; node++) {
		classes[node] = node;
		if (node >= cluster->hosts && model->peer_of[node] == NO_PEER)
			plain[count++] = node;
	}
	qsort_r(plain, count, sizeof(*plain), by_distances, model);
	for (u32 i = 1; i < count; i++)
		if (!by_distances(&plain[i - 1], &plain[i], model))
			classes[plain[i]] = classes[plain[i - 1]];
	free(plain);
	return classes;
}

static u64 class_of_link(const struct ties *ties, u32 link)
{
	const u32 *ends = ties->model->cluster->links[link].ends;
	u64 a = ties->classes[ends[0]], b = ties->classes[ends[1]];

	return a < b ? a << 32 | b : b << 32 | a;
}

static int by_class_and_capacity(const void *a, const void *b, void *context)
{
	const struct ties *ties = context;
	u32 left = *(const u32 *)a, right = *(const u32 *)b;
	double capacities[] = { model_link_capacity(ties->model, left),
				model_link_capacity(ties->model, right) };

	if (class_of_link(ties, left) != class_of_link(ties, right))
		return class_of_link(ties, left) < class_of_link(ties, right) ?
			       -1 :
			       1;
	return plan_ascending(&capacities[0], &capacities[1]) ?:
		       (int)left - (int)right;
}

void model_tie_links(struct model *model)
{
	struct ties ties = { model, classify_nodes(model) };
	u32 count = model->cluster->link_count;
	u32 *links = must_alloc(count, sizeof(*links));

	for (u32 i = 0; i < count; i++)
		links[i] = i;
	qsort_r(links, count, sizeof(*links), by_class_and_capacity, &ties);
	for (u32 i = 1; i < count; i++)
		if (class_of_link(&ties, links[i]) ==
		    class_of_link(&ties, links[i - 1]))
			model->narrowest[links[i]] =
				model->narrowest[links[i - 1]];
	free(links);
	free(ties.classes);
}
