// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Puts the measured rates, and endpoints that its files lack, into the cluster. */
#include <math.h>
#include <stdlib.h>

#include <plan/route/network.h>

#include "measured.h"

static bool leads_to(const struct inventory *inventory,
		     const struct inventory_host *host, u32 endpoint)
{
	for (u32 i = 0; i < host->endpoints; i++)
		for (u32 at = host->endpoint[i], level = 0;
		     at != INVENTORY_NONE && level < INA_GROUP_LEVELS;
		     at = inventory->endpoints[at].parent, level++)
			if (at == endpoint)
				return true;
	return false;
}

/* The switch whose farthest host, of those that use @endpoint, is nearest. */
static u32 nearest_switch(const struct whole *whole, u32 endpoint)
{
	const struct cluster *cluster = whole->cluster;
	u32 *farthest = must_alloc(cluster->node_count, sizeof(*farthest));
	u64 *tie_breaks = route_tie_breaks(cluster);
	u32 best = CLUSTER_NONE, least = CLUSTER_NONE;

	for (u32 h = 0; h < whole->launch.hosts; h++) {
		struct route_step *steps;

		if (!leads_to(whole->inventory, &whole->inventory->hosts[h],
			      endpoint))
			continue;
		steps = route_steps(cluster, tie_breaks, whole->workers[h]);
		for (u32 i = cluster->hosts; i < cluster->node_count; i++)
			farthest[i] = ina_max(farthest[i], steps[i].distance);
		free(steps);
	}
	for (u32 i = cluster->hosts; i < cluster->node_count; i++) {
		if (farthest[i] < least) {
			least = farthest[i];
			best = i;
		}
	}
	free(tie_breaks);
	free(farthest);
	return best;
}

/*
 * Adds an endpoint that the cluster's files lack. One in the forwarding path is
 * taken to be the switch @at, and any other to be a host linked to that switch.
 */
static u32 add_endpoint(struct cluster *cluster,
			const struct inventory_endpoint *endpoint, u32 at)
{
	u32 node = at;

	if (endpoint->capacity || endpoint->saturated ||
	    cluster->nodes[at].address || cluster->nodes[at].aggregate_gbps) {
		if (cluster_find(cluster, endpoint->node.name) != CLUSTER_NONE)
			return CLUSTER_NONE;
		node = cluster_add_node(cluster, endpoint->node.name, false);
		cluster_add_link(cluster, node, at, INFINITY);
	}
	cluster->nodes[node].address = plan_strdup(endpoint->node.name);
	return node;
}

/* No endpoint takes in more than @ample, which is what all the hosts can send. */
static void set_rate(struct cluster_node *node,
		     const struct inventory_endpoint *endpoint, double ample)
{
	double gbps = endpoint->node.gbps;

	if (endpoint->hosts && (endpoint->saturated || !node->is_switch)) {
		node->aggregate_gbps =
			fmin(node->aggregate_gbps ?: INFINITY, gbps);
		if (!node->is_switch)
			node->ingress_gbps = fmin(node->ingress_gbps, gbps);
	} else if (!node->aggregate_gbps) {
		node->aggregate_gbps = ample;
	}
}

static bool works(const struct inventory_endpoint *endpoint)
{
	if (!endpoint->hosts)
		return endpoint->node.status;
	return endpoint->node.gbps && !*endpoint->node.reason &&
	       !endpoint->wrong;
}

/* Returns the sum of their rates. */
static double limit_hosts(struct whole *whole)
{
	double sum = 0;

	for (u32 h = 0; h < whole->launch.hosts; h++) {
		double gbps = whole->inventory->hosts[h].node.gbps;
		double *limit =
			&whole->cluster->nodes[whole->workers[h]].ingress_gbps;

		if (gbps)
			*limit = fmin(*limit, gbps);
		whole->measured_hosts += !!gbps;
		sum += gbps;
	}
	return sum;
}

void whole_take_inventory(struct whole *whole)
{
	const struct inventory *inventory = whole->inventory;
	struct cluster *cluster = whole->cluster;
	u32 count = inventory->endpoint_count;
	u32 *at = must_alloc(count, sizeof(*at));
	double ample = limit_hosts(whole);

	whole->endpoint_names = must_alloc(count, sizeof(char *));
	for (u32 i = 0; i < count; i++)
		if (inventory->endpoints[i].known_as == INVENTORY_NONE)
			at[i] = nearest_switch(whole, i);
	for (u32 i = 0; i < count; i++) {
		const struct inventory_endpoint *each =
			&inventory->endpoints[i];
		u32 node = each->known_as;

		if (!works(each)) {
			if (node != INVENTORY_NONE)
				cluster->nodes[node].aggregate_gbps = 0;
			continue;
		}
		if (node == INVENTORY_NONE) {
			if (at[i] != CLUSTER_NONE)
				node = add_endpoint(cluster, each, at[i]);
			if (node == CLUSTER_NONE ||
			    cluster->node_count - cluster->hosts > 1)
				whole->guessed_endpoint = each->node.name;
		}
		if (node == CLUSTER_NONE)
			continue;
		set_rate(&cluster->nodes[node], each, ample);
		whole->endpoint_names[i] = cluster->nodes[node].name;
	}
	/* This renumbers the switches, and no host. */
	cluster_finish(cluster);
	free(at);
}
