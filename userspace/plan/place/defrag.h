/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The fewest jobs to move so that a number of hosts are idle. A job keeps its
 * shape: as many hosts, with as many GPUs of the same type on each.
 */
#ifndef INA_PLAN_DEFRAG_H
#define INA_PLAN_DEFRAG_H

#include "running.h"

struct defrag_move {
	u32 job;
	u32 *to; /* a host for each of its parts */
};

struct defrag_plan {
	struct defrag_move *moves;
	u32 count, bound; /* no plan has fewer moves than @bound */
	u32 *freed, freed_count; /* the hosts that become idle */
	u32 idle_before, idle_after;
};

/* Explains with -ENOSPC. Free @plan either way. */
int defrag(const struct cluster *cluster, const struct running_jobs *running,
	   u32 wanted, struct defrag_plan *plan, char error[PLAN_ERROR_BYTES]);
void defrag_free(struct defrag_plan *plan);

#endif /* INA_PLAN_DEFRAG_H */
