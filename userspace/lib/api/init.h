/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#ifndef INA_LIB_API_INIT_H
#define INA_LIB_API_INIT_H

#include <ina/ina.h>

#include "lib/bootstrap/settings.h"

/*
 * Joins the job of @env, using the exchange in @options if there is one. @err
 * is this rank's failure so far, which the exchange reports to the others.
 * *@comm must be NULL on entry.
 */
int ina_join(const struct ina_env *env, const struct ina_options *options,
	     int err, struct ina_comm **comm);

#endif /* INA_LIB_API_INIT_H */
