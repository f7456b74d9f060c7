/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the route planner is asked for. */
#ifndef INA_PLAN_ROUTE_REQUEST_H
#define INA_PLAN_ROUTE_REQUEST_H

#include "plan.h"

enum route_method {
	ROUTE_INA,
	ROUTE_LBMM,
	ROUTE_ATP,
	ROUTE_INART,
	ROUTE_METHODS,
};

extern const char *const route_method_names[]; /* ends with NULL */

/* Hosts, none twice in a list. A reducer may be a worker. */
struct route_demand {
	const char *name;
	const u32 *workers, *reducers;
	u32 worker_count;
	u32 reducer_count; /* 0: the workers */
};

struct route_request {
	const struct route_demand *jobs;
	u32 job_count;
	enum route_method method; /* whose plan is the answer */
	enum route_routing routing;
	u32 seed;
	u32 effort; /* multiplies the search's steps; 0 is 1 */
	/* Optional: a plan for the same jobs and nodes, kept unless it is beaten. */
	const struct route_plan *previous;
	bool keep_shares; /* those of @previous: only routes change */
};

#endif /* INA_PLAN_ROUTE_REQUEST_H */
