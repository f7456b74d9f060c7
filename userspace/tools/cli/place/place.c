// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* ina place: picks GPUs for a job. */
#include <tools/cli/cluster/options.h>
#include <tools/console/args.h>

#include "defrag.h"
#include "options.h"
#include "place.h"
#include "print.h"
#include "replay.h"
#include "slurm.h"

static const char help[] =
	"Usage: ina place --gpus N (--cluster FILE | --slurm) [OPTION...]\n"
	"\n"
	"Picks GPUs for a job so that whole hosts stay free and its traffic fits the\n"
	"network, and prints what to ask of Slurm or Kubernetes. It only advises.\n"
	"The exit status is 1 if the job does not fit.\n"
	"\n" PLACE_JOB_HELP
	"  --collective NAME      halving-doubling, ring, parameter-server or ina;\n"
	"                         the default is ina where the cluster has a switch\n"
	"                         endpoint, and else the first\n"
	"  --json                 print one JSON document\n"
	"\n" PLACE_SLURM_HELP CLI_CLUSTER_HELP;

static const struct option options[] = {
	PLACE_OPTIONS,
	{ "collective", required_argument, NULL, 'o' },
	{ "json", no_argument, NULL, 'j' },
	CLI_LAST_OPTIONS,
};

static int advise_main(int argc, char **argv)
{
	struct place_request request = { .job.collective = PLACE_COLLECTIVES };
	struct place_answer answer;
	struct cluster *cluster;
	int option;

	while ((option = cli_option(argc, argv, ":", options, help)) != -1)
		place_read_option(&request, option);
	cli_no_operands(argc, argv);
	if (!request.job.gpus)
		cli_usage_error("--gpus is missing");
	cluster = place_read_cluster(&request.cluster, request.live);
	answer = place_decide(cluster, &request);
	place_print(&answer, request.json);
	placement_free(&answer.placement);
	cluster_free(cluster);
	return 0;
}

int place_main(int argc, char **argv)
{
	static const struct cli_command commands[] = {
		{ "defrag", "find the fewest moves that free whole hosts",
		  place_defrag_main },
		{ "replay", "compare policies on a trace of jobs",
		  place_replay_main },
		{},
	};

	return cli_dispatch_or(commands, advise_main, argc, argv);
}
