/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Building one tree. */
#ifndef INA_PLAN_ROUTE_BALANCE_GROW_H
#define INA_PLAN_ROUTE_BALANCE_GROW_H

#include "balancer.h"

/**
 * grow_tree() - Grow one tree along the cheapest branches, and add its loads
 * @balancer: holds the loads of all other trees
 * @growth: which tree, and how
 * @stops: gets the tree, by peer
 *
 * Return: how much the cost of all limits has risen.
 */
double grow_tree(struct balancer *balancer, const struct growth *growth,
		 struct stop *stops);

#endif /* INA_PLAN_ROUTE_BALANCE_GROW_H */
