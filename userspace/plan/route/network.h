/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The network's own routes. A route has the fewest links and crosses no host.
 * Of several such, the fixed one has the least sum of route_tie_break(), so it
 * is the same both ways, and depends on the destination alone.
 */
#ifndef INA_PLAN_ROUTE_NETWORK_H
#define INA_PLAN_ROUTE_NETWORK_H

#include <plan/cluster/cluster.h>

/* A 40-bit hash of the names of the link's ends. */
u64 route_tie_break(const struct cluster *cluster, u32 link);

/**
 * route_next_links() - compute the fixed routes to one node
 * @cluster: a finished cluster
 * @destination: the node
 *
 * Return: a new array with the link by which each node sends, or CLUSTER_NONE.
 */
u32 *route_next_links(const struct cluster *cluster, u32 destination);

/* A node's first step towards one destination. */
struct route_step {
	u32 link; /* the first of the fixed route */
	u32 distance; /* in links; CLUSTER_NONE if there is no path */
	double paths; /* the number of shortest paths */
};

/**
 * route_steps() - compute the shortest paths to one node
 * @cluster: a finished cluster
 * @tie_breaks: from route_tie_breaks()
 * @destination: the node
 *
 * Return: a new array, by node.
 */
struct route_step *route_steps(const struct cluster *cluster,
			       const u64 *tie_breaks, u32 destination);

/**
 * route_tie_breaks() - compute route_tie_break() for all links
 * @cluster: a finished cluster
 *
 * Return: a new array, by link.
 */
u64 *route_tie_breaks(const struct cluster *cluster);

#endif /* INA_PLAN_ROUTE_NETWORK_H */
