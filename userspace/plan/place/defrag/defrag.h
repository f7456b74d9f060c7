/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The fewest jobs to move so that a number of hosts are idle. A job keeps its
 * shape: as many hosts, with as many GPUs of the same type on each.
 */
#ifndef INA_PLAN_PLACE_DEFRAG_H
#define INA_PLAN_PLACE_DEFRAG_H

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

/**
 * defrag() - plan the fewest moves that leave some hosts idle
 * @cluster: a finished cluster
 * @running: the jobs on @cluster
 * @wanted: how many hosts must be idle
 * @plan: gets the moves; free it also after a failure
 * @error: gets the reason for a failure
 *
 * Return: 0 or -ENOSPC.
 */
int defrag(const struct cluster *cluster, const struct running_jobs *running,
	   u32 wanted, struct defrag_plan *plan, char error[PLAN_ERROR_BYTES]);

/**
 * defrag_free() - free a plan's moves
 * @plan: from defrag()
 */
void defrag_free(struct defrag_plan *plan);

#endif /* INA_PLAN_PLACE_DEFRAG_H */
