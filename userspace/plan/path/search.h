/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The best ring through some of a host's GPUs, by whatever a meter says. */
#ifndef INA_PATH_SEARCH_H
#define INA_PATH_SEARCH_H

#include "meter.h"

#define PATH_RINGS_MAX 8
#define PATH_HOPS_MAX (PATH_EACH_MAX + 1)

/* Closed within the host, or from a NIC through the GPUs to a NIC. */
struct path_ring {
	struct path_hop hops[PATH_HOPS_MAX];
	u32 count;
	double gbps; /* of its slowest hop, or of the background's */
};

/* Shared by the searches of one plan. */
struct path_budget {
	double deadline; /* by plan_seconds() */
	/* Optional. After each measurement, with the search's best and bound; false stops. */
	bool (*progress)(struct path_budget *budget, double gbps, double bound);
	u64 measured;
	bool spent; /* a search was cut short by time, the meter or progress() */
};

struct path_problem {
	const struct path_host *host;
	struct path_meter *meter;
	u64 gpus; /* a bit for each place in host->of[PATH_GPU] */
	bool open; /* it comes in by a NIC and leaves by one */
	u16 nics[2]; /* those two parts; PATH_NONE: any */
	bool fold; /* parts of like shape perform alike */
	const struct path_hop
		*background; /* of earlier rings, which run beside it */
	u32 background_count;
	u32 effort; /* the most partial rings to consider */
};

/* Leaves the best found in @ring, or else what it held; no ring beats @bound. */
int path_search(const struct path_problem *problem, struct path_budget *budget,
		struct path_ring *ring, double *bound,
		char error[PLAN_ERROR_BYTES]);

/* Sets @ring's rate, beside the background. */
int path_measure(const struct path_problem *problem, struct path_budget *budget,
		 struct path_ring *ring, char error[PLAN_ERROR_BYTES]);

enum path_baseline {
	PATH_BUS_ORDER,
	PATH_LIKE_NCCL,
	PATH_BASELINES
};

/* Not measured. */
void path_baseline(const struct path_problem *problem, enum path_baseline which,
		   struct path_ring *ring);

#endif /* INA_PATH_SEARCH_H */
