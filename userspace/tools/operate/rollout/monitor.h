/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Polling a cluster's inads: which of them answer, and the traffic on each link. */
#ifndef INA_TOOLS_OPERATE_ROLLOUT_MONITOR_H
#define INA_TOOLS_OPERATE_ROLLOUT_MONITOR_H

#include <plan/route/plan.h>

#include "nodes.h"

struct monitored_node {
	u32 *links, link_count; /* the links whose counters it is asked for */
	char *request;
	json_t *last; /* its reply to the last poll, or NULL */
	u32 missed_polls; /* in a row */
};

struct link_monitor {
	struct rollout *rollout;
	struct remote_call *calls;
	struct monitored_node *nodes; /* one for each call */
	u32 count;
	/* By link and sending end: the rate between the last two polls, or NAN. */
	double (*gbps)[2];
};

/*
 * Monitors the nodes of @plan, and all that can merge. Fails with -EINVAL if one
 * has no address. Close @monitor either way.
 */
int link_monitor_open(struct link_monitor *monitor, struct rollout *rollout,
		      const struct route_plan *plan,
		      char error[PLAN_ERROR_BYTES]);
void link_monitor_poll(struct link_monitor *monitor);
void link_monitor_close(struct link_monitor *monitor);

#endif /* INA_TOOLS_OPERATE_ROLLOUT_MONITOR_H */
