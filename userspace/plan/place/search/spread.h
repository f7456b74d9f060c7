/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The heuristic search for a job that needs several hosts. */
#ifndef INA_PLAN_PLACE_SEARCH_SPREAD_H
#define INA_PLAN_PLACE_SEARCH_SPREAD_H

#include "attempt.h"

void place_spread(struct attempt *attempt);

#endif /* INA_PLAN_PLACE_SEARCH_SPREAD_H */
