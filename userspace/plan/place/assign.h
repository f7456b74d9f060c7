/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Choosing the single GPUs on the hosts of a placement. */
#ifndef INA_PLAN_PLACE_ASSIGN_H
#define INA_PLAN_PLACE_ASSIGN_H

#include "search/attempt.h"

/* Picks the GPUs of each part, of one type if it can. */
void place_assign_gpus(const struct attempt *attempt,
		       struct placement *placement);

#endif /* INA_PLAN_PLACE_ASSIGN_H */
