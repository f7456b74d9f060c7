/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What a search is asked for, and what it gives back. */
#ifndef INA_PLAN_PATH_SEARCH_PROBLEM_H
#define INA_PLAN_PATH_SEARCH_PROBLEM_H

#include <plan/path/meter.h>

#define PATH_RINGS_MAX 8
#define PATH_HOPS_MAX (PATH_EACH_MAX + 1)

/* A cycle within the host, or a chain from a NIC through the GPUs to a NIC. */
struct path_ring {
	struct path_hop hops[PATH_HOPS_MAX];
	u32 count;
	double gbps; /* of its slowest hop, or of the background's */
};

/* Shared by the searches of one plan. */
struct path_budget {
	double deadline; /* by plan_seconds() */
	/*
	 * Optional. Called before each measurement with the best rate and the
	 * bound so far. Returning false stops the search.
	 */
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
	bool fold; /* assume that identical subtrees perform alike */
	const struct path_hop
		*background; /* of earlier rings, which run beside it */
	u32 background_count;
	u32 effort; /* the most partial rings to consider */
};

#endif /* INA_PLAN_PATH_SEARCH_PROBLEM_H */
