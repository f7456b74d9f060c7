// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Learning from ICMP that a rank's port has closed. Linux sends a host about one
 * such error a second, and a stalled flow's own packets use those up before a
 * liveness probe gets one. Errors disturb sending, so they are on only in a stall.
 */
#include "ports.h"
#include "util/net/icmp.h"

void ina_engine_take_icmp(struct ina_engine *engine)
{
	const struct ina_handshake *hs = &engine->host.hs;
	struct ina_hdr quoted;
	struct ina_addr to;
	ssize_t size;

	while (engine->watches_ports &&
	       (size = ina_icmp_take(engine->udp, &quoted, sizeof(quoted),
				     &to)) >= 0) {
		if (size != sizeof(quoted) || quoted.token != hs->params.token)
			continue;
		for (u32 rank = 0; rank < hs->job.size - hs->params.dedicated;
		     rank++)
			if (!memcmp(&hs->peer[rank], &to, sizeof(to)))
				ina_ranks_add(&engine->closed, rank);
	}
}

void ina_engine_watch_ports(struct ina_engine *engine, bool on,
			    struct ina_ranks *closed)
{
	ina_engine_take_icmp(engine);
	ina_ranks_join(closed, &engine->closed);
	ina_ranks_clear(&engine->closed);
	if (on != engine->watches_ports)
		ina_icmp_enable(engine->udp, ina_addr_is_v4(&engine->local),
				on);
	engine->watches_ports = on;
}
