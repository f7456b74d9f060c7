/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Builds forests by rip-up and reroute. Each limit has a cost that rises
 * steeply with its load (cost.c). passes.c takes out one tree at a time, and
 * grow.c builds it again from the cheapest branches that the other trees leave.
 * branch.c finds each branch by Dijkstra's search over the hops of graph.c.
 *
 * May use: plan/cluster, plan/route/model, plan/route/forest.
 */
#ifndef INA_PLAN_ROUTE_BALANCE_BALANCE_H
#define INA_PLAN_ROUTE_BALANCE_BALANCE_H

#include <plan/route/forest/editor.h>

struct balance_goal {
	double bound; /* at which it can stop */
	u32 effort; /* multiplies its passes */
	bool merging, sharing; /* whether it may merge, and change shares */
};

/**
 * balance() - rebuild the trees that have a share
 * @editor: from editor_new()
 * @forest: gives the shares to start from, and gets the trees and rates
 * @goal: the effort, and what may be changed
 */
void balance(struct editor *editor, struct forest *forest,
	     const struct balance_goal *goal);

#endif /* INA_PLAN_ROUTE_BALANCE_BALANCE_H */
