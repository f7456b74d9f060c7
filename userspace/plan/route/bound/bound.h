/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Upper bounds on the rate of the slowest job. Each file relaxes the problem in
 * another way, and the planner takes the lowest bound. Rates are in the model's
 * unit.
 *
 * May use: plan/cluster, plan/route/model, plan/route/lp.
 */
#ifndef INA_PLAN_ROUTE_BOUND_BOUND_H
#define INA_PLAN_ROUTE_BOUND_BOUND_H

#include <plan/route/model/model.h>

/**
 * bound_by_cuts() - bound the rate by flow conservation in hosts, racks and pods
 * @model: from model_new()
 *
 * Return: the bound, or the model's ceiling if there is none.
 */
double bound_by_cuts(struct model *model);

/**
 * bound_by_flows() - bound the rate by a multi-commodity flow
 * @model: from model_new()
 *
 * Return: the bound, or the model's ceiling if there is none or the program is too
 * large.
 */
double bound_by_flows(struct model *model);

/**
 * bound_by_whole_flows() - tighten a bound, as an endpoint merges only whole flows
 * @model: from model_new()
 * @bound: one that is known
 *
 * Return: a bound that is no higher.
 */
double bound_by_whole_flows(struct model *model, double bound);

#endif /* INA_PLAN_ROUTE_BOUND_BOUND_H */
