/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Finds new hosts for the jobs that a defragmentation moves. */
#ifndef INA_PLAN_REPACK_H
#define INA_PLAN_REPACK_H

#include "defrag.h"

struct bin {
	u32 gpus; /* free, as are the next two */
	double cpus, memory_mib;
	u32 type;
	bool closed; /* drained, or to be emptied */

	u32 *jobs, job_count;
	bool fixed; /* it can never count as idle */
	double weight; /* its jobs, each divided among its hosts */
};

struct item {
	u32 job, part;
	const struct running_part *needs;
};

struct repack {
	const struct cluster *cluster;
	const struct running_jobs *running;
	struct bin *bins; /* by host */
	u32 *lifted; /* by job: how many reasons it has to move */
	u32 moves; /* jobs that have any */
	u32 **to; /* by job and part */
	long work;

	struct item *items;
	u32 item_count;
	bool spanning; /* some lifted job has several hosts */
};

void repack_init(struct repack *repack, const struct cluster *cluster,
		 const struct running_jobs *running);
void repack_free(struct repack *repack);
/* Adds a reason for @job to move, or with a @change of -1 takes one back. */
void repack_lift(struct repack *repack, u32 job, int change);
/* Whether the lifted jobs fit the open bins. If so, repack->to says how. */
bool repack_fits(struct repack *repack, bool backtrack);

#endif /* INA_PLAN_REPACK_H */
