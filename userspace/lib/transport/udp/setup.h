/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A flow's socket, payload size and memory. Called without the engine's mutex. */
#ifndef INA_LIB_TRANSPORT_UDP_SETUP_H
#define INA_LIB_TRANSPORT_UDP_SETUP_H

#include "engine.h"

/*
 * Opens the socket and begins the handshake. Returns 0, or a negative errno with
 * words in @error.
 */
int ina_engine_prepare(struct ina_engine *engine,
		       const struct ina_owner_config *config, char *error);

/* Gives the agreed flow its memory and routes. Returns as ina_engine_prepare(). */
int ina_engine_start(struct ina_engine *engine, u32 ring_bytes, char *error);

#endif /* INA_LIB_TRANSPORT_UDP_SETUP_H */
