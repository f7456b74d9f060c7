/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The rings that a host gets without a search. */
#ifndef INA_PLAN_PATH_SEARCH_BASELINE_H
#define INA_PLAN_PATH_SEARCH_BASELINE_H

#include "problem.h"

enum path_baseline {
	PATH_BUS_ORDER,
	PATH_LIKE_NCCL,
	PATH_BASELINES
};

/**
 * path_baseline() - build a ring by a fixed rule
 * @problem: the host, its GPUs and the meter
 * @which: the rule
 * @ring: gets the hops, but no rate
 */
void path_baseline(const struct path_problem *problem, enum path_baseline which,
		   struct path_ring *ring);

#endif /* INA_PLAN_PATH_SEARCH_BASELINE_H */
