// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Cluster files of every format, laid over each other. */
#include <plan/cluster/pools.h>
#include <plan/cluster/summary.h>
#include <tools/draw/summary.h>
#include <stdlib.h>

#include "files.h"

#define NODES_WORTH_KEEPING 300

static void check_pools(const struct cluster_node *node)
{
	u32 gpus = 0, free_gpus = 0;

	for (u32 i = 0; i < cluster_pool_count(node); i++) {
		struct cluster_pool pool = cluster_pool(node, i);

		MUST(pool.gpus && pool.free + pool.share_count <= pool.gpus);
		gpus += pool.gpus;
		free_gpus += pool.free;
	}
	MUST(gpus == node->gpus && free_gpus == node->free_gpus);
}

static void check_model(const struct cluster *cluster)
{
	MUST(cluster->hosts && cluster->node_count <= CLUSTER_NODES_MAX);
	for (u32 i = 0; i < cluster->node_count; i++) {
		const struct cluster_node *node = &cluster->nodes[i];

		MUST(cluster_find(cluster, node->name) == i);
		MUST(node->is_switch == (i >= cluster->hosts));
		MUST(node->free_gpus <= node->gpus);
		MUST(node->gpus <= CLUSTER_GPUS_MAX);
		check_pools(node);
		MUST(node->free_cpus >= 0 && node->free_cpus <= node->cpus);
		MUST(node->free_memory_mib >= 0);
		MUST(node->free_memory_mib <= node->memory_mib);
	}
	for (u32 i = 0; i < cluster->link_count; i++) {
		const u32 *ends = cluster->links[i].ends;

		MUST(cluster_find_link(cluster, ends[0], ends[1]) == i);
		MUST(ends[0] != ends[1] && cluster->links[i].gbps > 0);
	}
}

/* What `ina cluster convert` writes must read as the same cluster. */
static void check_conversion(const struct cluster *cluster)
{
	json_t *document = cluster_to_json(cluster);
	char *text = json_dumps(document, JSON_COMPACT);
	char error[PLAN_ERROR_BYTES];
	struct cluster *again;

	MUST(text);
	again = cluster_read(&(struct cluster_source){ "converted", text }, 1,
			     NULL, error);
	if (!again)
		fuzz_fail(__FILE__, __LINE__, error);
	MUST(again->hosts == cluster->hosts);
	for (u32 i = 0; i < cluster->hosts; i++) {
		const struct cluster_node *a = &cluster->nodes[i];
		const struct cluster_node *b = &again->nodes[i];

		MUST(!strcmp(a->name, b->name) && a->drained == b->drained);
		MUST(a->gpus == b->gpus && a->free_gpus == b->free_gpus);
		MUST(a->cpus == b->cpus && a->memory_mib == b->memory_mib);
	}
	cluster_free(again);
	json_decref(document);
	free(text);
}

bool fuzz(struct input *input)
{
	struct cluster_source sources[FILES_MAX] = {};
	char error[PLAN_ERROR_BYTES] = "";
	u32 count = files_mount(input);
	struct cluster *cluster;
	bool small;

	/* The last of four is there to be included. */
	count = ina_min(count, FILES_MAX - 1);
	for (u32 i = 0; i < count; i++)
		sources[i].path = file_names[i];
	cluster = cluster_read(sources, count, NULL, error);
	files_unmount();
	if (!cluster) {
		MUST_EXPLAIN(error);
		return true;
	}
	check_model(cluster);
	small = cluster->node_count <= NODES_WORTH_KEEPING;
	if (small) {
		check_conversion(cluster);
		json_decref(cluster_summary_json(cluster));
		cluster_summary_draw(nowhere, cluster);
	}
	cluster_free(cluster);
	return small;
}
