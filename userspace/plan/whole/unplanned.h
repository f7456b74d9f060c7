/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Predicting the job's rate without a plan. */
#ifndef INA_PLAN_WHOLE_UNPLANNED_H
#define INA_PLAN_WHOLE_UNPLANNED_H

#include "state.h"

/*
 * Sets whole->unplanned. False if it could not model all that the inads'
 * configs allow.
 */
bool whole_rate_unplanned(struct whole *whole);

#endif /* INA_PLAN_WHOLE_UNPLANNED_H */
