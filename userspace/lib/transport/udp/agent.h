/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The engine's connection to inad. */
#ifndef INA_LIB_TRANSPORT_UDP_AGENT_H
#define INA_LIB_TRANSPORT_UDP_AGENT_H

#include "engine.h"

/* What inad gives a new flow. A descriptor is -1 if there is none. */
struct ina_agent_offer {
	int agent, memory_fd;
	bool stopped; /* there is an inad, to be asked again later */
	struct ina_agent_routes routes;
};

/*
 * Asks inad, if there is one, for memory and routes once the ranks have agreed.
 * Without the mutex. The caller owns the descriptors in @offer.
 */
void ina_agent_ask(struct ina_engine *engine, struct ina_agent_offer *offer);

/* Applies @routes to the started flow. With the mutex. */
void ina_agent_take_routes(struct ina_engine *engine,
			   const struct ina_agent_routes *routes);

/* Sends inad the flow's statistics. With the mutex, or after the thread has ended. */
void ina_agent_send_info(struct ina_engine *engine);

/* Handles one message from inad, or the loss of the connection. With the mutex. */
void ina_agent_serve(struct ina_engine *engine);

/* Reconnects to inad if that is due. With the mutex. */
void ina_agent_retry(struct ina_engine *engine);

/*
 * Tells inad of a flow that has opened without it, and awaits no answer. Without
 * the mutex.
 */
void ina_agent_tell_idle(struct ina_engine *engine);

#endif /* INA_LIB_TRANSPORT_UDP_AGENT_H */
