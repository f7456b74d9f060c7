/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Creating the model of a request. */
#ifndef INA_PLAN_ROUTE_MODEL_BUILD_H
#define INA_PLAN_ROUTE_MODEL_BUILD_H

#include "model.h"

/**
 * model_new() - create the model of a request
 * @cluster: must outlive the model
 * @request: has passed refuse_sizes()
 *
 * Return: the model.
 */
struct model *model_new(const struct cluster *cluster,
			const struct route_request *request);

/**
 * model_free() - free a model
 * @model: from model_new()
 */
void model_free(struct model *model);

#endif /* INA_PLAN_ROUTE_MODEL_BUILD_H */
