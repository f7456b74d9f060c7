/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Filling in a struct inventory: which endpoints the hosts' inads are using. */
#ifndef INA_TOOLS_OPERATE_REMOTE_INVENTORY_H
#define INA_TOOLS_OPERATE_REMOTE_INVENTORY_H

#include <plan/inventory.h>

#include "client.h"

/**
 * inventory_add_host() - add a host by its address, unless that is already there
 * @inventory: starts zeroed
 * @name: copied; NULL to name the host by its address
 * @addr: where its inad listens
 */
void inventory_add_host(struct inventory *inventory, const char *name,
			const struct ina_addr *addr);

/**
 * inventory_add_node() - add a host of a cluster
 * @inventory: starts zeroed
 * @node: if it cannot be resolved, the new entry's reason says so
 */
void inventory_add_node(struct inventory *inventory,
			const struct cluster_node *node);

/**
 * inventory_describe() - get the status of the hosts, their endpoints and the
 *	parents
 * @inventory: nodes that already have a status or a reason are not asked again
 * @client: reaches them
 */
void inventory_describe(struct inventory *inventory,
			const struct remote_client *client);

/**
 * inventory_match() - find the endpoints among a cluster's nodes, by address
 * @inventory: each endpoint that is found gets its known_as
 * @cluster: the nodes to look up
 */
void inventory_match(struct inventory *inventory,
		     const struct cluster *cluster);

/**
 * inventory_free() - free the hosts and endpoints
 * @inventory: is not itself freed
 */
void inventory_free(struct inventory *inventory);

#endif /* INA_TOOLS_OPERATE_REMOTE_INVENTORY_H */
