/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The state of a local search. */
#ifndef INA_PLAN_ROUTE_SEARCH_STATE_H
#define INA_PLAN_ROUTE_SEARCH_STATE_H

#include "goal.h"

struct search {
	struct editor *editor;
	struct model *model;
	const struct search_goal *goal;
	struct forest *best, *now, *spare;
	double targets[ROUTE_JOBS_MAX], held[ROUTE_JOBS_MAX];
	/* By limit; @history grows while one stays overloaded. */
	double *loads, *history;
	double flow; /* the load of a usual flow, in which costs are counted */
	u32 overloaded;
	u64 end;
};

#endif /* INA_PLAN_ROUTE_SEARCH_STATE_H */
