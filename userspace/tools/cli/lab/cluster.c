// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <plan/route/plan.h>
#include <tools/cli/cluster/options.h>
#include <tools/console/args.h>
#include <tools/operate/launch/environment.h>

#include "cluster.h"

/* The hosts that get a rank, job by job. */
struct host_set {
	const struct cluster *cluster;
	u32 *hosts, count;
};

bool lab_cluster_option(struct lab_cluster *options, int option)
{
	if (option == LAB_CLUSTER_WORKERS)
		options->workers = optarg;
	else if (option == LAB_CLUSTER_REDUCERS)
		options->reducers = optarg;
	else if (option == LAB_CLUSTER_PLAN)
		options->plan = optarg;
	else if (option == LAB_CLUSTER_SCALE)
		options->scale = cli_gbps("--scale", optarg);
	else
		return cli_cluster_option(&options->files, option);
	return true;
}

static void check_cluster(const struct cluster *cluster)
{
	if (cluster->node_count > LAB_NODES_MAX ||
	    cluster->link_count > LAB_EDGES_MAX)
		cli_usage_error(
			"the cluster has %u nodes and %u links; a lab has at most %d and %d",
			cluster->node_count, cluster->link_count, LAB_NODES_MAX,
			LAB_EDGES_MAX);
	for (u32 i = 0; i < cluster->node_count; i++)
		if (!lab_name_suits(cluster->nodes[i].name))
			cli_usage_error(
				"'%.80s' cannot name a folder in " LAB_DIR
				"; give the node another name, of at most %d bytes",
				cluster->nodes[i].name, LAB_NAME_BYTES - 1);
}

static void scale_cluster(struct cluster *cluster, double scale)
{
	for (u32 i = 0; i < cluster->node_count; i++) {
		cluster->nodes[i].aggregate_gbps *= scale;
		cluster->nodes[i].ingress_gbps *= scale;
	}
	for (u32 i = 0; i < cluster->link_count; i++) {
		cluster->links[i].gbps *= scale;
		cluster->links[i].background_gbps[0] *= scale;
		cluster->links[i].background_gbps[1] *= scale;
	}
}

static bool listed(const u32 *hosts, u32 count, u32 host)
{
	while (count--)
		if (hosts[count] == host)
			return true;
	return false;
}

static void add_host(struct host_set *set, u32 host)
{
	const struct cluster_node *nodes = set->cluster->nodes;

	if (listed(set->hosts, set->count, host))
		cli_usage_error("%s is in two jobs; a lab's host has one rank",
				nodes[host].name);
	if (set->count && nodes[host].island != nodes[*set->hosts].island)
		cli_usage_error("%s is cut off from %s", nodes[host].name,
				nodes[*set->hosts].name);
	*plan_append(set->hosts, set->count) = host;
}

/* Adds the hosts of @list that have no rank yet, and returns how many those are. */
static u32 add_list(struct host_set *set, const char *what, const char *list)
{
	char error[PLAN_ERROR_BYTES];
	u32 before = set->count, *hosts, count;

	if (cluster_find_hosts(set->cluster, what, list, &hosts, &count, error))
		cli_usage_error("%s", error);
	for (u32 i = 0; i < count; i++)
		if (!listed(set->hosts, before, hosts[i]))
			add_host(set, hosts[i]);
	free(hosts);
	return set->count - before;
}

static void add_job(struct host_set *set, const struct route_job *job)
{
	for (u32 i = 0; i < job->worker_count; i++)
		add_host(set, job->workers[i]);
	for (u32 i = 0; i < job->tree_count; i++)
		if (!listed(job->workers, job->worker_count,
			    job->trees[i].reducer))
			add_host(set, job->trees[i].reducer);
}

static void place_ranks(const struct host_set *set, const char *path,
			struct lab_config *config)
{
	char error[PLAN_ERROR_BYTES];
	static struct launch launch;
	int err = launch_read(&launch, path, error);
	bool same;

	if (err == -ENODATA)
		return;
	if (err)
		cli_usage_error("%s", error);
	if (config->per_host > 1)
		cli_usage_error("%s places the ranks; leave out --per-host",
				path);
	same = config->jobs == 1 && launch.hosts == set->count;
	for (u32 i = 0; same && i < launch.hosts; i++)
		same = !strcmp(launch.ranks[launch.first[i]].host,
			       set->cluster->nodes[set->hosts[i]].name);
	if (!same)
		cli_usage_error(
			"%s: its ranks are not on its job's workers; make it again with ina plan",
			path);
	/* The lab assigns its own addresses, so drop the plan's. */
	for (u32 i = 0; i < launch.count; i++)
		launch.ranks[i].address = NULL;
	config->launch = &launch;
	config->follow = launch_set_environment;
}

static void add_plan(struct host_set *set, const char *path,
		     struct lab_config *config)
{
	char error[PLAN_ERROR_BYTES];
	struct route_plan *plan = route_plan_read(set->cluster, path, error);

	if (!plan)
		cli_usage_error("%s", error);
	config->jobs = plan->job_count;
	for (u32 i = 0; i < plan->job_count; i++) {
		add_job(set, &plan->jobs[i]);
		if (!i)
			config->ranks = set->count;
		if (set->count != (i + 1) * config->ranks ||
		    plan->jobs[i].worker_count != plan->jobs->worker_count)
			cli_usage_error(
				"the jobs of %s differ in size, and a lab's are alike",
				path);
	}
	config->dedicated = config->ranks - plan->jobs->worker_count;
	route_plan_free(plan);
	place_ranks(set, path, config);
}

/* Without --workers, adds the hosts that are neither endpoints nor reducers. */
static void add_remaining(struct host_set *set,
			  const struct lab_cluster *options, u32 most)
{
	const struct cluster *cluster = set->cluster;
	struct host_set reducers = { .cluster = cluster };

	if (options->reducers)
		add_list(&reducers, "--reducers", options->reducers);
	for (u32 i = 0; i < cluster->hosts && set->count < most; i++)
		if (!cluster->nodes[i].aggregate_gbps &&
		    !listed(reducers.hosts, reducers.count, i))
			add_host(set, i);
	free(reducers.hosts);
}

static void add_from_options(struct host_set *set,
			     const struct lab_cluster *options,
			     struct lab_config *config)
{
	u32 wanted = config->ranks * config->jobs;

	if (options->workers)
		add_list(set, "--workers", options->workers);
	else
		add_remaining(set, options, wanted ?: CLUSTER_NONE);
	if (!set->count || (wanted && set->count != wanted) ||
	    set->count % config->jobs)
		cli_usage_error("%u workers do not fit --ranks and --jobs",
				set->count);
	if (options->reducers && config->jobs > 1)
		cli_usage_error("--reducers is for one job; give a --plan");
	if (options->reducers)
		config->dedicated =
			add_list(set, "--reducers", options->reducers);
	config->ranks = set->count / config->jobs;
}

void lab_cluster_read(struct lab_cluster *options, struct lab_config *config)
{
	bool chosen = options->workers || options->reducers;
	struct host_set set = {};
	struct cluster *cluster;

	if (!options->files.count) {
		if (chosen || options->plan || options->scale)
			cli_usage_error(
				"--workers, --reducers, --plan and --scale need --cluster");
		return;
	}
	if (config->rate || config->racks > 1 || config->one_armed)
		cli_usage_error(
			"--cluster gives the network; leave out --rate, --racks and --one-armed");
	if (options->plan && (chosen || config->ranks || config->jobs > 1))
		cli_usage_error(
			"--plan gives the jobs; leave out --workers, --reducers, --ranks and --jobs");
	cluster = cli_cluster_read(&options->files);
	check_cluster(cluster);
	scale_cluster(cluster, options->scale ?: 1);
	set.cluster = cluster;
	if (options->plan)
		add_plan(&set, options->plan, config);
	else
		add_from_options(&set, options, config);
	config->cluster = cluster;
	config->hosts = set.hosts;
	config->plan = options->plan;
}
