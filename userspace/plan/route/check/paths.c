// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The checker: each hop takes the network's own route, and loads its links. */
#include <errno.h>
#include <stdlib.h>

#include <plan/route/network.h>

#include "paths.h"

struct place {
	u32 distance; /* links to the destination, plus 1; 0 if unreachable */
	u64 tie_break; /* the least sum of tie breaks on a shortest path */
	double paths;
	struct load_sum passing;
	/* The last hop that may pass this node. */
	const struct loaded_hop *seen;
};

/* All nodes that reach one destination, the nearest first. */
struct bfs {
	struct checker *checker;
	const u64 *tie_breaks;
	struct place *places;
	u32 *order, count;
	u32 *stack; /* scratch */
};

static bool forwards(const struct bfs *bfs, u32 node)
{
	return node == bfs->order[0] ||
	       bfs->checker->cluster->nodes[node].is_switch;
}

/* The other end of @node's link @i, if that is a step to the destination. */
static u32 inward(const struct bfs *bfs, u32 node, u32 i)
{
	const struct cluster *cluster = bfs->checker->cluster;
	u32 next = cluster_other_end(
		&cluster->links[cluster->nodes[node].links[i]], node);
	u32 distance = bfs->places[next].distance;

	return distance && distance + 1 == bfs->places[node].distance &&
			       forwards(bfs, next) ?
		       next :
		       CLUSTER_NONE;
}

static void visit(struct bfs *bfs, u32 index)
{
	const struct cluster *cluster = bfs->checker->cluster;
	const struct cluster_node *node = &cluster->nodes[index];
	struct place *place = &bfs->places[index];

	for (u32 i = 0; i < node->link_count; i++) {
		u32 link = node->links[i];
		u32 other = cluster_other_end(&cluster->links[link], index);
		struct place *there = &bfs->places[other];

		if (inward(bfs, index, i) != CLUSTER_NONE) {
			place->paths += there->paths;
			place->tie_break = ina_min(
				place->tie_break,
				there->tie_break + bfs->tie_breaks[link]);
		} else if (!there->distance && forwards(bfs, index)) {
			*there =
				(struct place){ .distance = place->distance + 1,
						.tie_break = ~0ULL };
			bfs->order[bfs->count++] = other;
		}
	}
}

static void bfs_from(struct bfs *bfs, u32 destination)
{
	while (bfs->count)
		bfs->places[bfs->order[--bfs->count]].distance = 0;
	bfs->places[destination] = (struct place){ .distance = 1, .paths = 1 };
	bfs->order[bfs->count++] = destination;
	for (u32 i = 0; i < bfs->count; i++)
		visit(bfs, bfs->order[i]);
}

/* Contributions one way, and as many results the other. */
static void cross(struct checker *checker, u32 link, double gbps, u64 jobs)
{
	load_sum_add(&checker->links[2 * link], gbps, jobs);
	load_sum_add(&checker->links[2 * link + 1], gbps, jobs);
}

/* Under ROUTE_ANY: the whole hop on each link of each of its paths. */
static void cross_all(struct bfs *bfs, const struct loaded_hop *loaded)
{
	struct checker *checker = bfs->checker;
	bool tied = bfs->places[loaded->hop->from].paths > 1;
	u32 depth = 0;

	bfs->stack[depth++] = loaded->hop->from;
	while (depth) {
		u32 here = bfs->stack[--depth];
		const struct cluster_node *node =
			&checker->cluster->nodes[here];

		for (u32 i = 0; i < node->link_count; i++) {
			u32 next = inward(bfs, here, i), link = node->links[i];

			if (next == CLUSTER_NONE)
				continue;
			cross(checker, link, loaded->load.gbps,
			      loaded->load.jobs);
			checker->links[2 * link].tied |= tied;
			checker->links[2 * link + 1].tied |= tied;
			if (bfs->places[next].seen != loaded)
				bfs->stack[depth++] = next;
			bfs->places[next].seen = loaded;
		}
	}
}

static int refuse_hop(struct checker *checker, const struct route_hop *hop,
		      const char *why, u32 node)
{
	return plan_explain(checker->error, -EINVAL,
			    "the hop from '%s' to '%s' %s '%s'",
			    checker_name(checker, hop->from),
			    checker_name(checker, hop->to), why,
			    checker_name(checker, node));
}

static int check_hop(struct bfs *bfs, const struct loaded_hop *loaded)
{
	struct checker *checker = bfs->checker;
	bool fixed = checker->plan->routing == ROUTE_FIXED;
	const struct route_hop *hop = loaded->hop;
	struct place *places = bfs->places;

	if (hop->path[0] != hop->from || hop->path[hop->length - 1] != hop->to)
		return refuse_hop(checker, hop, "has no path to", hop->to);
	for (u32 i = 0; i + 1 < hop->length; i++) {
		u32 here = hop->path[i], next = hop->path[i + 1];
		u32 link = cluster_find_link(checker->cluster, here, next);

		if (link == CLUSTER_NONE)
			return refuse_hop(checker, hop, "has no link to", next);
		if (!forwards(bfs, next))
			return refuse_hop(checker, hop, "crosses the host",
					  next);
		if (places[here].distance != hop->length - i ||
		    (fixed &&
		     places[here].tie_break !=
			     places[next].tie_break + bfs->tie_breaks[link]))
			return refuse_hop(checker, hop,
					  "leaves the network's route at",
					  here);
		if (fixed)
			cross(checker, link, loaded->load.gbps,
			      loaded->load.jobs);
	}
	load_sum_add(&checker->ingress[hop->from], loaded->load.gbps,
		     loaded->load.jobs);
	load_sum_add(&checker->ingress[hop->to], loaded->load.gbps,
		     loaded->load.jobs);
	if (checker->plan->routing == ROUTE_ANY)
		cross_all(bfs, loaded);
	if (checker->plan->routing == ROUTE_ECMP)
		load_sum_add(&places[hop->from].passing, loaded->load.gbps,
			     loaded->load.jobs);
	return 0;
}

/*
 * Under ECMP: spreads all load for the destination over its paths, farthest
 * nodes first.
 */
static void spread(struct bfs *bfs)
{
	for (u32 k = bfs->count; k--;) {
		u32 index = bfs->order[k];
		const struct cluster_node *node =
			&bfs->checker->cluster->nodes[index];
		const struct place *place = &bfs->places[index];

		for (u32 i = 0; place->passing.jobs && i < node->link_count;
		     i++) {
			u32 next = inward(bfs, index, i);
			double gbps;

			if (next == CLUSTER_NONE)
				continue;
			gbps = place->passing.gbps * bfs->places[next].paths /
			       place->paths;
			cross(bfs->checker, node->links[i], gbps,
			      place->passing.jobs);
			load_sum_add(&bfs->places[next].passing, gbps,
				     place->passing.jobs);
		}
	}
}

static int by_destination(const void *a, const void *b)
{
	const struct route_hop *left = ((const struct loaded_hop *)a)->hop;
	const struct route_hop *right = ((const struct loaded_hop *)b)->hop;

	return (int)left->to - (int)right->to ?:
		       (int)left->from - (int)right->from;
}

int check_paths(struct checker *checker)
{
	u32 nodes = checker->cluster->node_count;
	u64 *tie_breaks = route_tie_breaks(checker->cluster);
	struct bfs bfs = { checker,
			   tie_breaks,
			   must_alloc(nodes, sizeof(struct place)),
			   must_alloc(nodes, sizeof(u32)),
			   0,
			   must_alloc(nodes, sizeof(u32)) };
	int err = 0;

	if (checker->hop_count)
		qsort(checker->hops, checker->hop_count, sizeof(*checker->hops),
		      by_destination);
	for (u32 i = 0; !err && i < checker->hop_count; i++) {
		u32 to = checker->hops[i].hop->to;

		if (!i || to != bfs.order[0]) {
			spread(&bfs);
			bfs_from(&bfs, to);
		}
		err = check_hop(&bfs, &checker->hops[i]);
	}
	spread(&bfs);
	free(bfs.places);
	free(bfs.order);
	free(bfs.stack);
	free(tie_breaks);
	return err;
}
