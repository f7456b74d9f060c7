/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The ranks of a plan, as its file has them. */
#ifndef INA_PLAN_LAUNCH_H
#define INA_PLAN_LAUNCH_H

#include "base.h"

/* What the plan does not say is negative, or NULL. */
struct launch_rank {
	const char *host, *address;
	int order; /* in which its host's ranks reduce */
	int gpu, numa;
	const char *cpus;
	const char *interface, *nic_bus;
};

/* Host h has the ranks from @first[h] to @first[h + 1] - 1. The lowest leads. */
struct launch {
	struct launch_rank ranks[INA_RANKS_MAX];
	u32 first[INA_RANKS_MAX + 1];
	u32 count, hosts;
	json_t *document; /* holds the strings, if it was read */
};

json_t *launch_to_json(const struct launch *launch);
/* Explains a plan without ranks with -ENODATA, and a bad one with -EINVAL. */
int launch_read(struct launch *launch, const char *path,
		char error[PLAN_ERROR_BYTES]);

#endif /* INA_PLAN_LAUNCH_H */
