/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Local search, which improves a forest. search.c sets a target rate for each
 * round, anneal.c runs the round by simulated annealing, and moves.c makes the
 * random edits.
 *
 * May use: plan/route/model, plan/route/forest, plan/route/inart.
 */
#ifndef INA_PLAN_ROUTE_SEARCH_SEARCH_H
#define INA_PLAN_ROUTE_SEARCH_SEARCH_H

#include "goal.h"

/**
 * search() - improve a forest by local search
 * @editor: from editor_new()
 * @best: a forest after editor_rate(); gets the best one found
 * @goal: the budget, and what may be changed
 */
void search(struct editor *editor, struct forest *best,
	    const struct search_goal *goal);

#endif /* INA_PLAN_ROUTE_SEARCH_SEARCH_H */
