/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * With INA_ENDPOINTS, a thread of the rank replaces inad. It looks the
 * endpoints up, keeps the flow's leases, and gives the engine its routes by
 * control/rank/agent_abi.h. It shares no memory with the engine, and takes none of
 * its locks.
 */
#ifndef INA_LIB_TRANSPORT_UDP_OWN_AGENT_H
#define INA_LIB_TRANSPORT_UDP_OWN_AGENT_H

#include <core/tunables.h>

#include "control/rank/agent_abi.h"
#include "lib/transport/owner.h"

struct ina_own_agent;

/**
 * ina_own_agent_start() - start the thread for one flow
 * @list: must last until ina_own_agent_stop()
 * @flow: what inad would be told
 * @tune: has the range from which the joins take a port
 * @ifname: as the flow's; may be empty
 * @agent: gets what to stop
 *
 * Return: the engine's end of the connection, or a negative errno.
 */
int ina_own_agent_start(const struct ina_user_endpoints *list,
			const struct ina_agent_flow *flow,
			const struct ina_tunables *tune, const char *ifname,
			struct ina_own_agent **agent);

/**
 * ina_own_agent_stop() - leave the endpoints and end the thread
 * @agent: is left NULL, and may be so
 *
 * Does not wait for the network or the resolver.
 */
void ina_own_agent_stop(struct ina_own_agent **agent);

#endif /* INA_LIB_TRANSPORT_UDP_OWN_AGENT_H */
