/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The "ranks" of a plan file: each rank's host, GPU, CPUs and NIC. */
#ifndef INA_PLAN_LAUNCH_H
#define INA_PLAN_LAUNCH_H

#include "base.h"

/* A value that the plan leaves out is negative, or NULL. */
struct launch_rank {
	const char *host, *address;
	/* Its position in the order in which its host's ranks reduce. */
	int order;
	int gpu, numa;
	const char *cpus;
	const char *interface, *nic_bus;
};

/*
 * Host h has the ranks from @first[h] to @first[h + 1] - 1. The lowest is its
 * leader.
 */
struct launch {
	struct launch_rank ranks[INA_RANKS_MAX];
	u32 first[INA_RANKS_MAX + 1];
	u32 count, hosts;
	json_t *document; /* holds the strings, if it was read */
};

/**
 * launch_to_json() - write the ranks for a plan file
 * @launch: the ranks
 *
 * Return: a new JSON list.
 */
json_t *launch_to_json(const struct launch *launch);

/**
 * launch_read() - read the ranks of a plan file
 * @launch: gets them; release its document also after a failure
 * @path: the file
 * @error: gets the reason for a failure
 *
 * Return: 0, -ENODATA if the plan has no ranks, or -EINVAL.
 */
int launch_read(struct launch *launch, const char *path,
		char error[PLAN_ERROR_BYTES]);

#endif /* INA_PLAN_LAUNCH_H */
