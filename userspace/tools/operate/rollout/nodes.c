// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <tools/operate/remote/client.h>
#include <util/must.h>
#include <util/net/address.h>

#include "nodes.h"

const struct ina_addr *rollout_address(struct rollout *rollout, u32 node,
				       char error[PLAN_ERROR_BYTES])
{
	const struct cluster *cluster = rollout->cluster;
	struct ina_addr *addr;

	if (!rollout->addr)
		rollout->addr = must_alloc(cluster->node_count, sizeof(*addr));
	addr = &rollout->addr[node];
	if (ina_ip_is_any(addr) &&
	    remote_resolve(&cluster->nodes[node], addr, error))
		return NULL;
	return addr;
}
