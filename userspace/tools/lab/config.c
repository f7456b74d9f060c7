// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <string.h>

#include <plan/launch.h>
#include <util/macros.h>

#include "config.h"

const char *const lab_switch_names[] = {
	[LAB_SWITCH_AUTO] = "auto",
	[LAB_SWITCH_XDP] = "xdp",
	[LAB_SWITCH_USER] = "user",
	[LAB_SWITCH_NONE] = "none",
	NULL,
};

const char *const lab_fast_path_names[] = {
	[LAB_FAST_PATH_AUTO] = "auto",
	[LAB_FAST_PATH_ON] = "on",
	[LAB_FAST_PATH_OFF] = "off",
	NULL,
};

const char *const lab_launcher_names[] = {
	[LAB_LAUNCHER_NONE] = "none",
	[LAB_LAUNCHER_MPIRUN] = "mpirun",
	[LAB_LAUNCHER_TORCHRUN] = "torchrun",
	[LAB_LAUNCHER_AUTO] = "auto",
	NULL,
};

const char *const lab_engine_names[] = {
	[LAB_ENGINE_AUTO] = "auto",
	[LAB_ENGINE_MODULE] = "module",
	[LAB_ENGINE_USER] = "user",
	[LAB_ENGINE_MIXED] = "mixed",
	NULL,
};

bool lab_name_suits(const char *name)
{
	static const char *const taken[] = { ".",	    "..",
					     "bpf",	    "sys",
					     "wire",	    LAB_LAUNCHER,
					     "cluster.key", "cluster.json" };

	for (size_t i = 0; i < ARRAY_SIZE(taken); i++)
		if (!strcmp(name, taken[i]))
			return false;
	/* The name goes into paths in inad.conf, where " #" begins a comment. */
	return strlen(name) < LAB_NAME_BYTES && *name != '-' &&
	       !strchr(name, '/') && !strstr(name, " #") &&
	       name[strlen(name) - 1] != ' ';
}

const char *lab_rank_engine(const struct lab_config *config, unsigned int rank)
{
	if (config->engine != LAB_ENGINE_MIXED)
		return lab_engine_names[config->engine];
	return lab_engine_names[rank % 2 ? LAB_ENGINE_MODULE : LAB_ENGINE_USER];
}

unsigned int lab_ranks_before(const struct lab_config *config,
			      unsigned int index)
{
	return config->launch ? config->launch->first[index] :
				index * config->per_host;
}

enum lab_launcher lab_launcher_of(char *const *command)
{
	static const struct {
		const char *name;
		enum lab_launcher launcher;
	} programs[] = {
		{ "mpirun", LAB_LAUNCHER_MPIRUN },
		{ "mpiexec", LAB_LAUNCHER_MPIRUN },
		{ "mpirun.openmpi", LAB_LAUNCHER_MPIRUN },
		{ "mpiexec.openmpi", LAB_LAUNCHER_MPIRUN },
		{ "mpirun.mpich", LAB_LAUNCHER_MPIRUN },
		{ "mpiexec.mpich", LAB_LAUNCHER_MPIRUN },
		{ "torchrun", LAB_LAUNCHER_TORCHRUN },
		{ "torch.distributed.run", LAB_LAUNCHER_TORCHRUN },
	};

	for (; *command; command++)
		for (size_t i = 0; i < ARRAY_SIZE(programs); i++)
			if (!strcmp(basename(*command), programs[i].name))
				return programs[i].launcher;
	return LAB_LAUNCHER_NONE;
}
