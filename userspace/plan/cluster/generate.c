// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <math.h>
#include <stdlib.h>

#include "generate.h"

static u32 add_row(struct cluster *cluster, const char *stem, u32 count,
		   bool switches, const struct cluster_parts *parts)
{
	u32 first = cluster->node_count;

	for (u32 i = 0; i < count; i++) {
		char *name = must_format("%s%u", stem, i + 1);
		u32 index = cluster_add_node(cluster, name, switches);
		struct cluster_node *node = &cluster->nodes[index];

		free(name);
		if (switches) {
			node->aggregate_gbps = parts->aggregate_gbps;
			continue;
		}
		node->gpus = node->free_gpus = parts->gpus;
		node->ingress_gbps = parts->ingress_gbps ?: INFINITY;
	}
	return first;
}

/* Adds the hosts and a switch for each rack. Returns the first of those switches. */
static u32 add_racks(struct cluster *cluster, const char *stem, u32 racks,
		     u32 hosts, const struct cluster_parts *parts)
{
	u32 first;

	add_row(cluster, "h", racks * hosts, false, parts);
	first = add_row(cluster, stem, racks, true, parts);
	for (u32 i = 0; i < racks * hosts; i++)
		cluster_add_link(cluster, i, first + i / hosts,
				 parts->host_gbps ?: INFINITY);
	return first;
}

static bool fits(double nodes, double links, char error[PLAN_ERROR_BYTES])
{
	if (nodes <= CLUSTER_NODES_MAX && links <= CLUSTER_LINKS_MAX)
		return true;
	plan_explain(
		error, 0,
		"that is %.0f hosts and switches and %.0f links; the limits are %d and %d",
		nodes, links, CLUSTER_NODES_MAX, CLUSTER_LINKS_MAX);
	return false;
}

struct cluster *cluster_fat_tree(u32 k, const struct cluster_parts *parts,
				 char error[PLAN_ERROR_BYTES])
{
	double hosts = pow(k, 3) / 4, gbps = parts->uplink_gbps ?: INFINITY;
	u32 half = k / 2, edge, agg, core;
	struct cluster *cluster;

	if (!k || k % 2) {
		plan_explain(error, 0, "a fat tree needs an even k, not %u", k);
		return NULL;
	}
	if (!fits(hosts + 1.25 * k * k, 3 * hosts, error))
		return NULL;
	cluster = cluster_new();
	edge = add_racks(cluster, "edge", k * half, half, parts);
	agg = add_row(cluster, "agg", k * half, true, parts);
	core = add_row(cluster, "core", half * half, true, parts);
	for (u32 i = 0; i < k * half; i++) {
		for (u32 port = 0; port < half; port++) {
			cluster_add_link(cluster, edge + i,
					 agg + i - i % half + port, gbps);
			cluster_add_link(cluster, agg + i,
					 core + i % half * half + port, gbps);
		}
	}
	cluster_finish(cluster);
	return cluster;
}

struct cluster *cluster_leaf_spine(u32 leaves, u32 spines, u32 hosts,
				   const struct cluster_parts *parts,
				   char error[PLAN_ERROR_BYTES])
{
	struct cluster *cluster;
	u32 leaf, spine;

	if (!fits(leaves * (hosts + 1.0) + spines,
		  leaves * ((double)hosts + spines), error))
		return NULL;
	cluster = cluster_new();
	leaf = add_racks(cluster, "leaf", leaves, hosts, parts);
	spine = add_row(cluster, "spine", spines, true, parts);
	for (u32 i = 0; i < leaves * spines; i++)
		cluster_add_link(cluster, leaf + i / spines, spine + i % spines,
				 parts->uplink_gbps ?: INFINITY);
	cluster_finish(cluster);
	return cluster;
}
