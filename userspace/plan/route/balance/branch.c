// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Dijkstra's search over the endpoints that are not in the tree yet. An
 * endpoint in the tree has its next hop already, so a branch ends there, and
 * also pays for the load that its flows add from there to the reducer.
 */
#include <math.h>
#include <stdlib.h>

#include "branch.h"

struct label {
	double cost; /* of the branch here */
	u32 search; /* that set it */
	u16 from, depth;
	bool forbidden, next_to_root;
};

struct queued {
	double cost;
	u16 peer;
};

/* One search. */
struct query {
	struct finder *finder;
	struct costs *costs;
	int flows;
	double load, worth;
	u32 skipped; /* a limit that all branches share */
	struct branch *join, *open;
};

void finder_open(struct finder *finder, struct balancer *balancer,
		 const struct growth *growth, const struct stop *stops)
{
	const struct contacts *last = &balancer->graph->reducers[growth->tree];
	const struct model *model = balancer->costs.model;

	*finder = (struct finder){
		.balancer = balancer,
		.growth = growth,
		.stops = stops,
		.root = model->trees[growth->tree].reducer,
		.labels = must_alloc(model->peer_count, sizeof(struct label)),
	};
	for (u32 peer = 0; peer < model->peer_count; peer++)
		finder->labels[peer].forbidden =
			!model_may_stop(model, growth->tree, peer);
	for (u32 i = 0; i < last->count; i++)
		finder->labels[last->peers[i]].next_to_root = true;
}

void finder_close(struct finder *finder)
{
	free(finder->labels);
	free(finder->heap);
}

static void push(struct finder *finder, double cost, u16 peer)
{
	u32 i = finder->heap_count++;

	if (i == finder->heap_max)
		plan_append(finder->heap, finder->heap_max);
	for (; i && finder->heap[(i - 1) / 2].cost > cost; i = (i - 1) / 2)
		finder->heap[i] = finder->heap[(i - 1) / 2];
	finder->heap[i] = (struct queued){ cost, peer };
}

static struct queued pop(struct finder *finder)
{
	struct queued *heap = finder->heap, top = heap[0];
	struct queued last = heap[--finder->heap_count];
	u32 i = 0;

	for (u32 child = 1; child < finder->heap_count; child = 2 * i + 1) {
		child += heap[child + 1].cost < heap[child].cost;
		if (heap[child].cost >= last.cost)
			break;
		heap[i] = heap[child];
		i = child;
	}
	heap[i] = last;
	return top;
}

/* Stops adding once the sum has passed @enough. */
static inline double hop_cost(const struct query *query, const struct hop *hop,
			      double load, double enough)
{
	double sum = 0;

	for (u32 i = 0; i < hop->use_count && sum < enough; i++)
		if (hop->uses[i].limit != query->skipped)
			sum += cost_of(
				&query->costs->limits[hop->uses[i].limit],
				load * hop->uses[i].flows);
	return sum;
}

/*
 * The cost of @flows more from @peer, which is in the tree, up to the next
 * merge point.
 */
static double cost_above(const struct query *query, u16 peer, int flows)
{
	const struct finder *finder = query->finder;
	double load = flows * finder->growth->weight, sum = 0;

	while (flows && peer != finder->root) {
		u16 parent = finder->stops[peer].parent;

		sum += hop_cost(query, costs_hop(query->costs, peer, parent),
				load, INFINITY);
		peer = parent;
		if (finder->stops[peer].merges)
			return sum +
			       cost_of(costs_merging(query->costs, peer), load);
	}
	return sum;
}

/* Makes @branch lead to @end by way of @last, if that is cheaper. */
static void consider(const struct query *query, struct branch *branch,
		     double cost, u16 last, u16 end, bool merges)
{
	const struct label *labels = query->finder->labels;

	if (!(cost < branch->cost))
		return;
	branch->cost = cost;
	branch->merges = merges;
	branch->count = labels[last].depth + 1;
	branch->peers[branch->count - 1] = end;
	for (; labels[last].depth; last = labels[last].from)
		branch->peers[labels[last].depth - 1] = last;
}

static void end_in_tree(const struct query *query, u16 peer)
{
	const struct finder *finder = query->finder;
	const struct cost *merging = costs_merging(query->costs, peer);
	const struct label *label = &finder->labels[peer];
	const struct stop *stop = &finder->stops[peer];

	consider(query, query->join,
		 label->cost + (stop->merges ?
					cost_of(merging, query->load) :
					cost_above(query, peer, query->flows)),
		 label->from, peer, false);
	if (stop->merges || !finder->balancer->merging)
		return;
	consider(query, query->join,
		 label->cost + cost_above(query, peer, 1 - stop->flows) +
			 cost_of(merging, (stop->flows + query->flows) *
						  finder->growth->weight),
		 label->from, peer, true);
}

static void end_at_root(const struct query *query, u16 peer)
{
	const struct finder *finder = query->finder;
	double cost = finder->labels[peer].cost;

	cost += hop_cost(query, costs_hop(query->costs, peer, finder->root),
			 query->load, query->join->cost - cost);
	consider(query, query->join, cost, peer, finder->root, false);
}

static inline void relax(const struct query *query, u16 from, u16 to,
			 const struct hop *hop)
{
	struct finder *finder = query->finder;
	struct label *label = &finder->labels[to];
	double cost = finder->labels[from].cost, most = query->join->cost;

	if (label->search == finder->search && label->cost < most)
		most = label->cost;
	if (label->forbidden || cost >= most)
		return;
	cost += hop_cost(query, hop, query->load, most - cost);
	if (cost >= most)
		return;
	label->cost = cost;
	label->search = finder->search;
	label->from = from;
	label->depth = finder->labels[from].depth + 1;
	if (finder->stops[to].flows) {
		end_in_tree(query, to);
		return;
	}
	if (label->next_to_root)
		end_at_root(query, to);
	if (query->worth)
		consider(query, query->open,
			 cost + cost_of(costs_merging(query->costs, to),
					query->load),
			 from, to, true);
	if (label->depth < BRANCH_STOPS_MAX)
		push(finder, cost, to);
}

static struct query start(struct finder *finder, u16 peer, u32 flows,
			  struct branch *join)
{
	struct label *label = &finder->labels[peer];

	label->search = ++finder->search;
	label->cost = 0;
	label->depth = 0;
	finder->heap_count = 0;
	join->cost = INFINITY;
	return (struct query){ .finder = finder,
			       .costs = &finder->balancer->costs,
			       .flows = flows,
			       .load = flows * finder->growth->weight,
			       .skipped = CLUSTER_NONE,
			       .join = join };
}

static void explore(const struct query *query)
{
	struct finder *finder = query->finder;
	u32 looked = 0;

	while (finder->heap_count &&
	       (looked < finder->growth->arcs || isinf(query->join->cost))) {
		struct queued next = pop(finder);
		const typeof(*finder->balancer->graph->arcs) *arcs =
			&finder->balancer->graph->arcs[next.peer];

		if (next.cost >= query->join->cost)
			break;
		if (next.cost > finder->labels[next.peer].cost)
			continue;
		for (u32 i = 0; i < arcs->count; i++)
			relax(query, next.peer, arcs->list[i].to,
			      arcs->list[i].hop);
		looked += arcs->count;
	}
}

void find_from_rack(struct finder *finder, const struct rack *rack, u16 worker,
		    u32 flows, double worth, struct branch *join,
		    struct branch *open)
{
	struct query query = start(finder, worker, flows, join);
	struct model *model = finder->balancer->costs.model;
	u32 link = model_access_link(model, worker);

	if (link != CLUSTER_NONE)
		query.skipped = model_link_limit(model, link);
	query.worth = worth;
	query.open = open;
	open->cost = INFINITY;
	for (u32 i = 0; i < rack->contacts.count; i++)
		relax(&query, worker, rack->contacts.peers[i],
		      costs_hop(query.costs, worker, rack->contacts.peers[i]));
	explore(&query);
	end_at_root(&query, worker);
	if (!(open->cost < worth * join->cost))
		open->cost = INFINITY;
}

void find_onward(struct finder *finder, const struct branch *open,
		 struct branch *join)
{
	u16 peer = open->peers[open->count - 1];
	struct query query = start(finder, peer, 1, join);

	for (u32 i = 0; i < open->count; i++)
		finder->labels[open->peers[i]].forbidden = true;
	if (finder->labels[peer].next_to_root)
		end_at_root(&query, peer);
	push(finder, 0, peer);
	explore(&query);
	for (u32 i = 0; i < open->count; i++)
		finder->labels[open->peers[i]].forbidden = false;
}
