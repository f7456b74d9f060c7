/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The policies best-fit, buddy and fgd. */
#ifndef INA_PLAN_PLACE_POLICY_BASELINES_H
#define INA_PLAN_PLACE_POLICY_BASELINES_H

#include <plan/place/search/attempt.h>

#include "policy.h"

/**
 * place_baseline() - place a job by best fit, buddy cells or FGD
 * @attempt: the search in progress
 * @policy: which of them
 * @cells: gets a new array, with a mask of the GPUs taken on each host
 */
void place_baseline(struct attempt *attempt, enum place_policy policy,
		    u64 **cells);

#endif /* INA_PLAN_PLACE_POLICY_BASELINES_H */
