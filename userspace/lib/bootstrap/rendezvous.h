/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* How the ranks of a job find each other, and those of a host their memory. */
#ifndef INA_LIB_RENDEZVOUS_H
#define INA_LIB_RENDEZVOUS_H

#include "env.h"
#include "exchange.h"

/*
 * Meets by ex->gather, or without one by a flow of all ranks to the root in
 * @env. @err is this rank's failure so far. Reasons are in ex->error.
 */
int ina_meet(const struct ina_env *env, struct ina_exchange *ex, int err,
	     struct ina_owner **owner);

#endif /* INA_LIB_RENDEZVOUS_H */
