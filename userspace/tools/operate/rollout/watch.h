/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Planning again, when load or a failure has made the plan a poor one. */
#ifndef INA_OPERATE_WATCH_H
#define INA_OPERATE_WATCH_H

#include <plan/route/planner.h>

#include "monitor.h"

/* One direction of a link. */
struct watched_way {
	double given_gbps; /* the background of the cluster's file */
	double foreign_gbps; /* at the last look, beside the jobs' traffic */
};

/* It changes the cluster's background loads, and which nodes merge. */
struct watch {
	struct gauge gauge;
	struct route_request request;
	struct route_plan *plan;
	json_t *report; /* of applying @plan */
	double *aggregate_gbps; /* of the cluster's file, for each gauged node */
	struct watched_way (*way)[2];
	bool unsettled; /* the last look saw another plan's traffic too */
};

/*
 * Takes @plan, even if it explains a failure. The caller then applies that, and
 * sets @watch->report. Of @request, only the way of planning counts.
 */
int watch_open(struct watch *watch, struct rollout *rollout,
	       const struct route_request *request, struct route_plan *plan,
	       char error[PLAN_ERROR_BYTES]);
/* Looks once. Returns NULL, or an event: its cause, and what was done. */
json_t *watch_round(struct watch *watch);
void watch_close(struct watch *watch);

#endif /* INA_OPERATE_WATCH_H */
