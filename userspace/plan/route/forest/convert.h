/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Converting between forests and plans. */
#ifndef INA_PLAN_ROUTE_FOREST_CONVERT_H
#define INA_PLAN_ROUTE_FOREST_CONVERT_H

#include "editor.h"

/**
 * forest_to_plan() - turn a forest into a plan
 * @model: from model_new()
 * @request: the model's
 * @forest: after editor_rate()
 *
 * Return: a new plan.
 */
struct route_plan *forest_to_plan(struct model *model,
				  const struct route_request *request,
				  const struct forest *forest);

/**
 * forest_from_plan() - load a plan into a forest, skipping endpoints that are gone
 * @editor: from editor_new()
 * @plan: an earlier plan
 * @forest: gets the trees, shares and rates
 *
 * Return: false if @plan is for other jobs or reducers.
 */
bool forest_from_plan(struct editor *editor, const struct route_plan *plan,
		      struct forest *forest);

#endif /* INA_PLAN_ROUTE_FOREST_CONVERT_H */
