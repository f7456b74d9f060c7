/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* From a job's description to a connected flow. */
#ifndef INA_LIB_CHANNEL_H
#define INA_LIB_CHANNEL_H

#include "allreduce.h"
#include "env.h"

/* Chooses the owner and holds it to INA_REQUIRE. One rank alone gets none. */
int ina_channel_open(const struct ina_env *env, struct ina_channel *channel,
		     char error[INA_ERROR_BYTES]);

#endif /* INA_LIB_CHANNEL_H */
