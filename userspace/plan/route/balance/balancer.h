/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The state that the files of the balancer share. */
#ifndef INA_PLAN_ROUTE_BALANCE_BALANCER_H
#define INA_PLAN_ROUTE_BALANCE_BALANCER_H

#include "cost.h"
#include "graph.h"

/* A peer in one tree. It is in the tree if it has @flows. */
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
	u32 batch; /* the most workers that take a branch together */
	u32 fan_in; /* the flows that a new merge point is expected to get */
	u32 arcs; /* the most that one search looks at, once it has a branch */
};

#endif /* INA_PLAN_ROUTE_BALANCE_BALANCER_H */
