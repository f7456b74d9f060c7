/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Planning again, when load or a failure has made the plan a poor one. */
#ifndef INA_TOOLS_OPERATE_ROLLOUT_WATCH_H
#define INA_TOOLS_OPERATE_ROLLOUT_WATCH_H

#include <plan/route/planner.h>

#include "monitor.h"

/* The background traffic in one direction of a link. */
struct link_load {
	double given_gbps; /* as the cluster's file states it */
	double foreign_gbps; /* at the last poll, less the jobs' own traffic */
};

/* A watch changes the cluster: its background loads, and which nodes merge. */
struct watch {
	struct link_monitor monitor;
	struct route_request request;
	struct route_plan *plan;
	json_t *report; /* of applying @plan */
	double *aggregate_gbps; /* of the cluster's file, by monitored node */
	struct link_load (*load)[2]; /* by link and sending end */
	bool just_applied; /* the next poll will include the old plan's traffic */
};

/**
 * watch_open() - prepare to watch a plan
 * @watch: the caller then applies @plan, and stores the result in its report
 * @rollout: the cluster; must outlive @watch
 * @request: the planner's options; its jobs and routing are ignored
 * @plan: belongs to @watch from now on, even after a failure
 * @error: gets the reason for a failure
 *
 * Return: 0 or -EINVAL.
 */
int watch_open(struct watch *watch, struct rollout *rollout,
	       const struct route_request *request, struct route_plan *plan,
	       char error[PLAN_ERROR_BYTES]);

/**
 * watch_round() - poll the nodes once, and plan or apply again if need be
 * @watch: after watch_open()
 *
 * Return: an event with its causes and what was done, or NULL if nothing changed.
 */
json_t *watch_round(struct watch *watch);

/**
 * watch_close() - free the plan and the report
 * @watch: the inads keep its last plan
 */
void watch_close(struct watch *watch);

#endif /* INA_TOOLS_OPERATE_ROLLOUT_WATCH_H */
