/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The search for the best placement. */
#ifndef INA_PLAN_PLACE_SEARCH_SOLVE_H
#define INA_PLAN_PLACE_SEARCH_SOLVE_H

#include "attempt.h"

/**
 * place_solve() - find the best placement, or the best within a bounded effort
 * @attempt: gets the placement, if there is one
 */
void place_solve(struct attempt *attempt);

#endif /* INA_PLAN_PLACE_SEARCH_SOLVE_H */
