/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Computing the rates that a forest gives its jobs. */
#ifndef INA_PLAN_ROUTE_FOREST_RATE_H
#define INA_PLAN_ROUTE_FOREST_RATE_H

#include "editor.h"

/**
 * editor_rate() - set a forest's max-min fair rates, and whether it fits
 * @editor: from editor_new()
 * @forest: call editor_open() before editing it again
 */
void editor_rate(struct editor *editor, struct forest *forest);

#endif /* INA_PLAN_ROUTE_FOREST_RATE_H */
