// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* ina plan exec: runs one rank as a plan says. */
#include <err.h>
#include <unistd.h>

#include <lib/bootstrap/env.h>
#include <lib/bootstrap/slurm.h>
#include <util/text.h>

#include "commands.h"
#include "follow.h"

static const char help[] =
	"Usage: ina plan exec PLAN -- COMMAND...\n"
	"\n"
	"Under a launcher, runs COMMAND with the GPU, CPUs, NUMA node, NIC and place in\n"
	"its host's order that PLAN gives this rank. PLAN comes from ina plan --output.\n";

/* Slurm may have started only another launcher. */
static bool under_srun(void)
{
	return ina_getenv("SLURMD_NODENAME") && ina_getenv("SLURM_LOCALID") &&
	       !ina_getenv("INA_RANK") && !ina_getenv("RANK") &&
	       !ina_getenv("OMPI_COMM_WORLD_RANK");
}

/* The host's entry in launch->first. */
static const u32 *find_host(const struct launch *launch, const char *node)
{
	for (u32 host = 0; host < launch->hosts; host++)
		if (!strcmp(launch->ranks[launch->first[host]].host, node))
			return &launch->first[host];
	errx(EXIT_USAGE, "the plan has no rank on %s; use its launch line",
	     node);
}

/* Slurm orders a job's nodes in its own way, so there the node's name decides. */
static u32 find_rank(const struct launch *launch)
{
	const char *node = ina_getenv("SLURMD_NODENAME");
	const u32 *first = find_host(launch, node);
	char error[INA_ERROR_BYTES];
	u32 seat;

	if (ina_parse_number("SLURM_LOCALID", ina_getenv("SLURM_LOCALID"), 0,
			     first[1] - first[0] - 1, &seat, error))
		errx(EXIT_USAGE,
		     "%s has more tasks than the plan's %u; use its launch line",
		     node, first[1] - first[0]);
	return *first + seat;
}

/* So Slurm's rank 0 need not be on the plan's first host. */
static void find_root(const struct launch *launch)
{
	char node[INA_HOST_BYTES];
	const char *variable, *address;

	if (launch->hosts == 1 || ina_getenv("INA_ROOT") ||
	    !ina_slurm_root(node, &variable))
		return;
	address = launch->ranks[*find_host(launch, node)].address;
	if (address || launch->ranks->address)
		setenv("INA_ROOT", address ?: node, true);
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
	if (under_srun()) {
		rank = find_rank(&launch);
		find_root(&launch);
	}
	launch_follow(&launch, rank);
	execvp(argv[optind], argv + optind);
	err(1, "cannot run %s", argv[optind]);
}
