/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Some hosts and their switch endpoints, as the running inads describe and
 * measure them. operate/inventory.h fills it in. Rates are in Gbit/s of whole
 * frames, each way at once, and 0 where nothing was measured.
 */
#ifndef INA_PLAN_INVENTORY_H
#define INA_PLAN_INVENTORY_H

#include <linux/ina_wire.h>

#include "base.h"

#define INVENTORY_NONE 0xffffffffU

struct inventory_node {
	char *name; /* for an endpoint, its address */
	struct ina_addr addr;
	json_t *status; /* its inad's; NULL if that has not answered */
	double gbps;
	char reason[INA_ERROR_BYTES]; /* why it lacks either, or empty */
};

struct inventory_host {
	struct inventory_node node;
	u32 endpoint[INA_ENDPOINTS_MAX], endpoints; /* those of its config */
};

struct inventory_endpoint {
	struct inventory_node
		node; /* its rate is that of all its hosts at once */
	u32 parent; /* an endpoint, or INVENTORY_NONE */
	u32 hosts; /* that list it; with none it is only a parent */
	double capacity; /* in their configs; 0: in the forwarding path */
	bool saturated; /* it was the limit, and not its hosts */
	bool wrong; /* one of its sums was */
	u32 known_as; /* the cluster's node at its address, or INVENTORY_NONE */
};

struct inventory {
	struct inventory_host *hosts;
	struct inventory_endpoint *endpoints;
	u32 host_count, endpoint_count;
	double payload_share; /* of a frame */
};

static inline bool inventory_lists(const struct inventory_host *host,
				   u32 endpoint)
{
	for (u32 i = 0; i < host->endpoints; i++)
		if (host->endpoint[i] == endpoint)
			return true;
	return false;
}

#endif /* INA_PLAN_INVENTORY_H */
