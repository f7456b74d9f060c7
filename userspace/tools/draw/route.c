// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* A plan on the cluster's drawing: who does what, and how full each link is. */
#include <math.h>
#include <stdlib.h>

#include <util/display.h>

#include "cluster.h"
#include "route.h"

/* Beyond so many loaded links, their labels would hide each other. */
#define LABELLED_LINKS_MAX 40

enum {
	WORKER,
	REDUCER,
	MERGER,
	RELAY,
	LOADED,
	BUSY,
	FULL,
	MARKS
};

static const struct cluster_mark legend[MARKS] = {
	[WORKER] = { "#4477aa", "worker" },
	[REDUCER] = { "#aa3377", "reducer, and its share" },
	[MERGER] = { "#228833", "merges (Gbit/s of limit)" },
	[RELAY] = { "#66ccee", "relays" },
	[LOADED] = { "#555555", "link in use" },
	[BUSY] = { "#ee9922", "over 75% full" },
	[FULL] = { "#dd2222", "full" },
};

static void mark(struct cluster_mark *target, u32 kind, char *label)
{
	free((char *)target->label);
	*target = (struct cluster_mark){ legend[kind].colour, label };
}

static void mark_job(const struct route_job *job, struct cluster_mark *nodes)
{
	for (u32 i = 0; i < job->worker_count; i++)
		mark(&nodes[job->workers[i]], WORKER, NULL);
	for (u32 i = 0; i < job->tree_count; i++) {
		const struct route_tree *tree = &job->trees[i];

		mark(&nodes[tree->reducer], REDUCER,
		     must_format("%s%%",
				 ina_number_text(round(1000.0 * tree->columns /
						       job->columns) /
							 10,
						 2)));
		for (u32 k = 0; k < tree->hop_count; k++)
			if (!nodes[tree->hops[k].to].colour)
				mark(&nodes[tree->hops[k].to], RELAY, NULL);
	}
}

static char *load_label(const struct route_limit *limit)
{
	if (isinf(limit->limit_gbps))
		return plan_strdup(ina_number_text(limit->gbps, 3));
	return must_format("%s/%s", ina_number_text(limit->gbps, 3),
			   ina_number_text(limit->limit_gbps, 3));
}

static u32 fullness(const struct route_limit *limit)
{
	if (route_limit_full(limit))
		return FULL;
	return limit->gbps > 0.75 * limit->limit_gbps ? BUSY : LOADED;
}

/*
 * The fullest limits are marked last, and so win. A host's ingress shows on its
 * link.
 */
static void mark_loads(const struct route_report *report,
		       struct cluster_mark *nodes, struct cluster_mark *links)
{
	const struct cluster *cluster = report->cluster;
	u32 directions = 0;

	for (u32 i = 0; i < report->loads.count; i++)
		directions += report->loads.limits[i].kind == ROUTE_LINK;
	for (u32 i = report->loads.count; i--;) {
		const struct route_limit *limit = &report->loads.limits[i];
		const struct cluster_node *node = &cluster->nodes[limit->node];
		u32 link = node->links[0];

		if (limit->kind == ROUTE_MERGING) {
			mark(&nodes[limit->node],
			     route_limit_full(limit) ? FULL : MERGER,
			     load_label(limit));
			continue;
		}
		if (limit->kind == ROUTE_LINK)
			link = cluster_find_link(cluster, limit->node,
						 limit->to);
		else if (node->link_count > 1)
			continue;
		mark(&links[link], fullness(limit),
		     directions <= 2 * LABELLED_LINKS_MAX ? load_label(limit) :
							    NULL);
	}
}

void route_report_draw(FILE *out, const struct route_report *report)
{
	const struct cluster *cluster = report->cluster;
	u32 count = cluster->node_count + cluster->link_count;
	struct cluster_mark *marks = must_alloc(count, sizeof(*marks));
	char *name = route_limit_name(
		cluster, route_report_bottleneck(report, CLUSTER_NONE));
	double bound = report->answer ? report->answer->bound_gbps : INFINITY;
	char *title =
		must_format("%s Gbit/s from each worker",
			    ina_number_text(route_report_gbps(report), 4));
	char *subtitle = isfinite(bound) ?
				 must_format("bound %s; bottleneck: %s",
					     ina_number_text(bound, 4), name) :
				 must_format("bottleneck: %s", name);
	struct cluster_drawing drawing = { .title = title,
					   .subtitle = subtitle,
					   .nodes = marks,
					   .links = marks + cluster->node_count,
					   .legend = legend,
					   .legend_count = MARKS };

	for (u32 i = 0; i < report->plan->job_count; i++)
		mark_job(&report->plan->jobs[i], marks);
	mark_loads(report, marks, marks + cluster->node_count);
	cluster_draw(out, cluster, &drawing);
	for (u32 i = 0; i < count; i++)
		free((char *)marks[i].label);
	free(marks);
	free(name);
	free(title);
	free(subtitle);
}
