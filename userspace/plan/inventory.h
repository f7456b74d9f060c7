/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Some hosts and their switch endpoints, as the running inads describe and
 * measure them. tools/operate/remote fills it in. Rates are in Gbit/s of whole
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
	json_t *status; /* its inad's status; NULL if that has not answered */
	double gbps;
	/* Why @status or @gbps is missing, or empty. */
	char reason[INA_ERROR_BYTES];
};

struct inventory_host {
	struct inventory_node node;
	/* The endpoints in its config, as indexes. */
	u32 endpoint[INA_ENDPOINTS_MAX], endpoints;
};

struct inventory_endpoint {
	struct inventory_node
		node; /* its rate is measured with all its hosts sending */
	u32 parent; /* an endpoint, or INVENTORY_NONE */
	u32 hosts; /* how many list it; 0: it is only another's parent */
	/* As the hosts' configs give it; 0: it is in the forwarding path. */
	double capacity;
	/* It limited the measured rate, and its hosts did not. */
	bool saturated;
	bool wrong; /* it returned a wrong sum */
	u32 known_as; /* the cluster's node at its address, or INVENTORY_NONE */
};

struct inventory {
	struct inventory_host *hosts;
	struct inventory_endpoint *endpoints;
	u32 host_count, endpoint_count;
	double payload_share; /* the fraction of a frame that is payload */
};

/**
 * inventory_lists() - whether a host lists an endpoint
 * @host: the host
 * @endpoint: the endpoint's index
 */
static inline bool inventory_lists(const struct inventory_host *host,
				   u32 endpoint)
{
	for (u32 i = 0; i < host->endpoints; i++)
		if (host->endpoint[i] == endpoint)
			return true;
	return false;
}

#endif /* INA_PLAN_INVENTORY_H */
