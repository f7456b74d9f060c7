/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Asking running inads for their endpoints, and having them measure rates. */
#ifndef INA_OPERATE_INVENTORY_H
#define INA_OPERATE_INVENTORY_H

#include <plan/inventory.h>

#include "client.h"

#define INVENTORY_COUNT_MS 500

/* Adds a host, unless that address is there. A NULL @name is the address. */
void inventory_add_host(struct inventory *inventory, const char *name,
			const struct ina_addr *addr);
/* Adds @node's host. One that has no address gets that as its reason. */
void inventory_add_node(struct inventory *inventory,
			const struct cluster_node *node);
/* Asks the hosts not yet asked, then their endpoints, then those's parents. */
void inventory_describe(struct inventory *inventory,
			const struct courier *courier);
/* Looks up the nodes of @cluster that may be endpoints, to set @known_as. */
void inventory_match(struct inventory *inventory,
		     const struct cluster *cluster);
void inventory_free(struct inventory *inventory);

/**
 * inventory_measure() - find what each host and each endpoint carries
 * @inventory: after inventory_describe()
 * @courier: reaches the hosts
 * @ms: how long each round counts; it loads the links for under twice that
 *
 * Hosts bounce packets in pairs, for up to three rounds. Then all hosts of an
 * endpoint send it float sums at once. Endpoints that share no host share a round.
 */
void inventory_measure(struct inventory *inventory,
		       const struct courier *courier, u32 ms);

#endif /* INA_OPERATE_INVENTORY_H */
