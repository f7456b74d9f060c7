/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A host's GPUs, in one pool for each type. A host without pools has one type
 * and no shared GPU, so its totals describe it fully.
 */
#ifndef INA_PLAN_CLUSTER_POOLS_H
#define INA_PLAN_CLUSTER_POOLS_H

#include "cluster.h"

/* The one Kubernetes resource whose GPUs can be requested in fractions. */
#define POOL_SHARED_RESOURCE "alibabacloud.com/gpu-count"

/**
 * cluster_pool_count() - how many GPU pools a host has
 * @host: the host
 *
 * Return: the number of listed pools; with none listed, 1 if it has GPUs, else 0.
 */
static inline u32 cluster_pool_count(const struct cluster_node *host)
{
	return host->pool_count ?: !!host->gpus;
}

/**
 * cluster_pool() - one of a host's GPU pools
 * @host: the host
 * @index: below cluster_pool_count()
 *
 * Return: a copy of the pool, whose pointers lead into @host.
 */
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

/**
 * cluster_shares_gpus() - tell whether jobs can get fractions of a GPU on a host
 * @host: the host
 *
 * Return: true if it has Slurm's shards or Alibaba's GPU sharing.
 */
bool cluster_shares_gpus(const struct cluster_node *host);

/**
 * pools_find() - look up a host's pool
 * @host: the host
 * @type: of GPU, in any case; NULL is the same as ""
 *
 * Return: the pool, or NULL.
 */
struct cluster_pool *pools_find(const struct cluster_node *host,
				const char *type);

/**
 * pool_take() - mark whole GPUs as in use
 * @pool: the pool
 * @count: how many; it stops when none is free
 */
void pool_take(struct cluster_pool *pool, u32 count);

/**
 * pool_share() - mark a free GPU as partly in use
 * @pool: the pool
 * @milli: the thousandths of it that stay free
 */
void pool_share(struct cluster_pool *pool, u32 milli);

/**
 * pools_sum() - set a host's GPU totals and type from its pools
 * @host: the host
 */
void pools_sum(struct cluster_node *host);

#endif /* INA_PLAN_CLUSTER_POOLS_H */
