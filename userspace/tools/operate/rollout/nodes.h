/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A cluster's nodes, and how their inads are reached. */
#ifndef INA_TOOLS_OPERATE_ROLLOUT_NODES_H
#define INA_TOOLS_OPERATE_ROLLOUT_NODES_H

#include <tools/operate/remote/client.h>

struct rollout {
	struct cluster *cluster;
	struct remote_client client;
	struct ina_addr *addr; /* by node; zeros until it is looked up */
};

/* Resolves @node, and caches the result. On failure, returns NULL and sets @error. */
const struct ina_addr *rollout_address(struct rollout *rollout, u32 node,
				       char error[PLAN_ERROR_BYTES]);

#endif /* INA_TOOLS_OPERATE_ROLLOUT_NODES_H */
