/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * ina place defrag. running.c reads the jobs that run, and defrag.c searches
 * for the hosts to empty. repack.c, declared here, is the bin packing that
 * finds new hosts for the evicted jobs.
 *
 * May use: plan/cluster.
 */
#ifndef INA_PLAN_PLACE_DEFRAG_REPACK_H
#define INA_PLAN_PLACE_DEFRAG_REPACK_H

#include "running.h"

struct bin {
	u32 gpus; /* free, as are the next two */
	double cpus, memory_mib;
	u32 type;
	bool closed; /* drained, or to be emptied */

	u32 *jobs, job_count;
	bool fixed; /* it can never count as idle */
	double weight; /* the sum over its jobs of 1 / the job's hosts */
};

struct item {
	u32 job, part;
	const struct running_part *needs;
};

struct repack {
	const struct cluster *cluster;
	const struct running_jobs *running;
	struct bin *bins; /* by host */
	u32 *evictions; /* by job: how many reasons it has to move */
	u32 moves; /* the jobs that have such a reason */
	u32 **to; /* by job and part */
	/* What is left of the search's budget. */
	long work;

	struct item *items;
	u32 item_count;
	bool spanning; /* some evicted job has several hosts */
};

void repack_init(struct repack *repack, const struct cluster *cluster,
		 const struct running_jobs *running);
void repack_free(struct repack *repack);
/*
 * Adds a reason for @job to move, or with a @change of -1 removes one. A job's
 * resources count as free while it has any.
 */
void repack_evict(struct repack *repack, u32 job, int change);
/* Whether the evicted jobs fit the open bins. If so, repack->to has their hosts. */
bool repack_fits(struct repack *repack, bool backtrack);

#endif /* INA_PLAN_PLACE_DEFRAG_REPACK_H */
