/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Builds forests by rip-up and reroute. Each limit has a cost that rises
 * steeply with its load. One tree at a time is taken out, and grown again along
 * the cheapest ways that the others leave. Uses the model and the editor.
 */
#ifndef INA_PLAN_ROUTE_BALANCE_H
#define INA_PLAN_ROUTE_BALANCE_H

#include <linux/ina_wire.h>

#include <plan/route/methods.h>

#include "cost.h"

/* The endpoints that a rank may have hops with: so it never has too many. */
struct contacts {
	u16 sites[INA_ENDPOINTS_MAX];
	u32 count;
};

/* A job's workers on one switch, which have the same ways. */
struct rack {
	u16 *workers;
	u32 worker_count;
	struct contacts contacts;
};

struct arc {
	const struct hop *hop;
	u16 to;
};

/* The hops that trees are made of. */
struct graph {
	struct {
		struct rack *list;
		u32 count;
	} racks[ROUTE_JOBS_MAX];
	struct contacts *reducers; /* by tree */
	struct {
		struct arc *list;
		u32 count;
	} *arcs; /* by site: to the endpoints next to it */
};

/* A site in one tree. It is in the tree if it has @flows. */
struct stop {
	u16 parent, flows;
	bool merges;
};

struct balancer {
	struct graph *graph;
	struct costs costs;
	bool merging;
};

/* How to grow one tree. */
struct growth {
	u32 tree;
	double weight; /* the load of one flow */
	u32 batch; /* the most workers that take a way together */
	u32 fan_in; /* the flows that a new merge point is expected to get */
	u32 arcs; /* that one search looks at, once it knows a way */
};

struct graph *graph_new(struct model *model);
void graph_free(const struct model *model, struct graph *graph);

/**
 * grow_tree() - Grow one tree along the cheapest ways, and add its loads
 * @balancer: holds the loads of all other trees
 * @growth: which tree, and how
 * @stops: gets the tree, by site
 *
 * Return: how much the cost of all limits has risen.
 */
double grow_tree(struct balancer *balancer, const struct growth *growth,
		 struct stop *stops);

#endif /* INA_PLAN_ROUTE_BALANCE_H */
