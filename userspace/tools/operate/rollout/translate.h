/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Converting the planner's names and hops to the addresses and trees that inad
 * takes.
 */
#ifndef INA_TOOLS_OPERATE_ROLLOUT_TRANSLATE_H
#define INA_TOOLS_OPERATE_ROLLOUT_TRANSLATE_H

#include <plan/route/plan.h>

#include "nodes.h"

enum rollout_role {
	ROLLOUT_HOST = 1,
	ROLLOUT_SWITCH = 2,
};

/* Returns each node's roles in @plan, as a bit mask. The caller frees the array. */
u8 *rollout_roles(const struct cluster *cluster, const struct route_plan *plan);
/* Returns @job's plan as inad's JSON, or NULL with the reason in @error. */
json_t *rollout_translate(struct rollout *rollout, const struct route_job *job,
			  char error[PLAN_ERROR_BYTES]);

#endif /* INA_TOOLS_OPERATE_ROLLOUT_TRANSLATE_H */
