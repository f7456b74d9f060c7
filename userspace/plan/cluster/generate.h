/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Regular networks. Hosts are h1, h2, ..., rack by rack. */
#ifndef INA_PLAN_CLUSTER_GENERATE_H
#define INA_PLAN_CLUSTER_GENERATE_H

#include "cluster.h"

/* A rate of zero is no limit, or for @aggregate_gbps no merging. */
struct cluster_parts {
	u32 gpus; /* in each host */
	double host_gbps, uplink_gbps, ingress_gbps;
	double aggregate_gbps; /* of each switch */
};

/**
 * cluster_fat_tree() - build a fat tree, with the switches edge1..., agg1... and
 *   core1...
 * @k: the ports of a switch, an even number; there are k^3/4 hosts
 * @parts: the rates, and the GPUs of each host
 * @error: gets the reason for a failure
 *
 * Return: a finished cluster, or NULL.
 */
struct cluster *cluster_fat_tree(u32 k, const struct cluster_parts *parts,
				 char error[PLAN_ERROR_BYTES]);

/**
 * cluster_leaf_spine() - build a network in which every leaf is linked to every
 *   spine
 * @leaves: how many, named leaf1...
 * @spines: how many, named spine1...
 * @hosts: under each leaf
 * @parts: the rates, and the GPUs of each host
 * @error: gets the reason for a failure
 *
 * Return: a finished cluster, or NULL.
 */
struct cluster *cluster_leaf_spine(u32 leaves, u32 spines, u32 hosts,
				   const struct cluster_parts *parts,
				   char error[PLAN_ERROR_BYTES]);

#endif /* INA_PLAN_CLUSTER_GENERATE_H */
