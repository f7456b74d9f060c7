/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Receiving in the caller's thread while it waits. All with the engine's mutex. */
#ifndef INA_LIB_TRANSPORT_UDP_WAIT_H
#define INA_LIB_TRANSPORT_UDP_WAIT_H

#include "engine.h"

/*
 * Receives and sends in the caller's thread until a result is ready, or the
 * engine's thread has to take over. Returns 0 or -EINTR.
 */
int ina_engine_work_until_result(struct ina_engine *engine);

/*
 * Does the work that needs no waiting. True if a result is ready or the flow has
 * ended.
 */
bool ina_engine_poll(struct ina_engine *engine);

#endif /* INA_LIB_TRANSPORT_UDP_WAIT_H */
