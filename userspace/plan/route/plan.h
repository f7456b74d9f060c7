/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A route plan: for each reducer, a tree of hops from the workers through
 * switch endpoints. A hop is one addressed packet, which the network's own
 * routes carry. Results take the same hops backwards. Nodes are the cluster's.
 */
#ifndef INA_PLAN_ROUTE_PLAN_H
#define INA_PLAN_ROUTE_PLAN_H

#include <plan/cluster/cluster.h>

#define ROUTE_PLAN_VERSION 1
#define ROUTE_JOBS_MAX 64
/* Of all jobs together. One that is to run has INA_RANKS_MAX ranks at most. */
#define ROUTE_WORKERS_MAX 1024
#define ROUTE_REDUCERS_MAX 1024

/* How the network carries a hop that has several shortest paths. */
enum route_routing {
	ROUTE_ANY, /* by any one: it counts in full on each link of each */
	ROUTE_FIXED, /* by the one of route_next_links() */
	ROUTE_ECMP, /* spread evenly over all */
};

extern const char *const route_routing_names[]; /* ends with NULL */

/* A node is @from in at most one hop of a tree. */
struct route_hop {
	u32 from; /* a worker or an endpoint */
	u32 to; /* an endpoint or the reducer */
	/* @from merges all that reaches it. If not, it passes each flow on. */
	bool merges;
	u32 *path,
		length; /* nodes, with both ends; unless fixed, one of many */
};

struct route_tree {
	u32 reducer;
	u32 columns; /* its share, of the job's; with none it has no hops */
	struct route_hop *hops;
	u32 hop_count;
};

/* Ranks are the workers in order, then the reducers that are not workers. */
struct route_job {
	char *name;
	u32 *workers, worker_count;
	struct route_tree *trees;
	u32 tree_count;
	u32 columns; /* of all its trees; at most INA_COLUMNS_MAX */
	double gbps; /* at which each worker contributes, headers included */
};

struct route_plan {
	enum route_routing routing;
	struct route_job *jobs;
	u32 job_count;
};

void route_plan_free(struct route_plan *plan);

/* The hop that leaves @node, or NULL. */
const struct route_hop *route_hop_from(const struct route_tree *tree, u32 node);

/* The file. Its reader ignores keys that it does not know. */
json_t *route_plan_to_json(const struct cluster *cluster,
			   const struct route_plan *plan);
/* Checks form and names only; route_check() does the rest. NULL explains. */
struct route_plan *route_plan_from_json(const struct cluster *cluster,
					const char *path,
					const json_t *document,
					char error[PLAN_ERROR_BYTES]);
struct route_plan *route_plan_read(const struct cluster *cluster,
				   const char *path,
				   char error[PLAN_ERROR_BYTES]);

#endif /* INA_PLAN_ROUTE_PLAN_H */
