/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Carrying out a route plan. Reports are the JSON documents of ina(8). */
#ifndef INA_OPERATE_ROLLOUT_H
#define INA_OPERATE_ROLLOUT_H

#include <plan/route/plan.h>

#include "tools/operate/remote/client.h"

struct rollout {
	struct cluster *cluster;
	struct courier courier;
	struct ina_addr *addr; /* by node; zeros until it is looked up */
};

/* Looks @node up once. NULL explains. */
const struct ina_addr *rollout_address(struct rollout *rollout, u32 node,
				       char error[PLAN_ERROR_BYTES]);

enum rollout_role {
	ROLLOUT_HOST = 1,
	ROLLOUT_SWITCH = 2,
};

/* For each node, its roles in @plan. The caller frees the array. */
u8 *rollout_roles(const struct cluster *cluster, const struct route_plan *plan);
/* @job in the form that inad holds. NULL explains. */
json_t *rollout_translate(struct rollout *rollout, const struct route_job *job,
			  char error[PLAN_ERROR_BYTES]);

/* Both report on each node. NULL explains bad input, and nothing was sent. */
json_t *rollout_apply(struct rollout *rollout, const struct route_plan *plan,
		      char error[PLAN_ERROR_BYTES]);
/* Without a @plan, all plans from all nodes. */
json_t *rollout_withdraw(struct rollout *rollout, const struct route_plan *plan,
			 char error[PLAN_ERROR_BYTES]);
/*
 * Asks the inads of @job's workers for their endpoints. If the cluster does not
 * merge at one, returns a phrase that says so, for the caller to free; else NULL.
 */
char *rollout_unknown_endpoint(struct rollout *rollout,
			       const struct route_job *job);
/* Whether an inad's @reply lists every plan of rollout_apply()'s @report. */
bool rollout_held(const json_t *report, const json_t *reply);

#endif /* INA_OPERATE_ROLLOUT_H */
