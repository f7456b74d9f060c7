/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Finding a port of rank 0 that is free, and an address that all ranks reach. */
#ifndef INA_LIB_ROOT_H
#define INA_LIB_ROOT_H

#include "env.h"
#include "exchange.h"
#include "roster.h"

/*
 * Fills in what @root lacks. Rank 0 gets a descriptor in @claim, which keeps
 * libina's other jobs off the port; close it once the flow is open. With
 * @nearby, all ranks are in one network namespace.
 */
int ina_root_choose(const struct ina_env *env, struct ina_exchange *ex,
		    const struct ina_roster *roster, bool nearby,
		    struct ina_addr *root, int *claim);
/* The same for a @root that has served another flow, and needs a new port. */
static inline int ina_root_choose_port(const struct ina_env *env,
				       struct ina_exchange *ex,
				       struct ina_addr *root, int *claim)
{
	return ina_root_choose(env, ex, NULL, false, root, claim);
}

#endif /* INA_LIB_ROOT_H */
