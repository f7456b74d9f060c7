// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* ina plan exec: runs one rank as a plan says. */
#include <err.h>
#include <unistd.h>

#include <util/macros.h>
#include <lib/bootstrap/env.h>
#include <lib/bootstrap/slurm.h>
#include <util/text.h>

#include "tools/cli/commands.h"
#include "tools/operate/launch/environment.h"

/* For PyTorch's store: above ina's own ports, and below Linux's ephemeral ones. */
#define STORE_PORT_FIRST 24000
#define STORE_PORTS 8000

static const char help[] =
	"Usage: ina plan exec PLAN -- COMMAND...\n"
	"\n"
	"Under a launcher, runs COMMAND with the GPU, CPUs, NUMA node, NIC and place in\n"
	"its host's order that PLAN gives this rank. PLAN comes from ina plan --output.\n"
	"Under srun it also sets the variables that PyTorch and torchrun need.\n";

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
	char node[INA_HOSTNAME_BYTES];
	const char *variable, *address;

	if (launch->hosts == 1)
		launch_suggest("MASTER_ADDR", "127.0.0.1");
	if (launch->hosts == 1 || !ina_slurm_root(node, &variable))
		return;
	address = launch->ranks[*find_host(launch, node)].address;
	launch_suggest("MASTER_ADDR", address ?: node);
	if (address || launch->ranks->address)
		launch_suggest("INA_ROOT", address ?: node);
}

static u32 slurm_number(const char *name)
{
	return strtoul(ina_getenv(name) ?: "0", NULL, 10);
}

/*
 * A rank sees only its own GPU, so to PyTorch each is a node with one process.
 * The PET_ variables are the defaults of torchrun's options.
 */
static void describe_to_pytorch(u32 rank, u32 size)
{
	u32 step = 31 * slurm_number("SLURM_JOB_ID") +
		   slurm_number("SLURM_STEP_ID");
	const struct {
		const char *name;
		int value;
	} numbers[] = {
		{ "RANK", rank },
		{ "WORLD_SIZE", size },
		{ "LOCAL_RANK", 0 },
		{ "LOCAL_WORLD_SIZE", 1 },
		{ "PET_NODE_RANK", rank },
		{ "PET_NNODES", size },
		{ "PET_NPROC_PER_NODE", 1 },
		{ "MASTER_PORT", STORE_PORT_FIRST + step % STORE_PORTS },
	};

	for (u32 i = 0; i < ARRAY_SIZE(numbers); i++)
		launch_suggest_number(numbers[i].name, numbers[i].value);
	launch_suggest("PET_MASTER_ADDR", ina_getenv("MASTER_ADDR"));
	launch_suggest("PET_MASTER_PORT", ina_getenv("MASTER_PORT"));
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
		find_root(&launch);
		launch_follow(&launch, find_rank(&launch));
		describe_to_pytorch(rank, size);
	} else {
		launch_follow(&launch, rank);
	}
	execvp(argv[optind], argv + optind);
	err(1, "cannot run %s", argv[optind]);
}
