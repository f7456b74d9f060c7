/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Finds the cheapest branch: a chain of hops into a tree that is being built. */
#ifndef INA_PLAN_ROUTE_BALANCE_BRANCH_H
#define INA_PLAN_ROUTE_BALANCE_BRANCH_H

#include "balancer.h"

#define BRANCH_STOPS_MAX 32

/* Endpoints that are new to the tree, and then the peer where the branch ends. */
struct branch {
	double cost; /* INFINITY: there is none */
	u16 peers[BRANCH_STOPS_MAX + 1];
	u32 count;
	bool merges; /* its end starts to merge */
};

struct finder {
	struct balancer *balancer;
	const struct growth *growth;
	const struct stop *stops;
	u16 root;
	struct label *labels; /* by peer */
	struct queued *heap;
	u32 heap_count, heap_max;
	u32 search; /* the number of the current search */
};

void finder_open(struct finder *finder, struct balancer *balancer,
		 const struct growth *growth, const struct stop *stops);
void finder_close(struct finder *finder);

/*
 * For @flows workers of @rack, one of which is @worker: @join is the cheapest
 * branch into the tree. @open is the cheapest to an endpoint outside it that would
 * merge them, if that costs less than @worth times as much.
 */
void find_from_rack(struct finder *finder, const struct rack *rack, u16 worker,
		    u32 flows, double worth, struct branch *join,
		    struct branch *open);
/* The cheapest branch into the tree for the sum that is made at the end of @open. */
void find_onward(struct finder *finder, const struct branch *open,
		 struct branch *join);

#endif /* INA_PLAN_ROUTE_BALANCE_BRANCH_H */
