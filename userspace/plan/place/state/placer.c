// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The state of the cluster, as jobs come and go. */
#include <plan/cluster/pools.h>

#include "domains.h"
#include "fgd.h"
#include "placer.h"
#include "state.h"

static u32 find_type(struct placer *placer, json_t *known, const char *type)
{
	json_t *index = json_object_get(known, type);

	if (index)
		return json_integer_value(index);
	json_object_set_new_nocheck(known, type,
				    json_integer(placer->type_count));
	placer->types[placer->type_count++] =
		(struct gpu_type){ .name = type,
				   .slice = cluster_type_is_slice(type) };
	return placer->type_count - 1;
}

static double amount_used(double all, double left)
{
	return isfinite(all) ? all - left : 0;
}

static void count_gpu_host(struct placer *placer,
			   const struct gpu_host *gpu_host, int sign)
{
	const struct cluster_node *node =
		&placer->cluster->nodes[gpu_host->host];

	if (gpu_host_is_idle(gpu_host))
		return;
	placer->hosts_used += sign;
	placer->gpus_used += sign * (gpu_host->gpus - gpu_host->free);
	placer->milli_used +=
		sign * ((long)gpu_host->gpus * CLUSTER_MILLI - gpu_host->milli);
	placer->free_shares +=
		sign * (double)gpu_host->milli / CLUSTER_MILLI / gpu_host->gpus;
	placer->cpus_used += sign * amount_used(node->cpus, gpu_host->cpus);
	placer->memory_mib_used +=
		sign * amount_used(node->memory_mib, gpu_host->memory_mib);
}

/* Each pool's free GPUs, then its shared ones, then those that are taken. */
static void add_devices(struct placer *placer, json_t *types,
			struct gpu_host *gpu_host, bool empty)
{
	const struct cluster_node *node =
		&placer->cluster->nodes[gpu_host->host];
	struct device *gpu = gpu_host->devices;

	for (u32 p = 0; p < cluster_pool_count(node); p++) {
		struct cluster_pool pool = cluster_pool(node, p);
		u32 type = find_type(placer, types, pool.type ?: "");

		gpu_host->type = p ? PLACE_MIXED : type;
		for (u32 i = 0; i < pool.gpus; i++, gpu++) {
			*gpu = (struct device){ type, p, 0 };
			if (empty || i < pool.free)
				gpu->milli = CLUSTER_MILLI;
			else if (i - pool.free < pool.share_count)
				gpu->milli = pool.shares[i - pool.free];
			gpu_host->milli += gpu->milli;
			placer->types[type].milli +=
				!gpu_host->drained * CLUSTER_MILLI;
			placer->types[type].milli_free +=
				!gpu_host->drained * gpu->milli;
		}
	}
}

static struct gpu_host *add_host(struct placer *placer, u32 host, bool empty)
{
	const struct cluster_node *node = &placer->cluster->nodes[host];
	struct gpu_host *gpu_host = &placer->gpu_hosts[placer->host_count];

	placer->gpu_host_of[host] = placer->host_count++;
	*gpu_host = (struct gpu_host){
		.host = host,
		.gpus = node->gpus,
		.free = empty ? node->gpus : node->free_gpus,
		.cpus = empty ? node->cpus : node->free_cpus,
		.memory_mib = empty ? node->memory_mib : node->free_memory_mib,
		.drained = node->drained,
		.shares_gpus = cluster_shares_gpus(node),
	};
	return gpu_host;
}

static void add_gpu_host(struct placer *placer, json_t *types, u32 host,
			 bool empty)
{
	struct gpu_host *gpu_host = add_host(placer, host, empty);

	gpu_host->devices = placer->gpu_host_count++ ?
				    gpu_host[-1].devices + gpu_host[-1].gpus :
				    placer->devices;
	add_devices(placer, types, gpu_host, empty);
	placer->any_shares |= gpu_host->shares_gpus;
	/*
	 * No file says which GPUs are busy. Assuming the first ones leaves the
	 * largest cells.
	 */
	for (u32 i = 0; i < gpu_host->gpus - gpu_host->free && i < 64; i++)
		gpu_host->cells |= 1ULL << i;
	placer->most_gpus = ina_max(placer->most_gpus, gpu_host->gpus);
	count_gpu_host(placer, gpu_host, 1);
}

struct placer *placer_new(const struct cluster *cluster, bool empty)
{
	struct placer *placer = must_alloc(1, sizeof(*placer));
	json_t *types = json_object();
	size_t gpus = 0, pools = 0;

	for (u32 i = 0; i < cluster->hosts; i++) {
		gpus += cluster->nodes[i].gpus;
		pools += cluster_pool_count(&cluster->nodes[i]);
	}
	placer->devices = must_alloc(gpus, sizeof(*placer->devices));
	placer->cluster = cluster;
	placer->gpu_hosts =
		must_alloc(cluster->hosts, sizeof(*placer->gpu_hosts));
	placer->gpu_host_of = must_alloc(cluster->hosts, sizeof(u32));
	placer->types = must_alloc(pools, sizeof(*placer->types));
	placer->room = must_alloc(cluster->hosts, sizeof(u32));
	placer->visited = must_alloc(cluster->hosts, PLACE_TIERS * sizeof(u32));
	for (u32 i = 0; i < cluster->hosts; i++)
		if (cluster->nodes[i].gpus)
			add_gpu_host(placer, types, i, empty);
	for (u32 i = 0; i < cluster->hosts; i++)
		if (!cluster->nodes[i].gpus && isfinite(cluster->nodes[i].cpus))
			add_host(placer, i, empty);
	placer->wanted = must_alloc(placer->type_count, sizeof(bool));
	json_decref(types);
	place_find_domains(placer);
	return placer;
}

void placer_free(struct placer *placer)
{
	fgd_free(placer->fgd);
	free(placer->wanted);
	free(placer->devices);
	free(placer->types);
	free(placer->domains);
	free(placer->visited);
	free(placer->room);
	free(placer->gpu_host_of);
	free(placer->gpu_hosts);
	free(placer);
}

struct place_usage placer_usage(const struct placer *placer)
{
	struct place_usage usage = {
		.hosts = placer->hosts_used,
		.gpus = placer->gpus_used,
		.gpus_given = (double)placer->milli_used / CLUSTER_MILLI,
	};

	if (usage.hosts)
		usage.fragmentation =
			fmax(placer->free_shares, 0) / usage.hosts;
	return usage;
}

static void change_hosts(struct placer *placer, const struct place_job *job,
			 const struct placement *placement, int sign)
{
	for (u32 i = 0; i < placement->cost.hosts; i++) {
		const struct place_part *part = &placement->parts[i];
		struct gpu_host *gpu_host =
			&placer->gpu_hosts[placer->gpu_host_of[part->host]];
		int ranks = sign * (int)(part->gpus ?: 1);
		int milli = sign * (int)job_milli(job);

		count_gpu_host(placer, gpu_host, -1);
		for (u32 j = 0; j < part->gpus; j++) {
			struct device *gpu =
				&gpu_host->devices[part->taken[j].index];

			gpu_host->free -= gpu->milli == CLUSTER_MILLI;
			gpu->milli -= milli;
			gpu_host->milli -= milli;
			placer->types[gpu->type].milli_free -= milli;
			gpu_host->free += gpu->milli == CLUSTER_MILLI;
		}
		gpu_host->cpus -= ranks * job->cpus;
		gpu_host->memory_mib -= ranks * job->memory_mib;
		gpu_host->cells ^= part->cells;
		count_gpu_host(placer, gpu_host, 1);
	}
}

static void change_network(struct placer *placer,
			   const struct placement *placement, int sign)
{
	for (u32 i = 0; i < placement->claim_count; i++) {
		const struct place_claim *claim = &placement->claims[i];

		placer->domains[claim->domain].spare_gbps -= sign * claim->gbps;
		placer->domains[claim->domain].merge_gbps -=
			sign * claim->merge_gbps;
	}
}

void placer_take(struct placer *placer, const struct place_job *job,
		 const struct placement *placement)
{
	change_hosts(placer, job, placement, 1);
	change_network(placer, placement, 1);
}

void placer_release(struct placer *placer, const struct place_job *job,
		    const struct placement *placement)
{
	change_hosts(placer, job, placement, -1);
	change_network(placer, placement, -1);
}
