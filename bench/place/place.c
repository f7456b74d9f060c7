// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <err.h>

#include <plan/cluster/generate.h>

#include "place.h"

struct cluster *make_cluster(u32 hosts)
{
	char error[PLAN_ERROR_BYTES];
	struct cluster *cluster = cluster_leaf_spine(
		(hosts + RACK_HOSTS - 1) / RACK_HOSTS, 1, RACK_HOSTS,
		&(struct cluster_parts){ .gpus = HOST_GPUS }, error);

	if (!cluster)
		errx(1, "%s", error);
	for (u32 i = hosts; i < cluster->hosts; i++)
		cluster->nodes[i].drained = true;
	return cluster;
}
