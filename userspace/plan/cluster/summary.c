// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <stdlib.h>

#include "hostlist.h"
#include "pools.h"
#include "summary.h"

#define RACKS_SHOWN 32

/* Switches and links that are only assumed do not count. */
struct totals {
	u32 switches, links, racks, gpus, free_gpus, drained, endpoints;
};

static bool is_rack(const struct cluster *cluster, u32 index)
{
	const struct cluster_node *node = &cluster->nodes[index];

	for (u32 i = 0; i < node->link_count; i++)
		if (cluster
			    ->nodes[cluster_other_end(
				    &cluster->links[node->links[i]], index)]
			    .rack == index)
			return true;
	return false;
}

static struct totals count_all(const struct cluster *cluster)
{
	struct totals totals = {};

	for (u32 i = 0; i < cluster->node_count; i++) {
		const struct cluster_node *node = &cluster->nodes[i];

		totals.switches += node->is_switch && !node->assumed;
		totals.racks += is_rack(cluster, i);
		totals.gpus += node->gpus;
		totals.free_gpus += node->drained ? 0 : node->free_gpus;
		totals.drained += node->drained;
		totals.endpoints += node->aggregate_gbps > 0;
	}
	for (u32 i = 0; i < cluster->link_count; i++)
		totals.links +=
			!cluster->nodes[cluster->links[i].ends[0]].assumed &&
			!cluster->nodes[cluster->links[i].ends[1]].assumed;
	return totals;
}

static json_t *count_types(const struct cluster *cluster)
{
	json_t *types = json_object();

	for (u32 i = 0; i < cluster->hosts; i++) {
		const struct cluster_node *host = &cluster->nodes[i];

		for (u32 p = 0; p < cluster_pool_count(host); p++) {
			struct cluster_pool pool = cluster_pool(host, p);
			json_int_t before;

			if (!pool.type)
				continue;
			before = json_integer_value(
				json_object_get(types, pool.type));
			json_object_set_new(types, pool.type,
					    json_integer(before + pool.gpus));
		}
	}
	return types;
}

json_t *cluster_summary_json(const struct cluster *cluster)
{
	struct totals totals = count_all(cluster);
	json_t *assumptions = json_array();

	for (u32 i = 0; i < cluster->assumption_count; i++)
		json_array_append_new(assumptions,
				      json_string(cluster->assumptions[i]));
	return json_pack("{si si si si si si si si si so so}", "hosts",
			 cluster->hosts, "switches", totals.switches, "gpus",
			 totals.gpus, "free_gpus", totals.free_gpus,
			 "drained_hosts", totals.drained, "links", totals.links,
			 "racks", totals.racks, "blocks", cluster->blocks,
			 "endpoints", totals.endpoints, "gpu_types",
			 count_types(cluster), "assumptions", assumptions);
}

static void print_rack(FILE *out, const struct cluster *cluster, u32 index)
{
	const struct cluster_node *rack = &cluster->nodes[index];
	const char **names = must_alloc(rack->link_count, sizeof(*names));
	u32 hosts = 0, gpus = 0, free_gpus = 0;
	char *list;

	for (u32 i = 0; i < rack->link_count; i++) {
		const struct cluster_node *host =
			&cluster->nodes[cluster_other_end(
				&cluster->links[rack->links[i]], index)];

		if (host->rack != index)
			continue;
		names[hosts++] = host->name;
		gpus += host->gpus;
		free_gpus += host->drained ? 0 : host->free_gpus;
	}
	list = hostlist_fold(names, hosts);
	fprintf(out, "%5u %6u %6u %7g  %s: %s\n", hosts, gpus, free_gpus,
		rack->aggregate_gbps, rack->name, list);
	free(list);
	free(names);
}

char *cluster_summary_headline(const struct cluster *cluster)
{
	struct totals totals = count_all(cluster);

	return must_format(
		"hosts %u (drained %u), GPUs %u (free %u), switches %u, links %u, switch endpoints %u",
		cluster->hosts, totals.drained, totals.gpus, totals.free_gpus,
		totals.switches, totals.links, totals.endpoints);
}

void cluster_summary_print(FILE *out, const struct cluster *cluster)
{
	char *line = cluster_summary_headline(cluster);
	json_t *types = count_types(cluster), *count;
	const char *type;
	u32 shown = 0;

	fprintf(out, "%s\n", line);
	json_object_foreach(types, type, count)
		fprintf(out, "GPUs of type %s: %lld\n", type,
			json_integer_value(count));
	fputs("\nhosts   GPUs   free  merges  rack\n", out);
	for (u32 i = cluster->hosts; i < cluster->node_count; i++)
		if (is_rack(cluster, i) && shown++ < RACKS_SHOWN)
			print_rack(out, cluster, i);
	if (shown > RACKS_SHOWN)
		fprintf(out, "and %u more racks\n", shown - RACKS_SHOWN);
	json_decref(types);
	free(line);
}
