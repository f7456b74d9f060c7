/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The route planner: reducers' shares, merge points and paths. */
#ifndef INA_PLAN_ROUTE_PLANNER_H
#define INA_PLAN_ROUTE_PLANNER_H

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

/* Each rate is that of the slowest job. */
struct route_answer {
	struct route_plan *plan; /* it has passed route_check() */
	double gbps;
	double bound_gbps; /* that no plan can pass */
	/* Each method's rate; NAN where the problem is too large for it. */
	double method_gbps[ROUTE_METHODS];
	bool runnable[ROUTE_METHODS]; /* no host has too many endpoints */
	bool guessed; /* a hop of ROUTE_FIXED has other paths as short */
};

/*
 * Explains a request that has no answer with -EINVAL, and a missing or failing
 * solver with another error. The caller frees @answer->plan.
 */
int route_solve(const struct cluster *cluster,
		const struct route_request *request,
		struct route_answer *answer, char error[PLAN_ERROR_BYTES]);

#endif /* INA_PLAN_ROUTE_PLANNER_H */
