/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A route plan: for each reducer, a tree of hops from the workers through
 * switch endpoints. A hop is one addressed packet, which the network's own
 * routes carry. Results take the same hops backwards. Nodes are indexes into
 * the cluster.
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
	ROUTE_ANY, /* by any of them, so it counts in full on all their links */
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
		/* Nodes, with both ends; only an example unless ROUTE_FIXED. */
		length;
};

struct route_tree {
	u32 reducer;
	/* Its share, of the job's columns; with 0 it has no hops. */
	u32 columns;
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

/**
 * route_plan_free() - free a plan
 * @plan: may be NULL
 */
void route_plan_free(struct route_plan *plan);

/**
 * route_hop_from() - find the hop that leaves a node
 * @tree: one reducer's
 * @node: an index in the cluster
 *
 * Return: the hop, or NULL.
 */
const struct route_hop *route_hop_from(const struct route_tree *tree, u32 node);

/**
 * route_plan_to_json() - build a plan's file
 * @cluster: a finished cluster
 * @plan: for @cluster
 *
 * Return: a new document.
 */
json_t *route_plan_to_json(const struct cluster *cluster,
			   const struct route_plan *plan);

/**
 * route_plan_from_json() - read a plan, ignoring unknown keys
 * @cluster: a finished cluster
 * @path: names @document in the error
 * @document: a plan's file
 * @error: gets the reason for a failure
 *
 * It checks only the form and the names. route_check() does the rest.
 *
 * Return: the plan, or NULL.
 */
struct route_plan *route_plan_from_json(const struct cluster *cluster,
					const char *path,
					const json_t *document,
					char error[PLAN_ERROR_BYTES]);

/**
 * route_plan_read() - route_plan_from_json() from a file
 * @cluster: a finished cluster
 * @path: the file
 * @error: gets the reason for a failure
 *
 * Return: the plan, or NULL.
 */
struct route_plan *route_plan_read(const struct cluster *cluster,
				   const char *path,
				   char error[PLAN_ERROR_BYTES]);

#endif /* INA_PLAN_ROUTE_PLAN_H */
