// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Reads a plan file. */
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <linux/ina_wire.h>
#include <plan/file.h>

#include "plan/route/check/check.h"

#define HOPS_MAX (2 * ROUTE_WORKERS_MAX) /* in one tree */

struct reader {
	const struct cluster *cluster;
	const char *path;
	char where[64];
	u32 workers, reducers; /* so far */
	char *error;
};

static int refuse(struct reader *reader, const char *key, const char *why)
{
	return plan_explain(reader->error, -EINVAL, "%s: %s%s %s", reader->path,
			    reader->where, key, why);
}

static void locate(struct reader *reader, u32 job, u32 tree)
{
	if (tree == CLUSTER_NONE)
		snprintf(reader->where, sizeof(reader->where), "jobs[%u].",
			 job);
	else
		snprintf(reader->where, sizeof(reader->where),
			 "jobs[%u].reducers[%u].", job, tree);
}

static json_t *get_list(struct reader *reader, const json_t *object,
			const char *key, u32 least, u32 most)
{
	json_t *list = json_object_get(object, key);
	char why[64];

	if (json_is_array(list) && json_array_size(list) >= least &&
	    json_array_size(list) <= most)
		return list;
	snprintf(why, sizeof(why), "must be a list of %u to %u", least, most);
	refuse(reader, key, why);
	return NULL;
}

static int read_node(struct reader *reader, const char *key,
		     const json_t *value, u32 *node)
{
	const char *name = json_string_value(value);

	if (!name)
		return refuse(reader, key, "must name a host or a switch");
	*node = cluster_find(reader->cluster, name);
	if (*node == CLUSTER_NONE)
		return plan_explain(reader->error, -EINVAL,
				    "%s: %s%s: the cluster has no '%s'",
				    reader->path, reader->where, key, name);
	return 0;
}

static int read_nodes(struct reader *reader, const json_t *object,
		      const char *key, u32 least, u32 most, u32 **nodes,
		      u32 *count)
{
	json_t *list = get_list(reader, object, key, least, most);
	int err = list ? 0 : -EINVAL;

	*count = json_array_size(list);
	*nodes = must_alloc(*count, sizeof(**nodes));
	for (u32 i = 0; !err && i < *count; i++)
		err = read_node(reader, key, json_array_get(list, i),
				&(*nodes)[i]);
	return err;
}

static int read_hop(struct reader *reader, const json_t *object,
		    struct route_hop *hop)
{
	json_t *merged = json_object_get(object, "merged");

	if (read_nodes(reader, object, "path", 2, CLUSTER_NODES_MAX, &hop->path,
		       &hop->length))
		return -EINVAL;
	if (merged && !json_is_boolean(merged))
		return refuse(reader, "hops",
			      "has a \"merged\" that is not true or false");
	hop->from = hop->path[0];
	hop->to = hop->path[hop->length - 1];
	hop->merges = json_is_true(merged);
	return 0;
}

static int read_tree(struct reader *reader, const json_t *object,
		     struct route_tree *tree)
{
	json_t *columns = json_object_get(object, "columns");
	json_t *hops = get_list(reader, object, "hops", 0, HOPS_MAX);
	int err;

	if (!hops)
		return -EINVAL;
	if (!json_is_integer(columns) || json_integer_value(columns) < 0 ||
	    json_integer_value(columns) > INA_COLUMNS_MAX)
		return refuse(reader, "columns", "must be from 0 to 256");
	tree->columns = json_integer_value(columns);
	tree->hop_count = json_array_size(hops);
	tree->hops = must_alloc(tree->hop_count, sizeof(*tree->hops));
	err = read_node(reader, "name", json_object_get(object, "name"),
			&tree->reducer);
	for (u32 i = 0; !err && i < tree->hop_count; i++)
		err = read_hop(reader, json_array_get(hops, i), &tree->hops[i]);
	return err;
}

static int read_job(struct reader *reader, const json_t *object, u32 index,
		    struct route_job *job)
{
	const char *name = json_string_value(json_object_get(object, "name"));
	json_t *trees;

	locate(reader, index, CLUSTER_NONE);
	if (!name)
		return refuse(reader, "name", "must be a string");
	job->name = plan_strdup(name);
	job->gbps = json_number_value(json_object_get(object, "rate"));
	if (job->gbps <= 0)
		return refuse(reader, "rate", "must be a number above zero");
	if (read_nodes(reader, object, "workers", 1,
		       ROUTE_WORKERS_MAX - reader->workers, &job->workers,
		       &job->worker_count))
		return -EINVAL;
	trees = get_list(reader, object, "reducers", 1,
			 ROUTE_REDUCERS_MAX - reader->reducers);
	job->tree_count = json_array_size(trees);
	reader->workers += job->worker_count;
	reader->reducers += job->tree_count;
	job->trees = must_alloc(job->tree_count, sizeof(*job->trees));
	for (u32 i = 0; i < job->tree_count; i++) {
		locate(reader, index, i);
		if (read_tree(reader, json_array_get(trees, i), &job->trees[i]))
			return -EINVAL;
		job->columns += job->trees[i].columns;
	}
	return trees ? 0 : -EINVAL;
}

static int read_routing(struct reader *reader, const json_t *document,
			struct route_plan *plan)
{
	const char *name =
		json_string_value(json_object_get(document, "routing"));

	for (u32 i = 0; name && route_routing_names[i]; i++) {
		plan->routing = i;
		if (!strcmp(name, route_routing_names[i]))
			return 0;
	}
	return refuse(
		reader, "routing",
		"must be \"any\", \"fixed\" or \"ecmp\"; is this a route plan?");
}

/*
 * Keys that are derived from the hops and columns are optional, but must agree
 * with them.
 */
static int compare_tree(struct reader *reader, const json_t *given,
			const json_t *derived)
{
	static const char *const keys[] = { "workers", "results" };
	json_t *share = json_object_get(given, "share");

	if (share &&
	    fabs(json_number_value(share) -
		 json_number_value(json_object_get(derived, "share"))) > 1e-3)
		return refuse(
			reader, "share",
			"disagrees with the columns; correct or remove it");
	for (u32 i = 0; i < 2; i++) {
		json_t *value = json_object_get(given, keys[i]);

		if (value &&
		    !json_equal(value, json_object_get(derived, keys[i])))
			return refuse(
				reader, keys[i],
				"disagrees with the hops; correct or remove it");
	}
	return 0;
}

static const json_t *tree_in(const json_t *document, u32 job, u32 tree)
{
	json_t *object = json_array_get(json_object_get(document, "jobs"), job);

	return json_array_get(json_object_get(object, "reducers"), tree);
}

static int compare_trees(struct reader *reader, const json_t *document,
			 const struct route_plan *plan)
{
	json_t *derived = route_plan_to_json(reader->cluster, plan);
	int err = 0;

	for (u32 job = 0; job < plan->job_count; job++) {
		for (u32 i = 0; !err && i < plan->jobs[job].tree_count; i++) {
			locate(reader, job, i);
			err = compare_tree(reader, tree_in(document, job, i),
					   tree_in(derived, job, i));
		}
	}
	json_decref(derived);
	return err;
}

static int read_plan(struct reader *reader, const json_t *document,
		     struct route_plan *plan)
{
	json_t *jobs;

	if (plan_check_version(reader->path, document, ROUTE_PLAN_VERSION,
			       reader->error) ||
	    read_routing(reader, document, plan))
		return -EINVAL;
	jobs = get_list(reader, document, "jobs", 1, ROUTE_JOBS_MAX);
	if (!jobs)
		return -EINVAL;
	plan->job_count = json_array_size(jobs);
	plan->jobs = must_alloc(plan->job_count, sizeof(*plan->jobs));
	for (u32 i = 0; i < plan->job_count; i++)
		if (read_job(reader, json_array_get(jobs, i), i,
			     &plan->jobs[i]))
			return -EINVAL;
	/*
	 * Skip the comparison for an invalid plan, which the caller's
	 * route_check() will report: following hops that form a loop would take
	 * hours and gigabytes.
	 */
	if (route_check(reader->cluster, plan, NULL, reader->error) == -EINVAL)
		return 0;
	return compare_trees(reader, document, plan);
}

struct route_plan *route_plan_from_json(const struct cluster *cluster,
					const char *path,
					const json_t *document,
					char error[PLAN_ERROR_BYTES])
{
	struct reader reader = { .cluster = cluster,
				 .path = path,
				 .error = error };
	struct route_plan *plan = must_alloc(1, sizeof(*plan));

	if (!read_plan(&reader, document, plan))
		return plan;
	route_plan_free(plan);
	return NULL;
}

struct route_plan *route_plan_read(const struct cluster *cluster,
				   const char *path,
				   char error[PLAN_ERROR_BYTES])
{
	json_t *document = plan_read_json(path, error);
	struct route_plan *plan;

	if (!document)
		return NULL;
	plan = route_plan_from_json(cluster, path, document, error);
	json_decref(document);
	return plan;
}
