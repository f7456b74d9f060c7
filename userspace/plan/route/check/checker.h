/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The plan checker. It shares no logic with the planner, so that it can catch
 * the planner's mistakes. trees.c follows each flow to its reducer, paths.c
 * compares each hop with the network's routes, and check.c compares the summed
 * loads with the limits.
 *
 * May use: plan/cluster, plan/route/network.
 */
#ifndef INA_PLAN_ROUTE_CHECK_CHECKER_H
#define INA_PLAN_ROUTE_CHECK_CHECKER_H

#include <plan/route/plan.h>

struct load_sum {
	double gbps;
	u64 jobs;
	bool tied;
};

struct loaded_hop {
	const struct route_hop *hop;
	struct load_sum load;
};

struct checker {
	const struct cluster *cluster;
	const struct route_plan *plan;
	struct loaded_hop *hops;
	u32 hop_count;
	struct load_sum *links; /* [2 * link + i]: away from its ends[i] */
	struct load_sum *merging, *ingress; /* by node */
	char *error;
};

static inline void load_sum_add(struct load_sum *load_sum, double gbps,
				u64 jobs)
{
	load_sum->gbps += gbps;
	load_sum->jobs |= jobs;
}

static inline const char *checker_name(const struct checker *checker, u32 node)
{
	return checker->cluster->nodes[node].name;
}

#endif /* INA_PLAN_ROUTE_CHECK_CHECKER_H */
