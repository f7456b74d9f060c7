// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* ina place: picks GPUs for a job. */
#include <err.h>
#include <stdlib.h>

#include "commands.h"
#include "place.h"

static const char help[] =
	"Usage: ina place --gpus N (--cluster FILE | --slurm) [OPTION...]\n"
	"       ina place defrag ...   the fewest moves that free whole hosts\n"
	"       ina place replay ...   compare policies on a trace of jobs\n"
	"\n"
	"Picks GPUs for a job so that whole hosts stay free and its traffic fits the\n"
	"network, and prints the arguments for sbatch or srun. It only advises.\n"
	"The exit status is 1 if the job does not fit.\n"
	"\n"
	"  --gpus N               the job's size: one rank for each GPU\n"
	"  --gpu-type A[|B...]    only these types\n"
	"  --cpus-per-gpu N       CPUs that each rank needs\n"
	"  --mem-per-gpu SIZE     memory that each rank needs, such as 32G\n"
	"  --hosts LIST           choose among these only, such as a partition's\n"
	"  --max-hosts N          refuse to spread over more\n"
	"  --collective NAME      halving-doubling, ring, parameter-server or ina;\n"
	"                         the default is ina where the cluster has a switch\n"
	"                         endpoint, and else the first\n"
	"  --gbps X               the model's size over the time that a phase may\n"
	"                         take; without it, bandwidth does not bind\n"
	"  --policy NAME          default, titan, best-fit, buddy or fgd\n"
	"  --json                 print one JSON document\n"
	"\n" PLACE_SLURM_HELP CLI_CLUSTER_HELP;

static const struct option options[] = {
	{ "gpus", required_argument, NULL, 'g' },
	{ "gpu-type", required_argument, NULL, 't' },
	{ "cpus-per-gpu", required_argument, NULL, 'c' },
	{ "mem-per-gpu", required_argument, NULL, 'm' },
	{ "hosts", required_argument, NULL, 'w' },
	{ "max-hosts", required_argument, NULL, 'n' },
	{ "collective", required_argument, NULL, 'o' },
	{ "gbps", required_argument, NULL, 'r' },
	{ "policy", required_argument, NULL, 'p' },
	{ "slurm", no_argument, NULL, 's' },
	{ "json", no_argument, NULL, 'j' },
	CLI_CLUSTER_OPTIONS,
	CLI_LAST_OPTIONS,
};

struct request {
	struct cli_cluster cluster;
	struct place_job job;
	enum place_policy policy;
	const char *hosts;
	bool live, json;
};

/* Slurm's users write MiB without a unit. */
static double read_memory(const char *text)
{
	if (!text[strspn(text, "0123456789")])
		return cli_number("--mem-per-gpu", text, 1, 1 << 30);
	return cli_bytes("--mem-per-gpu", text, 1ULL << 50) / 1048576.0;
}

static void read_option(struct request *request, int option)
{
	struct place_job *job = &request->job;

	if (option == 'g')
		job->gpus = cli_number("--gpus", optarg, 1, PLACE_GPUS_MAX);
	else if (option == 't')
		job->gpu_types = optarg;
	else if (option == 'c')
		job->cpus = cli_number("--cpus-per-gpu", optarg, 1, 65535);
	else if (option == 'm')
		job->memory_mib = read_memory(optarg);
	else if (option == 'w')
		request->hosts = optarg;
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
	bool *listed = plan_alloc(cluster->hosts, sizeof(*listed));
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

static void place_job(struct cluster *cluster, const struct request *request)
{
	struct place_answer answer = { .cluster = cluster,
				       .policy = request->policy,
				       .job = request->job };
	char error[PLAN_ERROR_BYTES];
	struct placer *placer;
	int err;

	if (request->hosts)
		keep_only(cluster, request->hosts);
	if (answer.job.collective == PLACE_COLLECTIVES)
		answer.job.collective = usual_collective(cluster);
	placer = placer_new(cluster, false);
	err = place(placer, answer.policy, &answer.job, &answer.placement,
		    error);
	if (err)
		errx(err == -ENOSPC ? 1 : EXIT_USAGE, "%s", error);
	place_print(&answer, request->json);
	placement_free(&answer.placement);
	placer_free(placer);
}

int place_main(int argc, char **argv)
{
	static const struct cli_command commands[] = {
		{ "defrag", "", place_defrag_main },
		{ "replay", "", place_replay_main },
		{},
	};
	struct request request = { .job.collective = PLACE_COLLECTIVES };
	struct cluster *cluster;
	int option;

	if (argc > 1 && *argv[1] != '-')
		return cli_dispatch(commands, argc, argv);
	while ((option = cli_option(argc, argv, ":", options, help)) != -1)
		read_option(&request, option);
	cli_no_operands(argc, argv);
	if (!request.job.gpus)
		cli_usage_error("--gpus is missing");
	cluster = place_read_cluster(&request.cluster, request.live);
	place_job(cluster, &request);
	cluster_free(cluster);
	return 0;
}
