/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The engine's thread, which receives and runs the timers while no caller does. */
#ifndef INA_LIB_TRANSPORT_UDP_THREAD_H
#define INA_LIB_TRANSPORT_UDP_THREAD_H

#include "engine.h"

/* Runs until engine->stop is set. @arg is the engine, whose mutex it takes itself. */
void *ina_engine_thread(void *arg);

#endif /* INA_LIB_TRANSPORT_UDP_THREAD_H */
