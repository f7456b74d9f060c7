/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A host's GPUs, type by type. A host without pools has one type and no shared
 * GPU, and its totals say all. Like the cluster, pools have no locking.
 */
#ifndef INA_PLAN_POOLS_H
#define INA_PLAN_POOLS_H

#include "cluster.h"

static inline u32 cluster_pool_count(const struct cluster_node *host)
{
	return host->pool_count ?: !!host->gpus;
}

/* @index is below cluster_pool_count(). The result points into @host. */
static inline struct cluster_pool cluster_pool(const struct cluster_node *host,
					       u32 index)
{
	if (host->pool_count)
		return host->pools[index];
	return (struct cluster_pool){ .type = host->gpu_type,
				      .gpus = host->gpus,
				      .free = host->free_gpus };
}

/**
 * cluster_type_is_slice() - whether a type names a part of a GPU
 * @type: such as "a100", "1g.5gb" or "Tesla-T4-SHARED"
 *
 * Return: true for a MIG profile, and for a replica of a time-sliced GPU.
 */
bool cluster_type_is_slice(const char *type);

/* Whether its scheduler is known to give out fractions of a GPU there. */
bool cluster_shares_gpus(const struct cluster_node *host);

/* For the readers. NULL if @host has no such pool; a NULL @type is "". */
struct cluster_pool *pools_find(const struct cluster_node *host,
				const char *type);
/* Takes @count whole GPUs, or as many as are free. */
void pool_take(struct cluster_pool *pool, u32 count);
/* Takes a free GPU, of which @milli thousandths stay free. */
void pool_share(struct cluster_pool *pool, u32 milli);
/* Sets the totals and the type of @host from its pools. */
void pools_sum(struct cluster_node *host);
/* Leaves the totals. */
void pools_drop(struct cluster_node *host);

#endif /* INA_PLAN_POOLS_H */
