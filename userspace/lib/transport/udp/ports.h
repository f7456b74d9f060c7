/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* ICMP errors that show a rank's port closed. All with the engine's mutex. */
#ifndef INA_LIB_TRANSPORT_UDP_PORTS_H
#define INA_LIB_TRANSPORT_UDP_PORTS_H

#include "engine.h"

/* Reads the socket's ICMP errors, and records the ranks whose port is closed. */
void ina_engine_take_icmp(struct ina_engine *engine);

/*
 * Turns ICMP errors @on or off, and adds to @closed the ranks recorded since the
 * last call.
 */
void ina_engine_watch_ports(struct ina_engine *engine, bool on,
			    struct ina_ranks *closed);

#endif /* INA_LIB_TRANSPORT_UDP_PORTS_H */
