/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Upper bounds on a ring's rate: no ring is faster than one of its hops is alone. */
#ifndef INA_PLAN_PATH_SEARCH_BOUNDS_H
#define INA_PLAN_PATH_SEARCH_BOUNDS_H

#include "moves.h"

struct path_bounds {
	struct path_moves *moves;
	/* Sets @ring's rate. Its errors are passed on. */
	int (*measure)(void *context, struct path_ring *ring);
	void *context;

	struct path_single {
		struct path_hop hop;
		double gbps;
	} *singles; /* those measured; the caller frees them */
	u32 count;
};

/*
 * Lowers *@gbps to the best hop into, or out of, each group of GPUs. It stops
 * at @enough.
 */
int path_bound_by_groups(struct path_bounds *bounds, double enough,
			 double *gbps);

/*
 * Lowers *@gbps to the last hop of @ring, and to the slowest hop of its best
 * completion to @length. It tries every order, so is for a few GPUs.
 */
int path_bound_by_orders(struct path_bounds *bounds, struct path_ring *ring,
			 u32 length, double *gbps);

#endif /* INA_PLAN_PATH_SEARCH_BOUNDS_H */
