// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The checker: a plan's loads against the cluster's limits. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "check.h"
#include "paths.h"
#include "trees.h"

/* A stored rate has ten digits, and a path's part of a hop seven. */
#define TOLERANCE 1e-6

char *route_limit_name(const struct cluster *cluster,
		       const struct route_limit *limit)
{
	const char *name = cluster->nodes[limit->node].name;

	if (limit->kind == ROUTE_LINK)
		return must_format("link %s -> %s", name,
				   cluster->nodes[limit->to].name);
	return must_format("%s %s",
			   limit->kind == ROUTE_INGRESS ? "ingress of" :
							  "merging at",
			   name);
}

static void add_limit(struct route_loads *loads, struct route_limit limit,
		      const struct load_sum *load_sum)
{
	limit.gbps = load_sum->gbps;
	limit.jobs = load_sum->jobs;
	limit.tied = load_sum->tied;
	if (load_sum->gbps > 0)
		*plan_append(loads->limits, loads->count) = limit;
}

static void list_node(const struct checker *checker, u32 index,
		      struct route_loads *loads)
{
	const struct cluster_node *node = &checker->cluster->nodes[index];
	struct route_limit limit = { .kind = ROUTE_LINK };

	limit.to = index;
	for (u32 i = 0; i < node->link_count; i++) {
		const struct cluster_link *link =
			&checker->cluster->links[node->links[i]];
		const struct load_sum *load_sum =
			&checker->links[2 * node->links[i] +
					(link->ends[0] == index)];

		limit.node = cluster_other_end(link, index);
		limit.limit_gbps =
			fmax(cluster_spare_gbps(link, limit.node), 0);
		add_limit(loads, limit, load_sum);
	}
	limit = (struct route_limit){ .kind = ROUTE_MERGING,
				      .node = index,
				      .limit_gbps = node->aggregate_gbps };
	add_limit(loads, limit, &checker->merging[index]);
	limit.kind = ROUTE_INGRESS;
	limit.limit_gbps = node->ingress_gbps;
	if (!node->is_switch)
		add_limit(loads, limit, &checker->ingress[index]);
}

/* Rounding must not decide the order of limits that are equally full. */
static int fullest_first(const void *a, const void *b)
{
	const struct route_limit *left = a, *right = b;
	double more = round(1e8 * right->gbps / right->limit_gbps) -
		      round(1e8 * left->gbps / left->limit_gbps);

	if (more > 0 || more < 0)
		return more > 0 ? 1 : -1;
	return (int)right->kind - (int)left->kind	  ?:
		       (int)left->node - (int)right->node ?:
		       (int)left->to - (int)right->to;
}

static int check_limits(struct checker *checker, struct route_loads *loads)
{
	const struct route_limit *fullest;
	char *name;

	for (u32 node = 0; node < checker->cluster->node_count; node++)
		list_node(checker, node, loads);
	/* As a job on one host does, it sends nothing. */
	if (!loads->count)
		return 0;
	qsort(loads->limits, loads->count, sizeof(*loads->limits),
	      fullest_first);
	fullest = loads->limits;
	if (fullest->gbps <= fullest->limit_gbps * (1 + TOLERANCE))
		return 0;
	name = route_limit_name(checker->cluster, fullest);
	plan_explain(checker->error, 0,
		     "the %s would carry %.7g Gbit/s, and has room for %.7g",
		     name, fullest->gbps, fullest->limit_gbps);
	free(name);
	return -ERANGE;
}

int route_check(const struct cluster *cluster, const struct route_plan *plan,
		struct route_loads *loads, char error[PLAN_ERROR_BYTES])
{
	struct checker checker = {
		.cluster = cluster,
		.plan = plan,
		.links = must_alloc(2 * cluster->link_count,
				    sizeof(struct load_sum)),
		.merging = must_alloc(cluster->node_count,
				      sizeof(struct load_sum)),
		.ingress = must_alloc(cluster->node_count,
				      sizeof(struct load_sum)),
		.error = error,
	};
	struct route_loads found = {};
	int err = check_trees(&checker);

	err = err ?: check_paths(&checker);
	err = err ?: check_limits(&checker, &found);
	err = err ?: check_endpoint_counts(&checker);
	if (loads)
		*loads = found;
	else
		free(found.limits);
	free(checker.hops);
	free(checker.links);
	free(checker.merging);
	free(checker.ingress);
	return err;
}
