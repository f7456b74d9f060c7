/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* From a job's description to a connected flow. */
#ifndef INA_LIB_CHANNEL_H
#define INA_LIB_CHANNEL_H

#include "lib/collective/pipeline.h"
#include "env.h"
#include "exchange.h"

/* As ina_meet(). One rank alone gets no owner. */
int ina_channel_open(const struct ina_env *env, struct ina_exchange *ex,
		     int err, struct ina_channel *channel);

/* Finds what would fail ina_wire_open(), while the others can still be told. */
int ina_wire_possible(const struct ina_env *env, char error[INA_ERROR_BYTES]);
/* Opens a flow with the owner that @env chooses. Reducers add to the size. */
int ina_wire_open(const struct ina_env *env,
		  const struct ina_owner_config *config,
		  struct ina_owner **owner, char error[INA_ERROR_BYTES]);
/* Holds it to INA_REQUIRE. */
int ina_wire_check(const struct ina_env *env, struct ina_owner *owner,
		   char error[INA_ERROR_BYTES]);

#endif /* INA_LIB_CHANNEL_H */
