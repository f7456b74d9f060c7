// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The words for a lab's settings, in its options, configs and environment. */
#include <string.h>

#include <util/macros.h>

#include "lab.h"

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
	/* It stands in paths, also in a config, where a blank and # end one. */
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
