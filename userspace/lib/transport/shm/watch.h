/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Each rank's watcher thread. It serves the timer of a rank that sleeps, and
 * notices the death of a local rank when the Unix connection to it closes.
 */
#ifndef INA_LIB_TRANSPORT_SHM_WATCH_H
#define INA_LIB_TRANSPORT_SHM_WATCH_H

#include "state.h"

int ina_shm_watch(struct ina_shm *shm, char error[INA_ERROR_BYTES]);
/* Joins the thread. May be repeated. */
void ina_shm_unwatch(struct ina_shm *shm);

#endif /* INA_LIB_TRANSPORT_SHM_WATCH_H */
