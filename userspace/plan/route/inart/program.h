/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The linear program of InArt's second phase. */
#ifndef INA_PLAN_ROUTE_INART_PROGRAM_H
#define INA_PLAN_ROUTE_INART_PROGRAM_H

#include "relaxation.h"

/* Sets the chances. @rate is what phase 1 expects. */
bool inart_solve(struct model *model, struct relaxation *relaxation,
		 double rate);

#endif /* INA_PLAN_ROUTE_INART_PROGRAM_H */
