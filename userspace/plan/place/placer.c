// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The state of the cluster, as jobs come and go. */
#include "internal.h"

static u32 find_type(struct placer *placer, json_t *known, const char *type)
{
	json_t *index = json_object_get(known, type);

	if (index)
		return json_integer_value(index);
	json_object_set_new_nocheck(known, type,
				    json_integer(placer->type_count));
	*plan_append(placer->types, placer->type_count) = type;
	return placer->type_count - 1;
}

static void count_site(struct placer *placer, const struct site *site, int sign)
{
	if (site_is_idle(site))
		return;
	placer->hosts_used += sign;
	placer->gpus_used += sign * (site->gpus - site->free);
	placer->free_shares += sign * (double)site->free / site->gpus;
}

static void add_site(struct placer *placer, json_t *types, u32 host, bool empty)
{
	const struct cluster_node *node = &placer->cluster->nodes[host];
	struct site *site = &placer->sites[placer->site_count++];

	*site = (struct site){
		.host = host,
		.gpus = node->gpus,
		.free = empty ? node->gpus : node->free_gpus,
		.cpus = empty ? node->cpus : node->free_cpus,
		.memory_mib = empty ? node->memory_mib : node->free_memory_mib,
		.drained = node->drained,
		.type = find_type(placer, types, node->gpu_type ?: ""),
	};
	/* No file says which GPUs are busy; the kindest guess is the first. */
	for (u32 i = 0; i < site->gpus - site->free && i < 64; i++)
		site->cells |= 1ULL << i;
	placer->most_gpus = ina_max(placer->most_gpus, site->gpus);
	count_site(placer, site, 1);
}

struct placer *placer_new(const struct cluster *cluster, bool empty)
{
	struct placer *placer = must_alloc(1, sizeof(*placer));
	json_t *types = json_object();

	placer->cluster = cluster;
	placer->sites = must_alloc(cluster->hosts, sizeof(*placer->sites));
	placer->site_of_host = must_alloc(cluster->hosts, sizeof(u32));
	placer->room = must_alloc(cluster->hosts, sizeof(u32));
	placer->visited = must_alloc(cluster->hosts, PLACE_TIERS * sizeof(u32));
	for (u32 i = 0; i < cluster->hosts; i++)
		if (cluster->nodes[i].gpus)
			add_site(placer, types, i, empty);
	json_decref(types);
	place_find_domains(placer);
	return placer;
}

void placer_free(struct placer *placer)
{
	free(placer->classes);
	free(placer->types);
	free(placer->domains);
	free(placer->visited);
	free(placer->room);
	free(placer->site_of_host);
	free(placer->sites);
	free(placer);
}

struct place_usage placer_usage(const struct placer *placer)
{
	struct place_usage usage = { placer->hosts_used, placer->gpus_used, 0 };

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
		struct site *site =
			&placer->sites[placer->site_of_host[part->host]];
		int gpus = sign * (int)part->gpus;

		count_site(placer, site, -1);
		site->free -= gpus;
		site->cpus -= gpus * job->cpus;
		site->memory_mib -= gpus * job->memory_mib;
		site->cells ^= part->cells;
		count_site(placer, site, 1);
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
	place_remember(placer, job);
}

void placer_release(struct placer *placer, const struct place_job *job,
		    const struct placement *placement)
{
	change_hosts(placer, job, placement, -1);
	change_network(placer, placement, -1);
}
