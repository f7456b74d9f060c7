/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Putting measured rates into the cluster. */
#ifndef INA_PLAN_WHOLE_MEASURED_H
#define INA_PLAN_WHOLE_MEASURED_H

#include "state.h"

/* Sets the measured rates in the cluster, and adds the endpoints that it lacks. */
void whole_take_inventory(struct whole *whole);

#endif /* INA_PLAN_WHOLE_MEASURED_H */
