// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* ina plan exec: runs one rank as a plan says. */
#include <err.h>
#include <unistd.h>

#include <lib/env.h>
#include <lib/text.h>

#include "commands.h"
#include "follow.h"

static const char help[] =
	"Usage: ina plan exec PLAN -- COMMAND...\n"
	"\n"
	"Under a launcher, runs COMMAND with the GPU, CPUs, NUMA node, NIC and place in\n"
	"its host's order that PLAN gives this rank. PLAN comes from ina plan --output.\n";

/* Slurm orders a job's nodes in its own way, so there the node's name decides. */
static u32 find_rank(const struct launch *launch, u32 rank)
{
	const char *node = ina_getenv("SLURMD_NODENAME");
	const char *task = ina_getenv("SLURM_LOCALID");
	char error[INA_ERROR_BYTES];
	u32 seat;

	/* Slurm may have started only another launcher. */
	if (!node || !task || ina_getenv("INA_RANK") || ina_getenv("RANK") ||
	    ina_getenv("OMPI_COMM_WORLD_RANK"))
		return rank;
	for (const u32 *first = launch->first;
	     first < launch->first + launch->hosts; first++) {
		if (strcmp(launch->ranks[*first].host, node))
			continue;
		if (ina_parse_number("SLURM_LOCALID", task, 0,
				     first[1] - first[0] - 1, &seat, error))
			errx(EXIT_USAGE,
			     "%s has more tasks than the plan's %u; use its launch line",
			     node, first[1] - first[0]);
		return *first + seat;
	}
	errx(EXIT_USAGE, "the plan has no rank on %s; use its launch line",
	     node);
}

int plan_exec_main(int argc, char **argv)
{
	static const struct option options[] = { CLI_LAST_OPTIONS };
	char error[PLAN_ERROR_BYTES];
	static struct launch launch;
	const char *path;
	u32 rank, size;

	cli_option(argc, argv, "+:", options, help);
	if (optind == argc)
		cli_usage_error("the plan is missing");
	path = argv[optind++];
	optind += optind < argc && !strcmp(argv[optind], "--");
	if (optind == argc)
		cli_usage_error("the command to run is missing");
	if (launch_read(&launch, path, error) ||
	    ina_env_read_rank(&rank, &size, error))
		errx(EXIT_USAGE, "%s", error);
	if (size != launch.count)
		errx(EXIT_USAGE,
		     "the launcher has started %u ranks, but %s is for %u",
		     size, path, launch.count);
	launch_follow(&launch, find_rank(&launch, rank));
	execvp(argv[optind], argv + optind);
	err(1, "cannot run %s", argv[optind]);
}
