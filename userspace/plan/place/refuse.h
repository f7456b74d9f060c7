/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Explaining why a job does not fit. */
#ifndef INA_PLAN_PLACE_REFUSE_H
#define INA_PLAN_PLACE_REFUSE_H

#include "search/attempt.h"

int place_refuse(const struct attempt *attempt, char error[PLAN_ERROR_BYTES]);

#endif /* INA_PLAN_PLACE_REFUSE_H */
