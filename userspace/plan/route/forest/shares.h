/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Setting the reducers' shares. */
#ifndef INA_PLAN_ROUTE_FOREST_SHARES_H
#define INA_PLAN_ROUTE_FOREST_SHARES_H

#include "editor.h"

/**
 * shares_round() - set the shares in proportion to given rates, in whole columns
 * @model: from model_new()
 * @rates: by tree
 * @forest: the forest
 */
void shares_round(struct model *model, const double *rates,
		  struct forest *forest);

/**
 * shares_optimise() - set the best shares for a forest's trees, by linear
 *   programming
 * @editor: from editor_new()
 * @forest: after editor_rate()
 * @held: by job: a rate that it must keep, or 0 to maximise its rate
 *
 * Return: false if the shares were left as they are.
 */
bool shares_optimise(struct editor *editor, struct forest *forest,
		     const double *held);

#endif /* INA_PLAN_ROUTE_FOREST_SHARES_H */
