/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The jobs that run on a cluster, from ina's JSON, scontrol or kubectl. */
#ifndef INA_PLAN_PLACE_RUNNING_H
#define INA_PLAN_PLACE_RUNNING_H

#include <plan/cluster/cluster.h>

struct running_part {
	u32 host, gpus;
	double cpus, memory_mib;
};

struct running_job {
	char *name;
	struct running_part *parts;
	u32 count;
	bool pinned; /* it must not move */
};

struct running_jobs {
	struct running_job *jobs; /* those that hold a GPU */
	u32 count;
};

/**
 * running_read() - read the jobs that hold GPUs
 * @cluster: a finished cluster
 * @source: ina's JSON, or the output of scontrol or kubectl
 * @running: gets the jobs; free it also after a failure
 * @error: gets the reason for a failure
 *
 * Return: 0, -EINVAL or -EIO.
 */
int running_read(const struct cluster *cluster,
		 const struct cluster_source *source,
		 struct running_jobs *running, char error[PLAN_ERROR_BYTES]);

/**
 * running_free() - free the jobs
 * @running: from running_read()
 */
void running_free(struct running_jobs *running);

#endif /* INA_PLAN_PLACE_RUNNING_H */
