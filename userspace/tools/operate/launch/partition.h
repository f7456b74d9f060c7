/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Placing a job within one of Slurm's partitions. */
#ifndef INA_TOOLS_OPERATE_LAUNCH_PARTITION_H
#define INA_TOOLS_OPERATE_LAUNCH_PARTITION_H

#include <plan/place/sbatch.h>

struct place_answer {
	const struct cluster *cluster;
	enum place_policy policy;
	struct place_job job;
	struct placement placement;
};

/**
 * place_in_partition() - as place(), but all hosts are in one partition
 * @cluster: its hosts are marked as drained during the search, and then restored
 * @answer: gives the policy and the job, and gets the placement. A job that names
 *	no partition gets one, if the cluster has any
 * @error: gets the reason for a failure
 *
 * Return: 0 or a negative errno; -ENOSPC if the job does not fit.
 */
int place_in_partition(struct cluster *cluster, struct place_answer *answer,
		       char error[PLAN_ERROR_BYTES]);

#endif /* INA_TOOLS_OPERATE_LAUNCH_PARTITION_H */
