// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The words for a lab's settings, in its options, configs and environment. */
#include <stddef.h>

#include "lab.h"

const char *const lab_switch_names[] = {
	[LAB_SWITCH_XDP] = "xdp",
	[LAB_SWITCH_USER] = "user",
	[LAB_SWITCH_NONE] = "none",
	NULL,
};

const char *const lab_engine_names[] = {
	[LAB_ENGINE_AUTO] = "auto",
	[LAB_ENGINE_MODULE] = "module",
	[LAB_ENGINE_USER] = "user",
	[LAB_ENGINE_MIXED] = "mixed",
	NULL,
};

const char *lab_rank_engine(const struct lab_config *config, unsigned int rank)
{
	if (config->engine != LAB_ENGINE_MIXED)
		return lab_engine_names[config->engine];
	return lab_engine_names[rank % 2 ? LAB_ENGINE_MODULE : LAB_ENGINE_USER];
}
