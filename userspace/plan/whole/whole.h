/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * ina plan: one plan for a placed job, with its routes, each host's ring and
 * each rank's devices. whole.c runs the path and route planners on a struct
 * whole (state.h). measured.c first puts measured rates into the cluster.
 * unplanned.c predicts the rate without a plan, for comparison. report.c writes
 * the result.
 *
 * May use: plan/cluster, plan/path, plan/place, plan/route.
 */
#ifndef INA_PLAN_WHOLE_WHOLE_H
#define INA_PLAN_WHOLE_WHOLE_H

#include "report.h"
#include "state.h"

/**
 * whole_list_hosts() - list the job's hosts in rank order, as the first step
 * @whole: with the caller's members set; gets its workers and the counts in its
 *   launch
 */
void whole_list_hosts(struct whole *whole);

/**
 * whole_plan() - plan the rings and the routes
 * @whole: after whole_list_hosts(); its cluster may be changed
 * @error: gets the reason for a failure
 *
 * Return: 0, -EINVAL for bad input, or another error if the solver fails.
 */
int whole_plan(struct whole *whole, char error[PLAN_ERROR_BYTES]);

/**
 * whole_free() - free what whole_plan() has allocated
 * @whole: after whole_plan()
 */
void whole_free(struct whole *whole);

#endif /* INA_PLAN_WHOLE_WHOLE_H */
