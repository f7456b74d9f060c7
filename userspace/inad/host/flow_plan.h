/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A flow's routes and its reducers' shares under a plan. */
#ifndef INA_INAD_HOST_FLOW_PLAN_H
#define INA_INAD_HOST_FLOW_PLAN_H

#include <inad/joins/plan.h>

#include "flow.h"

/* The oldest plan that fits @flow's hosts, or NULL. */
const struct plan *flow_find_plan(const struct flow *flow);
/* A reducer whose tree has a failing switch gets the direct route. */
void flow_plan_routes(const struct plan *plan, const struct flow *flow,
		      struct ina_agent_routes *routes);
/* Fills @reducer with the rank that reduces each column. */
void flow_plan_shares(const struct plan *plan, const struct flow *flow,
		      u8 reducer[INA_COLUMNS_MAX]);

#endif /* INA_INAD_HOST_FLOW_PLAN_H */
