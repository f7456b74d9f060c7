// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* A plan in memory, and as JSON. */
#include <stdlib.h>

#include "plan.h"

const char *const route_routing_names[] = { "any", "fixed", "ecmp", NULL };

static void free_job(struct route_job *job)
{
	for (u32 i = 0; i < job->tree_count; i++) {
		for (u32 hop = 0; hop < job->trees[i].hop_count; hop++)
			free(job->trees[i].hops[hop].path);
		free(job->trees[i].hops);
	}
	free(job->trees);
	free(job->workers);
	free(job->name);
}

void route_plan_free(struct route_plan *plan)
{
	if (!plan)
		return;
	for (u32 i = 0; i < plan->job_count; i++)
		free_job(&plan->jobs[i]);
	free(plan->jobs);
	free(plan);
}

const struct route_hop *route_hop_from(const struct route_tree *tree, u32 node)
{
	for (u32 i = 0; i < tree->hop_count; i++)
		if (tree->hops[i].from == node)
			return &tree->hops[i];
	return NULL;
}

/* @names has one string for each node, which a large plan uses many times. */
static json_t *add_names(json_t *list, const json_t *names, const u32 *nodes,
			 u32 count)
{
	for (u32 i = 0; i < count; i++)
		json_array_append(list, json_array_get(names, nodes[i]));
	return list;
}

static const char *name_of(const json_t *names, u32 node)
{
	return json_string_value(json_array_get(names, node));
}

static json_t *worker_json(const json_t *names, const struct route_tree *tree,
			   u32 worker)
{
	json_t *path = add_names(json_array(), names, &worker, 1);
	const struct route_hop *hop = route_hop_from(tree, worker);
	json_t *merged_at = json_array();

	/* A plan that is being read may have a loop. */
	for (u32 i = 0; hop && i < tree->hop_count; i++) {
		add_names(merged_at, names, &hop->from, hop->merges);
		add_names(path, names, hop->path + 1, hop->length - 1);
		hop = route_hop_from(tree, hop->to);
	}
	return json_pack("{so so}", "path", path, "merged_at", merged_at);
}

static json_t *tree_json(const json_t *names, const struct route_job *job,
			 const struct route_tree *tree)
{
	json_t *workers = json_object(), *results = json_object();
	json_t *hops = json_array();

	for (u32 i = 0; i < tree->hop_count; i++) {
		const struct route_hop *hop = &tree->hops[i];
		const char *to = name_of(names, hop->to);

		json_array_append_new(
			hops, json_pack("{so sb}", "path",
					add_names(json_array(), names,
						  hop->path, hop->length),
					"merged", hop->merges));
		if (!json_object_get(results, to))
			json_object_set_new(results, to, json_array());
		add_names(json_object_get(results, to), names, &hop->from, 1);
	}
	for (u32 i = 0; tree->hop_count && i < job->worker_count; i++)
		json_object_set_new(workers, name_of(names, job->workers[i]),
				    worker_json(names, tree, job->workers[i]));
	return json_pack("{ss si sf so so so}", "name",
			 name_of(names, tree->reducer), "columns",
			 tree->columns, "share",
			 (double)tree->columns / (job->columns ?: 1), "hops",
			 hops, "workers", workers, "results", results);
}

static json_t *job_json(const json_t *names, const struct route_job *job)
{
	json_t *reducers = json_array();

	for (u32 i = 0; i < job->tree_count; i++)
		json_array_append_new(reducers,
				      tree_json(names, job, &job->trees[i]));
	return json_pack("{ss sf so so}", "name", job->name, "rate", job->gbps,
			 "workers",
			 add_names(json_array(), names, job->workers,
				   job->worker_count),
			 "reducers", reducers);
}

json_t *route_plan_to_json(const struct cluster *cluster,
			   const struct route_plan *plan)
{
	json_t *names = json_array(), *jobs = json_array();

	for (u32 i = 0; i < cluster->node_count; i++)
		json_array_append_new(names,
				      json_string(cluster->nodes[i].name));
	for (u32 i = 0; i < plan->job_count; i++)
		json_array_append_new(jobs, job_json(names, &plan->jobs[i]));
	json_decref(names);
	return json_pack("{si ss so}", "version", ROUTE_PLAN_VERSION, "routing",
			 route_routing_names[plan->routing], "jobs", jobs);
}
