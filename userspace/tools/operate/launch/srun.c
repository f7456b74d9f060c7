// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <lib/bootstrap/launcher/launcher.h>
#include <lib/bootstrap/launcher/slurm.h>
#include <util/macros.h>
#include <util/text.h>

#include "environment.h"
#include "srun.h"

/* For PyTorch's store: above ina's own ports, and below Linux's ephemeral ones. */
#define STORE_PORT_FIRST 24000
#define STORE_PORTS 8000

/* Whether srun started this rank itself, and not through another launcher. */
static bool under_srun(void)
{
	return ina_getenv("SLURMD_NODENAME") && ina_getenv("SLURM_LOCALID") &&
	       !ina_getenv("INA_RANK") && !ina_getenv("RANK") &&
	       !ina_getenv("OMPI_COMM_WORLD_RANK");
}

/* Returns the host's entry in launch->first, or NULL with the reason in @error. */
static const u32 *find_host(const struct launch *launch, const char *node,
			    char *error)
{
	for (u32 host = 0; host < launch->hosts; host++)
		if (!strcmp(launch->ranks[launch->first[host]].host, node))
			return &launch->first[host];
	plan_explain(error, 0,
		     "the plan has no rank on %s; use its launch line", node);
	return NULL;
}

/*
 * Slurm numbers a job's nodes in its own order, so this process's place in the
 * plan follows from the node's name and the task's number on that node.
 */
static int find_rank(const struct launch *launch, u32 *index, char *error)
{
	const char *node = ina_getenv("SLURMD_NODENAME");
	const u32 *first = find_host(launch, node, error);
	u32 local_rank;

	if (!first)
		return -EINVAL;
	if (ina_parse_number("SLURM_LOCALID", ina_getenv("SLURM_LOCALID"), 0,
			     first[1] - first[0] - 1, &local_rank, error))
		return plan_explain(
			error, -EINVAL,
			"%s has more tasks than the plan's %u; use its launch line",
			node, first[1] - first[0]);
	*index = *first + local_rank;
	return 0;
}

/* Points all ranks at Slurm's rank 0, which need not be on the plan's first host. */
static int set_root(const struct launch *launch, char *error)
{
	char node[INA_HOSTNAME_BYTES];
	const char *variable, *address;
	const u32 *first;

	if (launch->hosts == 1)
		launch_setenv("MASTER_ADDR", "127.0.0.1");
	if (launch->hosts == 1 || !ina_slurm_root(node, &variable))
		return 0;
	first = find_host(launch, node, error);
	if (!first)
		return -EINVAL;
	address = launch->ranks[*first].address;
	launch_setenv("MASTER_ADDR", address ?: node);
	if (address || launch->ranks->address)
		launch_setenv("INA_ROOT", address ?: node);
	return 0;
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
		launch_setenv_number(numbers[i].name, numbers[i].value);
	launch_setenv("PET_MASTER_ADDR", ina_getenv("MASTER_ADDR"));
	launch_setenv("PET_MASTER_PORT", ina_getenv("MASTER_PORT"));
}

int launch_prepare_rank(const struct launch *launch, const char *path,
			char error[PLAN_ERROR_BYTES])
{
	u32 rank, size, index = 0;

	if (ina_env_read_rank(&rank, &size, error))
		return -EINVAL;
	if (size != launch->count)
		return plan_explain(
			error, -EINVAL,
			"the launcher has started %u ranks, but %s is for %u",
			size, path, launch->count);
	if (!under_srun()) {
		launch_set_environment(launch, rank);
		return 0;
	}
	if (set_root(launch, error) || find_rank(launch, &index, error))
		return -EINVAL;
	launch_set_environment(launch, index);
	describe_to_pytorch(rank, size);
	return 0;
}
