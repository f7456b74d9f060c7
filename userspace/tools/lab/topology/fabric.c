// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include <plan/route/network.h>
#include <util/must.h>

#include "fabric.h"

#define GIGA 1e9

static struct node *node_of(const struct lab *lab, u32 index)
{
	return lab->by_index[index];
}

static void add_cluster_node(struct lab *lab, u32 index)
{
	const struct cluster_node *from = &lab->config->cluster->nodes[index];
	struct node *node;

	if (node_of(lab, index))
		return;
	node = node_add(lab, from->is_switch ? NODE_SWITCH : NODE_HOST,
			lab->nodes + 1, from->name);
	node->index = index;
	node->merges = from->aggregate_gbps && from->link_count;
	if (isfinite(from->aggregate_gbps))
		node->aggregate_gbps = from->aggregate_gbps;
	lab->by_index[index] = node;
}

/* The rate of @link toward node @to, less the link's background load. */
static double arriving_gbps(const struct cluster *cluster,
			    const struct cluster_link *link, u32 to)
{
	const struct cluster_node *node = &cluster->nodes[to];
	double spare = cluster_spare_gbps(link, cluster_other_end(link, to));

	return node->is_switch ? spare : MIN(spare, node->ingress_gbps);
}

static void add_cluster_edge(struct lab *lab, u32 index)
{
	const struct cluster *cluster = lab->config->cluster;
	const struct cluster_link *link = &cluster->links[index];
	struct edge *edge = &lab->edge[lab->edges++];

	snprintf(edge->name, sizeof(edge->name), "link%u", index);
	for (u32 i = 0; i < 2; i++) {
		double gbps = arriving_gbps(cluster, link, link->ends[i]);
		struct node *node = node_of(lab, link->ends[i]);

		edge->end[i] = node;
		if (isfinite(gbps))
			edge->rate[i] = MIN(MAX(gbps * GIGA, LAB_RATE_MIN),
					    LAB_RATE_MAX);
		if (node->role == NODE_HOST)
			snprintf(edge->port[i], IF_NAMESIZE, "eth%u",
				 node->ports);
		else
			strcpy(edge->port[i], edge->name);
		node->ports++;
	}
}

/*
 * Follows the routes in @next from node @index to their root, and adds the hops
 * to @distance. Returns the first node on the way that merges, or NULL.
 */
static struct node *next_endpoint(const struct lab *lab, const u32 *next,
				  u32 index, u32 *distance)
{
	const struct cluster *cluster = lab->config->cluster;
	struct node *first = NULL;

	for (; next[index] != CLUSTER_NONE; ++*distance) {
		index = cluster_other_end(&cluster->links[next[index]], index);
		if (!first && node_of(lab, index)->merges)
			first = node_of(lab, index);
	}
	return first;
}

/*
 * Picks as the root the merging switch with the fewest hops to all ranks. Returns
 * each node's next link toward it, or NULL if no such switch is reachable.
 */
static u32 *routes_to_root(const struct lab *lab)
{
	const struct cluster *cluster = lab->config->cluster;
	u32 island = cluster->nodes[lab->node->index].island;
	u32 least = CLUSTER_NONE, *best = NULL;

	for (u32 root = cluster->hosts; root < cluster->node_count; root++) {
		u32 distance = 0, *next;

		if (!node_of(lab, root)->merges ||
		    cluster->nodes[root].island != island)
			continue;
		next = route_next_links(cluster, root);
		for (u32 i = 0; i < lab_hosts(lab->config); i++)
			next_endpoint(lab, next, lab->node[i].index, &distance);
		free(distance < least ? best : next);
		best = distance < least ? next : best;
		least = MIN(least, distance);
	}
	return best;
}

static double access_gbps(const struct cluster *cluster, u32 host)
{
	const struct cluster_node *node = &cluster->nodes[host];

	if (!node->link_count)
		return 0;
	return arriving_gbps(cluster, &cluster->links[node->links[0]], host);
}

/* If no switch merges, the other hosts that can merge become one-armed endpoints. */
static void choose_one_armed(struct lab *lab)
{
	const struct cluster *cluster = lab->config->cluster;
	double link = access_gbps(cluster, lab->node->index);
	u32 count = 0;

	for (u32 i = lab_hosts(lab->config); i < lab->nodes; i++) {
		struct node *node = &lab->node[i];
		double gbps = MIN(access_gbps(cluster, node->index),
				  cluster->nodes[node->index].aggregate_gbps);

		if (node->role != NODE_HOST || !gbps ||
		    count++ >= INA_ENDPOINTS_MAX)
			continue;
		node->capacity = isfinite(link) ? gbps / link : 1;
		node->capacity = MIN(MAX(node->capacity, 0.001), INA_RANKS_MAX);
	}
}

/* The default tree, used until a plan is applied: shortest paths to one root. */
static void choose_tree(struct lab *lab)
{
	u32 *next = routes_to_root(lab), distance = 0;

	if (!next) {
		choose_one_armed(lab);
		return;
	}
	for_each_node(node, lab)
		node->parent = next_endpoint(lab, next, node->index, &distance);
	free(next);
}

void fabric_plan(struct lab *lab)
{
	const struct lab_config *config = lab->config;
	const struct cluster *cluster = config->cluster;

	lab->node = must_alloc(cluster->node_count + 1, sizeof(*lab->node));
	lab->by_index = must_alloc(cluster->node_count, sizeof(*lab->by_index));
	lab->edge = must_alloc(cluster->link_count + 1, sizeof(*lab->edge));
	for (u32 i = 0; i < lab_hosts(config); i++)
		add_cluster_node(lab, config->hosts[i]);
	for (u32 i = 0; i < cluster->node_count; i++)
		add_cluster_node(lab, i);
	for (u32 i = 0; i < cluster->link_count; i++)
		add_cluster_edge(lab, i);
	choose_tree(lab);
}
