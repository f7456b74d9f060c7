/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the inads of a cluster see: who answers, and what each link carries. */
#ifndef INA_TOOLS_OPERATE_ROLLOUT_MONITOR_H
#define INA_TOOLS_OPERATE_ROLLOUT_MONITOR_H

#include "rollout.h"

struct gauged_node {
	u32 *links, link_count; /* those that it is asked about */
	char *request;
	json_t *last; /* its last reply */
	u32 silences; /* in a row */
};

struct gauge {
	struct rollout *rollout;
	struct errand *errands;
	struct gauged_node *nodes; /* one for each errand */
	u32 count;
	/* For each link, away from each end, since the look before; else NAN. */
	double (*gbps)[2];
};

/* For the hosts of @plan, and all that can merge. Explains with -EINVAL. */
int gauge_open(struct gauge *gauge, struct rollout *rollout,
	       const struct route_plan *plan, char error[PLAN_ERROR_BYTES]);
void gauge_look(struct gauge *gauge);
void gauge_close(struct gauge *gauge);

#endif /* INA_TOOLS_OPERATE_ROLLOUT_MONITOR_H */
