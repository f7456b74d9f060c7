/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Derives the order of a float sum from a plan's tree. */
#ifndef INA_INAD_JOINS_PLAN_LAYOUT_H
#define INA_INAD_JOINS_PLAN_LAYOUT_H

#include "plan.h"

/**
 * plan_layout() - the order in which a reducer's floats are added under a plan
 * @tree: the reducer's, or NULL if it has none
 * @host: the node of each rank
 * @ranks: how many ranks send
 * @layout: gets the groups
 *
 * Return: false if @layout is one flat group, for want of a tree or because that
 * merges at more than INA_GROUP_LEVELS levels.
 */
bool plan_layout(const struct plan_tree *tree, const u16 *host, u32 ranks,
		 struct ina_layout *layout);

#endif /* INA_INAD_JOINS_PLAN_LAYOUT_H */
