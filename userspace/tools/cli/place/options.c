// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <err.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <tools/cli/cluster/options.h>
#include <tools/console/args.h>
#include <tools/operate/launch/partition.h>

#include "options.h"

/* Slurm's users write MiB without a unit. */
static double read_memory(const char *text)
{
	if (!text[strspn(text, "0123456789")])
		return cli_number("--mem-per-gpu", text, 1, 1 << 30);
	return cli_bytes("--mem-per-gpu", text, 1ULL << 50) / 1048576.0;
}

/* A whole number, or a share of one GPU. */
static void read_gpus(struct place_job *job, const char *text)
{
	char *end;
	double milli = ceil(strtod(text, &end) * CLUSTER_MILLI - 1e-6);

	job->milli = 0;
	if (!strchr(text, '.')) {
		job->gpus = cli_number("--gpus", text, 1, PLACE_GPUS_MAX);
		return;
	}
	if (*end || !(milli >= 1 && milli < CLUSTER_MILLI))
		cli_usage_error(
			"--gpus must be a whole number, or a share from 0.001 to 0.999, not '%s'",
			text);
	job->gpus = 1;
	job->milli = milli;
}

void place_read_option(struct place_request *request, int option)
{
	struct place_job *job = &request->job;

	if (option == 'g')
		read_gpus(job, optarg);
	else if (option == 't')
		job->gpu_types = optarg;
	else if (option == 'c')
		job->cpus = cli_number("--cpus-per-gpu", optarg, 1, 65535);
	else if (option == 'm')
		job->memory_mib = read_memory(optarg);
	else if (option == 'w')
		request->hosts = optarg;
	else if (option == 'P')
		job->partition = optarg;
	else if (option == 'n')
		job->max_hosts =
			cli_number("--max-hosts", optarg, 1, CLUSTER_NODES_MAX);
	else if (option == 'o')
		job->collective = cli_choice("--collective", optarg,
					     place_collective_names);
	else if (option == 'r')
		job->gbps = cli_gbps("--gbps", optarg);
	else if (option == 'p')
		request->policy =
			cli_choice("--policy", optarg, place_policy_names);
	else if (option == 's')
		request->live = true;
	else if (option == 'j')
		request->json = true;
	else
		cli_cluster_option(&request->cluster, option);
}

static void keep_only(struct cluster *cluster, const char *list)
{
	bool *listed = must_alloc(cluster->hosts, sizeof(*listed));
	char error[PLAN_ERROR_BYTES];
	u32 *hosts, count;

	if (cluster_find_hosts(cluster, "--hosts", list, &hosts, &count, error))
		errx(EXIT_USAGE, "%s", error);
	for (u32 i = 0; i < count; i++)
		listed[hosts[i]] = true;
	for (u32 i = 0; i < cluster->hosts; i++)
		cluster->nodes[i].drained |= !listed[i] &&
					     cluster->nodes[i].gpus;
	free(hosts);
	free(listed);
}

static enum place_collective usual_collective(const struct cluster *cluster)
{
	for (u32 i = 0; i < cluster->node_count; i++)
		if (cluster->nodes[i].aggregate_gbps > 0)
			return PLACE_INA;
	return PLACE_HALVING_DOUBLING;
}

struct place_answer place_decide(struct cluster *cluster,
				 const struct place_request *request)
{
	struct place_answer answer = { .cluster = cluster,
				       .policy = request->policy,
				       .job = request->job };
	char error[PLAN_ERROR_BYTES];
	int err;

	if (request->hosts)
		keep_only(cluster, request->hosts);
	if (answer.job.collective == PLACE_COLLECTIVES)
		answer.job.collective = usual_collective(cluster);
	err = place_in_partition(cluster, &answer, error);
	if (err)
		errx(err == -ENOSPC ? 1 : EXIT_USAGE, "%s", error);
	return answer;
}
