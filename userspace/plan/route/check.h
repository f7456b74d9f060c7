/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Verifies a plan against a cluster, with none of the planner's logic. */
#ifndef INA_PLAN_ROUTE_CHECK_H
#define INA_PLAN_ROUTE_CHECK_H

#include "plan.h"

enum route_limit_kind {
	ROUTE_LINK,
	ROUTE_INGRESS,
	ROUTE_MERGING
};

struct route_limit {
	enum route_limit_kind kind;
	u32 node; /* for a link, where it starts */
	u32 to; /* links only */
	double gbps, limit_gbps; /* the plan's load, and what is there for it */
	u64 jobs; /* a bit for each that adds to the load */
	bool tied; /* ROUTE_ANY: some of the load may take another link */
};

/* All that has a load, the fullest first. The caller frees @limits. */
struct route_loads {
	struct route_limit *limits;
	u32 count;
};

/*
 * Explains a plan that is not sound with -EINVAL, one whose rates pass a limit
 * with -ERANGE, and else one that gives a host too many endpoints with -E2BIG.
 * @loads is optional, and empty after -EINVAL.
 */
int route_check(const struct cluster *cluster, const struct route_plan *plan,
		struct route_loads *loads, char error[PLAN_ERROR_BYTES]);

/* Whether @limit is full, but for rounding. */
static inline bool route_limit_full(const struct route_limit *limit)
{
	return limit->gbps >= limit->limit_gbps * (1 - 1e-6);
}

/* "link v1 -> v2", "ingress of s1" or "merging at v1". The caller frees it. */
char *route_limit_name(const struct cluster *cluster,
		       const struct route_limit *limit);

#endif /* INA_PLAN_ROUTE_CHECK_H */
