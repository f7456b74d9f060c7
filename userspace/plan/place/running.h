/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The jobs that run on a cluster, from ina's JSON, scontrol or kubectl. */
#ifndef INA_PLAN_RUNNING_H
#define INA_PLAN_RUNNING_H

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

/* Explains with -EINVAL or -EIO. Free @running either way. */
int running_read(const struct cluster *cluster,
		 const struct cluster_source *source,
		 struct running_jobs *running, char error[PLAN_ERROR_BYTES]);
void running_free(struct running_jobs *running);

#endif /* INA_PLAN_RUNNING_H */
