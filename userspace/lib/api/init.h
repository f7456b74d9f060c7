/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#ifndef INA_LIB_INIT_H
#define INA_LIB_INIT_H

#include <ina/ina.h>

#include "lib/bootstrap/env.h"

/*
 * Joins the job of @env, by the exchange in @options if there is one. @err is this
 * rank's failure so far, which that tells the others. *@comm is NULL on entry.
 */
int ina_join(const struct ina_env *env, const struct ina_options *options,
	     int err, struct ina_comm **comm);

/* ina_init_with() for a job that is only a trial, and that INA_LOG leaves out. */
int ina_init_unlogged(struct ina_comm **comm,
		      const struct ina_options *options);

#endif /* INA_LIB_INIT_H */
