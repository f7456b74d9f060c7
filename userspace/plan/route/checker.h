/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the checker's files share. They include nothing of the planner's. */
#ifndef INA_PLAN_ROUTE_CHECKER_H
#define INA_PLAN_ROUTE_CHECKER_H

#include "check.h"

struct tally {
	double gbps;
	u64 jobs;
	bool tied;
};

struct loaded_hop {
	const struct route_hop *hop;
	struct tally load;
};

struct checker {
	const struct cluster *cluster;
	const struct route_plan *plan;
	struct loaded_hop *hops;
	u32 hop_count;
	struct tally *links; /* [2 * link + i]: away from its ends[i] */
	struct tally *merging, *ingress; /* by node */
	char *error;
};

static inline void tally_add(struct tally *tally, double gbps, u64 jobs)
{
	tally->gbps += gbps;
	tally->jobs |= jobs;
}

static inline const char *checker_name(const struct checker *checker, u32 node)
{
	return checker->cluster->nodes[node].name;
}

/* Follows each worker's flow to each reducer. Fills @hops and @merging. */
int check_trees(struct checker *checker);
/* Compares the paths with the network's routes. Fills @links and @ingress. */
int check_paths(struct checker *checker);
int check_endpoint_counts(struct checker *checker);

#endif /* INA_PLAN_ROUTE_CHECKER_H */
