/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A worker's own copy of a job. */
#ifndef INA_INAD_SWITCH_WORKER_WORKER_JOB_H
#define INA_INAD_SWITCH_WORKER_WORKER_JOB_H

#include <core/switch/served.h>

struct worker_job {
	u64 token; /* first: it is the tree's key */
	struct ina_served_job served;
	struct ina_layout *layouts; /* what served.planned points to */
	struct result_ring *ring; /* NULL until it has had a result */
	struct worker_hop {
		struct ina_addr from, to;
	} hop[INA_RANKS_MAX];
};

#endif /* INA_INAD_SWITCH_WORKER_WORKER_JOB_H */
