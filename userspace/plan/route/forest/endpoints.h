/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Repairing a forest in which a rank uses too many switch endpoints. */
#ifndef INA_PLAN_ROUTE_FOREST_ENDPOINTS_H
#define INA_PLAN_ROUTE_FOREST_ENDPOINTS_H

#include "editor.h"

/**
 * limit_endpoints() - route each rank through its nearest endpoint, where possible
 * @editor: from editor_new()
 * @forest: is changed, and gets its new rates
 */
void limit_endpoints(struct editor *editor, struct forest *forest);

#endif /* INA_PLAN_ROUTE_FOREST_ENDPOINTS_H */
