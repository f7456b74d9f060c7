/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Finds the cheapest hosts and order of ranks for a job. solve.c is the entry.
 * fewest.c gives the least number of hosts, spread.c tries ways to split the
 * ranks among so many, choose.c picks hosts for a split, and order.c puts ranks
 * on them. exact.c is a branch and bound for small cases. Each candidate goes
 * to cost.c, which computes its traffic with collective.c, and keeps the best
 * in the struct attempt of this header.
 *
 * May use: plan/place/state.
 */
#ifndef INA_PLAN_PLACE_SEARCH_ATTEMPT_H
#define INA_PLAN_PLACE_SEARCH_ATTEMPT_H

#include <plan/place/state/state.h>

/* Which comes first in comparing costs: fewer idle hosts opened, or fewer hosts. */
enum place_order {
	IDLE_FIRST,
	HOSTS_FIRST
};

/* A number of a job's ranks on one host. */
struct part {
	u32 gpu_host, gpus;
};

/* One search, and the best that it has found. */
struct attempt {
	struct placer *placer;
	const struct place_job *job;
	enum place_order order;
	u32 max_hosts;
	const u32 *room; /* the ranks that each host can take */
	bool fast_first; /* prefer hosts with spare bandwidth to tight fits */
	/* The ranks, ordered so that neighbours exchange the most. */
	u32 *chain;

	u32 *gpu_hosts; /* by rank */
	u32 device; /* the GPU, if the job shares one */
	struct place_cost cost;
	bool found, exhaustive, bandwidth_bound;
};

#endif /* INA_PLAN_PLACE_SEARCH_ATTEMPT_H */
