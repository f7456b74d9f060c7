/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The exact search, for small jobs. */
#ifndef INA_PLAN_PLACE_SEARCH_EXACT_H
#define INA_PLAN_PLACE_SEARCH_EXACT_H

#include "attempt.h"

/*
 * Tries every assignment of ranks to the hosts of @parts, each up to its count
 * of GPUs. @floor has the fewest hosts possible. Returns whether it finished
 * within its budget.
 */
bool place_search(struct attempt *attempt, const struct part *parts, u32 count,
		  const struct place_cost *floor);

/**
 * place_refine_order() - look for a better order of ranks on the hosts that were
 *   found
 * @attempt: the search in progress
 */
void place_refine_order(struct attempt *attempt);

#endif /* INA_PLAN_PLACE_SEARCH_EXACT_H */
