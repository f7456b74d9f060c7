// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <fnmatch.h>
#include <stdlib.h>
#include <strings.h>

#include "pools.h"

bool cluster_type_is_slice(const char *type)
{
	return !fnmatch("*[0-9]g.[0-9]*gb*", type, FNM_CASEFOLD) ||
	       !fnmatch("*-shared", type, FNM_CASEFOLD);
}

bool cluster_shares_gpus(const struct cluster_node *host)
{
	return host->shards_per_gpu ||
	       (host->pool_count == 1 &&
		!strcmp(host->pools->resource ?: "", POOL_SHARED_RESOURCE));
}

struct cluster_pool *pools_find(const struct cluster_node *host,
				const char *type)
{
	for (u32 i = 0; i < host->pool_count; i++)
		if (!strcasecmp(host->pools[i].type ?: "", type ?: ""))
			return &host->pools[i];
	return NULL;
}

void pool_take(struct cluster_pool *pool, u32 count)
{
	pool->free -= ina_min(count, pool->free);
}

void pool_share(struct cluster_pool *pool, u32 milli)
{
	if (pool->free && milli)
		*plan_append(pool->shares, pool->share_count) = milli;
	pool_take(pool, 1);
}

void pools_sum(struct cluster_node *host)
{
	const char *type = host->pool_count == 1 ? host->pools->type : NULL;

	free(host->gpu_type);
	host->gpu_type = type ? plan_strdup(type) : NULL;
	host->gpus = host->free_gpus = 0;
	for (u32 i = 0; i < host->pool_count; i++) {
		host->gpus += host->pools[i].gpus;
		host->free_gpus += host->pools[i].free;
	}
}
