// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The checker: each hop takes the network's own route, and loads its links. */
#include <errno.h>
#include <stdlib.h>

#include "checker.h"
#include "network.h"

struct place {
	u32 ring; /* 1 at the destination; 0 if it has no way there */
	u64 tie_break; /* the least sum */
	double ways;
	struct tally passing;
	const struct loaded_hop *seen; /* the last that may pass it */
};

/* All nodes that reach one destination, the nearest first. */
struct survey {
	struct checker *checker;
	const u64 *tie_breaks;
	struct place *places;
	u32 *order, count;
	u32 *stack; /* scratch */
};

static bool forwards(const struct survey *survey, u32 node)
{
	return node == survey->order[0] ||
	       survey->checker->cluster->nodes[node].is_switch;
}

/* The other end of @node's link @i, if that is a step to the destination. */
static u32 inward(const struct survey *survey, u32 node, u32 i)
{
	const struct cluster *cluster = survey->checker->cluster;
	u32 next = cluster_other_end(
		&cluster->links[cluster->nodes[node].links[i]], node);
	u32 ring = survey->places[next].ring;

	return ring && ring + 1 == survey->places[node].ring &&
			       forwards(survey, next) ?
		       next :
		       CLUSTER_NONE;
}

static void visit(struct survey *survey, u32 index)
{
	const struct cluster *cluster = survey->checker->cluster;
	const struct cluster_node *node = &cluster->nodes[index];
	struct place *place = &survey->places[index];

	for (u32 i = 0; i < node->link_count; i++) {
		u32 link = node->links[i];
		u32 other = cluster_other_end(&cluster->links[link], index);
		struct place *there = &survey->places[other];

		if (inward(survey, index, i) != CLUSTER_NONE) {
			place->ways += there->ways;
			place->tie_break = ina_min(
				place->tie_break,
				there->tie_break + survey->tie_breaks[link]);
		} else if (!there->ring && forwards(survey, index)) {
			*there = (struct place){ .ring = place->ring + 1,
						 .tie_break = ~0ULL };
			survey->order[survey->count++] = other;
		}
	}
}

static void survey_from(struct survey *survey, u32 destination)
{
	while (survey->count)
		survey->places[survey->order[--survey->count]].ring = 0;
	survey->places[destination] = (struct place){ .ring = 1, .ways = 1 };
	survey->order[survey->count++] = destination;
	for (u32 i = 0; i < survey->count; i++)
		visit(survey, survey->order[i]);
}

/* Contributions one way, and as many results the other. */
static void cross(struct checker *checker, u32 link, double gbps, u64 jobs)
{
	tally_add(&checker->links[2 * link], gbps, jobs);
	tally_add(&checker->links[2 * link + 1], gbps, jobs);
}

/* Under ROUTE_ANY: the whole hop on each link of each of its paths. */
static void cross_all(struct survey *survey, const struct loaded_hop *loaded)
{
	struct checker *checker = survey->checker;
	bool tied = survey->places[loaded->hop->from].ways > 1;
	u32 depth = 0;

	survey->stack[depth++] = loaded->hop->from;
	while (depth) {
		u32 here = survey->stack[--depth];
		const struct cluster_node *node =
			&checker->cluster->nodes[here];

		for (u32 i = 0; i < node->link_count; i++) {
			u32 next = inward(survey, here, i),
			    link = node->links[i];

			if (next == CLUSTER_NONE)
				continue;
			cross(checker, link, loaded->load.gbps,
			      loaded->load.jobs);
			checker->links[2 * link].tied |= tied;
			checker->links[2 * link + 1].tied |= tied;
			if (survey->places[next].seen != loaded)
				survey->stack[depth++] = next;
			survey->places[next].seen = loaded;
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

static int check_hop(struct survey *survey, const struct loaded_hop *loaded)
{
	struct checker *checker = survey->checker;
	bool fixed = checker->plan->routing == ROUTE_FIXED;
	const struct route_hop *hop = loaded->hop;
	struct place *places = survey->places;

	if (hop->path[0] != hop->from || hop->path[hop->length - 1] != hop->to)
		return refuse_hop(checker, hop, "has no path to", hop->to);
	for (u32 i = 0; i + 1 < hop->length; i++) {
		u32 here = hop->path[i], next = hop->path[i + 1];
		u32 link = cluster_find_link(checker->cluster, here, next);

		if (link == CLUSTER_NONE)
			return refuse_hop(checker, hop, "has no link to", next);
		if (!forwards(survey, next))
			return refuse_hop(checker, hop, "crosses the host",
					  next);
		if (places[here].ring != hop->length - i ||
		    (fixed &&
		     places[here].tie_break !=
			     places[next].tie_break + survey->tie_breaks[link]))
			return refuse_hop(checker, hop,
					  "leaves the network's route at",
					  here);
		if (fixed)
			cross(checker, link, loaded->load.gbps,
			      loaded->load.jobs);
	}
	tally_add(&checker->ingress[hop->from], loaded->load.gbps,
		  loaded->load.jobs);
	tally_add(&checker->ingress[hop->to], loaded->load.gbps,
		  loaded->load.jobs);
	if (checker->plan->routing == ROUTE_ANY)
		cross_all(survey, loaded);
	if (checker->plan->routing == ROUTE_ECMP)
		tally_add(&places[hop->from].passing, loaded->load.gbps,
			  loaded->load.jobs);
	return 0;
}

/* Under ECMP: all that is bound for the destination, from the outside in. */
static void spread(struct survey *survey)
{
	for (u32 k = survey->count; k--;) {
		u32 index = survey->order[k];
		const struct cluster_node *node =
			&survey->checker->cluster->nodes[index];
		const struct place *place = &survey->places[index];

		for (u32 i = 0; place->passing.jobs && i < node->link_count;
		     i++) {
			u32 next = inward(survey, index, i);
			double gbps;

			if (next == CLUSTER_NONE)
				continue;
			gbps = place->passing.gbps * survey->places[next].ways /
			       place->ways;
			cross(survey->checker, node->links[i], gbps,
			      place->passing.jobs);
			tally_add(&survey->places[next].passing, gbps,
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
	struct survey survey = { checker,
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

		if (!i || to != survey.order[0]) {
			spread(&survey);
			survey_from(&survey, to);
		}
		err = check_hop(&survey, &checker->hops[i]);
	}
	spread(&survey);
	free(survey.places);
	free(survey.order);
	free(survey.stack);
	free(tie_breaks);
	return err;
}
