/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Refusing requests that have no answer. */
#ifndef INA_PLAN_ROUTE_REFUSE_H
#define INA_PLAN_ROUTE_REFUSE_H

#include "model/model.h"

/* Each returns 0, or -EINVAL with the reason in @error. */
int refuse_sizes(const struct route_request *request, char *error);

int refuse_cut_off(struct model *model, char *error);

#endif /* INA_PLAN_ROUTE_REFUSE_H */
