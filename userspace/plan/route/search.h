/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The state of a local search. */
#ifndef INA_PLAN_ROUTE_SEARCH_H
#define INA_PLAN_ROUTE_SEARCH_H

#include "methods.h"

struct search {
	struct editor *editor;
	struct model *model;
	const struct search_goal *goal;
	struct forest *best, *now, *spare;
	double targets[ROUTE_JOBS_MAX], held[ROUTE_JOBS_MAX];
	double *loads, *blame; /* by limit */
	double flow; /* the load of a usual flow, in which costs are counted */
	u32 overloaded;
	u64 end;
};

/* Edits @now for at most @work. Returns whether it then fits at the targets. */
bool anneal(struct search *search, u64 work);
/* Makes only edits that lessen the load and overload nothing. */
void descend(struct search *search, u64 work);

#endif /* INA_PLAN_ROUTE_SEARCH_H */
