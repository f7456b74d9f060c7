/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Finding the links that always carry the same hops. */
#ifndef INA_PLAN_ROUTE_MODEL_TIES_H
#define INA_PLAN_ROUTE_MODEL_TIES_H

#include "model.h"

/* Sets @narrowest for ROUTE_ANY. Otherwise each link stands for itself. */
void model_tie_links(struct model *model);

#endif /* INA_PLAN_ROUTE_MODEL_TIES_H */
