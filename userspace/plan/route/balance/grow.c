// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Grows one tree: its racks join in a random order, each by the cheapest branch. */
#include <math.h>
#include <stdlib.h>

#include "branch.h"
#include "grow.h"

struct grower {
	struct balancer *balancer;
	const struct growth *growth;
	struct stop *stops;
	struct finder finder;
	u32 waiting; /* workers that have no branch yet */
	double cost;
};

/* Adds @flows to what @peer sends, and updates the peers above it. */
static void send(struct grower *grower, u16 peer, int flows)
{
	double weight = grower->growth->weight;

	while (flows) {
		u16 parent = grower->stops[peer].parent;
		struct stop *stop = &grower->stops[parent];

		grower->cost += costs_add_hop(&grower->balancer->costs, peer,
					      parent, flows * weight);
		if (parent == grower->finder.root)
			return;
		stop->flows += flows;
		if (stop->merges) {
			grower->cost += cost_add(
				costs_merging(&grower->balancer->costs, parent),
				flows * weight);
			flows = stop->flows == flows;
		}
		peer = parent;
	}
}

static void set_merging(struct grower *grower, u16 peer, bool merges)
{
	struct stop *stop = &grower->stops[peer];
	int sign = merges ? 1 : -1;

	stop->merges = merges;
	if (!stop->flows)
		return;
	grower->cost += cost_add(costs_merging(&grower->balancer->costs, peer),
				 sign * stop->flows * grower->growth->weight);
	send(grower, peer, sign * (1 - stop->flows));
}

/* Links the peers of @branch into the tree, and returns the first. */
static u16 add_branch(struct grower *grower, const struct branch *branch)
{
	for (u32 i = 0; i + 1 < branch->count; i++)
		grower->stops[branch->peers[i]].parent = branch->peers[i + 1];
	if (branch->merges)
		set_merging(grower, branch->peers[branch->count - 1], true);
	return branch->peers[0];
}

/*
 * Chooses between joining the tree and opening a new merge point. That pays off
 * only through the flows that it gets later too, so these @flows are charged
 * just their part of the path from it onward.
 */
static u16 choose_branch(struct grower *grower, const struct rack *rack,
			 u16 worker, u32 flows)
{
	u32 expected = ina_max(ina_min(grower->growth->fan_in, grower->waiting),
			       flows);
	double worth = grower->balancer->merging ? 1 - 1.0 / expected : 0;
	struct branch join = { .peers = { grower->finder.root }, .count = 1 };
	struct branch open, onward;

	find_from_rack(&grower->finder, rack, worker, flows, worth, &join,
		       &open);
	if (isinf(open.cost))
		return add_branch(grower, &join);
	find_onward(&grower->finder, &open, &onward);
	if (!(open.cost + onward.cost * flows / expected < join.cost))
		return add_branch(grower, &join);
	grower->stops[open.peers[open.count - 1]].parent =
		add_branch(grower, &onward);
	return add_branch(grower, &open);
}

static void add_rack(struct grower *grower, const struct rack *rack)
{
	u16 root = grower->finder.root, first = root;
	u32 senders = 0, batches, left = 0;

	for (u32 i = 0; i < rack->worker_count; i++)
		senders += rack->workers[i] != root;
	batches = (senders + grower->growth->batch - 1) / grower->growth->batch;
	for (u32 i = 0; i < rack->worker_count; i++) {
		u16 worker = rack->workers[i];

		if (worker == root)
			continue;
		if (!left) {
			left = senders / batches--;
			senders -= left;
			first = choose_branch(grower, rack, worker, left);
		}
		grower->stops[worker] = (struct stop){ first, 1, false };
		send(grower, worker, 1);
		grower->waiting--;
		left--;
	}
}

double grow_tree(struct balancer *balancer, const struct growth *growth,
		 struct stop *stops)
{
	struct model *model = balancer->costs.model;
	const struct model_tree *tree = &model->trees[growth->tree];
	const typeof(*balancer->graph->racks) *racks =
		&balancer->graph->racks[tree->job];
	struct grower grower = { balancer, growth, stops,
				 .waiting = tree->senders };

	memset(stops, 0, model->peer_count * sizeof(*stops));
	finder_open(&grower.finder, balancer, growth, stops);
	for (u32 left = racks->count; left; left--) {
		struct rack *drawn =
			&racks->list[model_random_below(model, left)];
		struct rack rack = *drawn;

		*drawn = racks->list[left - 1];
		racks->list[left - 1] = rack;
		add_rack(&grower, &rack);
	}
	/* A merge point that got no second flow only relays. */
	for (u32 peer = 0; peer < model->peer_count; peer++)
		if (stops[peer].merges && stops[peer].flows == 1)
			set_merging(&grower, peer, false);
	finder_close(&grower.finder);
	return grower.cost;
}
