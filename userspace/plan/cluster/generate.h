/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Regular networks. Hosts are h1, h2, ..., rack by rack. */
#ifndef INA_PLAN_GENERATE_H
#define INA_PLAN_GENERATE_H

#include "cluster.h"

/* A rate of zero is no limit, or for @aggregate_gbps no merging. */
struct cluster_parts {
	u32 gpus; /* in each host */
	double host_gbps, uplink_gbps, ingress_gbps;
	double aggregate_gbps; /* of each switch */
};

/* k^3/4 hosts under edge1..., agg1... and core1... NULL explains. */
struct cluster *cluster_fat_tree(u32 k, const struct cluster_parts *parts,
				 char error[PLAN_ERROR_BYTES]);
/* @hosts under each of leaf1..., each linked to all of spine1... */
struct cluster *cluster_leaf_spine(u32 leaves, u32 spines, u32 hosts,
				   const struct cluster_parts *parts,
				   char error[PLAN_ERROR_BYTES]);

#endif /* INA_PLAN_GENERATE_H */
