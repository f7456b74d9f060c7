/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Verifies a plan against a cluster, with none of the planner's logic. */
#ifndef INA_PLAN_ROUTE_CHECK_H
#define INA_PLAN_ROUTE_CHECK_H

#include "plan/route/plan.h"

enum route_limit_kind {
	ROUTE_LINK,
	ROUTE_INGRESS,
	ROUTE_MERGING
};

struct route_limit {
	enum route_limit_kind kind;
	u32 node; /* for a link, where it starts */
	u32 to; /* links only */
	double gbps, limit_gbps; /* the plan's load, and the capacity */
	u64 jobs; /* a bit for each job that adds to the load */
	bool tied; /* ROUTE_ANY: some of the load may take another link */
};

/* Every limit that carries load, the fullest first. The caller frees @limits. */
struct route_loads {
	struct route_limit *limits;
	u32 count;
};

/**
 * route_check() - verify a plan, and compute its loads
 * @cluster: a finished cluster
 * @plan: for @cluster
 * @loads: NULL, or gets the loads; empty after -EINVAL
 * @error: gets the reason for a failure
 *
 * Return: 0, -EINVAL if the plan is invalid, -ERANGE if its rates exceed a limit,
 * or else -E2BIG if it gives a host too many endpoints.
 */
int route_check(const struct cluster *cluster, const struct route_plan *plan,
		struct route_loads *loads, char error[PLAN_ERROR_BYTES]);

/**
 * route_limit_full() - whether a limit is reached, but for rounding
 * @limit: the limit and its load
 */
static inline bool route_limit_full(const struct route_limit *limit)
{
	return limit->gbps >= limit->limit_gbps * (1 - 1e-6);
}

/**
 * route_limit_name() - name a limit, as in "link v1 -> v2" or "merging at v1"
 * @cluster: a finished cluster
 * @limit: from route_check()
 *
 * Return: a new string.
 */
char *route_limit_name(const struct cluster *cluster,
		       const struct route_limit *limit);

#endif /* INA_PLAN_ROUTE_CHECK_H */
