/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Measuring rates, in rounds. The hosts' inads generate the traffic. */
#ifndef INA_TOOLS_OPERATE_REMOTE_MEASURE_H
#define INA_TOOLS_OPERATE_REMOTE_MEASURE_H

#include "inventory.h"

#define INVENTORY_COUNT_MS 500 /* the default for @ms */

/**
 * inventory_measure() - find the rate of each host and each endpoint
 * @inventory: after inventory_describe()
 * @client: reaches the hosts
 * @ms: how long each round counts; it loads the links for under twice that
 *
 * First, pairs of hosts echo each other's packets, for up to three rounds. Then
 * all hosts of an endpoint send it float sums at once. Endpoints with no host in
 * common are measured in the same round.
 */
void inventory_measure(struct inventory *inventory,
		       const struct remote_client *client, u32 ms);

#endif /* INA_TOOLS_OPERATE_REMOTE_MEASURE_H */
