/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Finding a port of rank 0 that is free, and an address that all ranks reach. */
#ifndef INA_LIB_BOOTSTRAP_ROOT_H
#define INA_LIB_BOOTSTRAP_ROOT_H

#include "settings.h"
#include "exchange.h"
#include "peer_info.h"

/*
 * Fills in the address and port that @root lacks. Rank 0 gets a descriptor in
 * @claim, which keeps libina's other jobs off the port; close it once the flow
 * is open. With @one_netns, all ranks are in one network namespace.
 */
int ina_root_choose(const struct ina_env *env, struct ina_exchange *ex,
		    const struct ina_roster *roster, bool one_netns,
		    struct ina_addr *root, int *claim);
/* As ina_root_choose(), for a @root whose address is known and needs a new port. */
static inline int ina_root_choose_port(const struct ina_env *env,
				       struct ina_exchange *ex,
				       struct ina_addr *root, int *claim)
{
	return ina_root_choose(env, ex, NULL, false, root, claim);
}

#endif /* INA_LIB_BOOTSTRAP_ROOT_H */
