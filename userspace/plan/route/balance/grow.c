// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Grows one tree: its racks join in a random order, each by the cheapest way. */
#include <math.h>
#include <stdlib.h>

#include "way.h"

struct grower {
	struct balancer *balancer;
	const struct growth *growth;
	struct stop *stops;
	struct finder finder;
	u32 waiting; /* workers that have no way yet */
	double cost;
};

/* @site sends @flows more than it did, and so may those above it. */
static void send(struct grower *grower, u16 site, int flows)
{
	double weight = grower->growth->weight;

	while (flows) {
		u16 parent = grower->stops[site].parent;
		struct stop *stop = &grower->stops[parent];

		grower->cost += costs_add_hop(&grower->balancer->costs, site,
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
		site = parent;
	}
}

static void set_merging(struct grower *grower, u16 site, bool merges)
{
	struct stop *stop = &grower->stops[site];
	int sign = merges ? 1 : -1;

	stop->merges = merges;
	if (!stop->flows)
		return;
	grower->cost += cost_add(costs_merging(&grower->balancer->costs, site),
				 sign * stop->flows * grower->growth->weight);
	send(grower, site, sign * (1 - stop->flows));
}

/* Returns the first stop. */
static u16 lay(struct grower *grower, const struct way *way)
{
	for (u32 i = 0; i + 1 < way->count; i++)
		grower->stops[way->sites[i]].parent = way->sites[i + 1];
	if (way->merges)
		set_merging(grower, way->sites[way->count - 1], true);
	return way->sites[0];
}

/*
 * A new merge point pays off only through the flows that it gets later too. So
 * these @flows are charged just their part of the sum's way on.
 */
static u16 choose_way(struct grower *grower, const struct rack *rack,
		      u16 worker, u32 flows)
{
	u32 expected = ina_max(ina_min(grower->growth->fan_in, grower->waiting),
			       flows);
	double worth = grower->balancer->merging ? 1 - 1.0 / expected : 0;
	struct way join = { .sites = { grower->finder.root }, .count = 1 };
	struct way open, onward;

	find_from_rack(&grower->finder, rack, worker, flows, worth, &join,
		       &open);
	if (isinf(open.cost))
		return lay(grower, &join);
	find_onward(&grower->finder, &open, &onward);
	if (!(open.cost + onward.cost * flows / expected < join.cost))
		return lay(grower, &join);
	grower->stops[open.sites[open.count - 1]].parent = lay(grower, &onward);
	return lay(grower, &open);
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
			first = choose_way(grower, rack, worker, left);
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

	memset(stops, 0, model->site_count * sizeof(*stops));
	finder_open(&grower.finder, balancer, growth, stops);
	for (u32 left = racks->count; left; left--) {
		struct rack *drawn = &racks->list[model_below(model, left)];
		struct rack rack = *drawn;

		*drawn = racks->list[left - 1];
		racks->list[left - 1] = rack;
		add_rack(&grower, &rack);
	}
	/* A merge point that got no second flow only relays. */
	for (u32 site = 0; site < model->site_count; site++)
		if (stops[site].merges && stops[site].flows == 1)
			set_merging(&grower, site, false);
	finder_close(&grower.finder);
	return grower.cost;
}
