// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The checker: every worker's flow reaches every reducer, by legal stops. */
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>

#include <linux/ina_wire.h>

#include "trees.h"

enum {
	WORKS = 1,
	REDUCES = 2
};

struct walk {
	struct checker *checker;
	const struct route_job *job;
	const struct route_tree *tree;
	u8 *roles; /* by node */
	u32 *leaving; /* by node: its hop, plus one */
	u32 *reaching; /* by hop: the flows that reach its start */
};

static int __attribute__((format(printf, 2, 3))) refuse(const struct walk *walk,
							const char *format, ...)
{
	char why[PLAN_ERROR_BYTES];
	va_list args;

	va_start(args, format);
	vsnprintf(why, sizeof(why), format, args);
	va_end(args);
	if (!walk->tree)
		return plan_explain(walk->checker->error, -EINVAL,
				    "job '%s': %s", walk->job->name, why);
	return plan_explain(walk->checker->error, -EINVAL,
			    "job '%s', reducer '%s': %s", walk->job->name,
			    checker_name(walk->checker, walk->tree->reducer),
			    why);
}

static int take_role(struct walk *walk, u32 node, u8 role)
{
	const char *name = checker_name(walk->checker, node);

	if (walk->checker->cluster->nodes[node].is_switch)
		return refuse(walk, "'%s' is a switch, and cannot be a rank",
			      name);
	if (walk->roles[node] & role)
		return refuse(walk, "'%s' is listed twice", name);
	walk->roles[node] |= role;
	return 0;
}

static int check_ranks(struct walk *walk)
{
	const struct route_job *job = walk->job;
	u32 columns = 0;
	int err = 0;

	for (u32 i = 0; !err && i < job->worker_count; i++)
		err = take_role(walk, job->workers[i], WORKS);
	for (u32 i = 0; !err && i < job->tree_count; i++) {
		err = take_role(walk, job->trees[i].reducer, REDUCES);
		columns += job->trees[i].columns;
	}
	if (!err &&
	    (!columns || columns > INA_COLUMNS_MAX || columns != job->columns))
		return refuse(walk,
			      "its reducers have %u columns; a job has 1 to %u",
			      columns, INA_COLUMNS_MAX);
	return err;
}

static bool is_endpoint(const struct walk *walk, u32 node)
{
	return !walk->roles[node] &&
	       walk->checker->cluster->nodes[node].aggregate_gbps > 0;
}

static int check_ends(struct walk *walk, u32 index)
{
	const struct route_hop *hop = &walk->tree->hops[index];
	const char *from = checker_name(walk->checker, hop->from);

	if (hop->from == walk->tree->reducer || walk->leaving[hop->from])
		return refuse(walk, "'%s' has a hop too many", from);
	walk->leaving[hop->from] = index + 1;
	if (hop->to != walk->tree->reducer && !is_endpoint(walk, hop->to))
		return refuse(
			walk,
			"'%s' sends to '%s', which is neither the reducer nor an endpoint",
			from, checker_name(walk->checker, hop->to));
	if (hop->merges && !is_endpoint(walk, hop->from))
		return refuse(walk, "'%s' merges, but is no endpoint", from);
	return 0;
}

/* Of the flows that reach a merge point, only the first counts beyond it. */
static int follow(struct walk *walk, u32 worker)
{
	const struct route_tree *tree = walk->tree;
	const char *name = checker_name(walk->checker, worker);
	bool counts = true;

	for (u32 node = worker, hops = 0; node != tree->reducer; hops++) {
		u32 index = walk->leaving[node] - 1;

		if (!walk->leaving[node])
			return refuse(walk, "the flow of '%s' ends at '%s'",
				      name, checker_name(walk->checker, node));
		if (hops == tree->hop_count)
			return refuse(walk, "the flow of '%s' goes in a loop",
				      name);
		walk->reaching[index] += counts;
		if (tree->hops[index].merges && walk->reaching[index] > 1)
			counts = false;
		node = tree->hops[index].to;
	}
	return 0;
}

static int load_hop(struct walk *walk, u32 index)
{
	const struct route_hop *hop = &walk->tree->hops[index];
	struct checker *checker = walk->checker;
	double gbps =
		walk->job->gbps * walk->tree->columns / walk->job->columns;
	u64 job = 1ULL << (walk->job - checker->plan->jobs);
	u32 flows = walk->reaching[index];

	if (!flows)
		return refuse(walk, "no flow takes the hop from '%s'",
			      checker_name(checker, hop->from));
	if (hop->merges)
		load_sum_add(&checker->merging[hop->from], flows * gbps, job);
	*plan_append(checker->hops, checker->hop_count) = (struct loaded_hop){
		hop, { hop->merges ? gbps : flows * gbps, job, false }
	};
	return 0;
}

static int check_tree(struct walk *walk)
{
	const struct route_tree *tree = walk->tree;
	int err = 0;

	walk->reaching = must_alloc(tree->hop_count, sizeof(u32));
	for (u32 i = 0; !err && i < tree->hop_count; i++)
		err = check_ends(walk, i);
	for (u32 i = 0; !err && tree->columns && i < walk->job->worker_count;
	     i++)
		err = follow(walk, walk->job->workers[i]);
	for (u32 i = 0; !err && i < tree->hop_count; i++)
		err = load_hop(walk, i);
	for (u32 i = 0; i < tree->hop_count; i++)
		walk->leaving[tree->hops[i].from] = 0;
	free(walk->reaching);
	return err;
}

static int check_job(struct checker *checker, const struct route_job *job)
{
	u32 nodes = checker->cluster->node_count;
	struct walk walk = { .checker = checker,
			     .job = job,
			     .roles = must_alloc(nodes, sizeof(u8)),
			     .leaving = must_alloc(nodes, sizeof(u32)) };
	int err = check_ranks(&walk);

	for (u32 i = 0; !err && i < job->tree_count; i++) {
		walk.tree = &job->trees[i];
		err = check_tree(&walk);
	}
	free(walk.roles);
	free(walk.leaving);
	return err;
}

int check_trees(struct checker *checker)
{
	int err = 0;

	for (u32 i = 0; !err && i < checker->plan->job_count; i++)
		err = check_job(checker, &checker->plan->jobs[i]);
	return err;
}

struct endpoint_set {
	u32 endpoints[INA_ENDPOINTS_MAX], count;
};

static bool enter(struct endpoint_set *set, u32 endpoint)
{
	for (u32 i = 0; i < set->count; i++)
		if (set->endpoints[i] == endpoint)
			return true;
	if (set->count == INA_ENDPOINTS_MAX)
		return false;
	set->endpoints[set->count++] = endpoint;
	return true;
}

/* Returns a rank's host that has too many, or CLUSTER_NONE. */
static u32 collect_endpoints(const struct route_job *job,
			     struct endpoint_set *sets, bool *works)
{
	for (u32 i = 0; i < job->worker_count; i++)
		works[job->workers[i]] = true;
	for (u32 i = 0; i < job->tree_count; i++) {
		const struct route_tree *tree = &job->trees[i];

		for (u32 k = 0; k < tree->hop_count; k++) {
			u32 from = tree->hops[k].from, to = tree->hops[k].to;
			u32 host = works[from] ? from : to;

			if (works[from] != (to == tree->reducer) &&
			    !enter(&sets[host], host == to ? from : to))
				return host;
		}
	}
	return CLUSTER_NONE;
}

int check_endpoint_counts(struct checker *checker)
{
	const struct cluster *cluster = checker->cluster;
	u32 host = CLUSTER_NONE;

	for (u32 i = 0; host == CLUSTER_NONE && i < checker->plan->job_count;
	     i++) {
		struct endpoint_set *sets =
			must_alloc(cluster->hosts, sizeof(*sets));
		bool *works = must_alloc(cluster->node_count, sizeof(*works));

		host = collect_endpoints(&checker->plan->jobs[i], sets, works);
		free(sets);
		free(works);
	}
	if (host == CLUSTER_NONE)
		return 0;
	return plan_explain(
		checker->error, -E2BIG,
		"'%s' has more endpoints than the %u that a flow can use",
		checker_name(checker, host), INA_ENDPOINTS_MAX);
}
