/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Sleeping and waking. A rank sleeps on a futex with no time limit, because a
 * signal handler ends a timed sleep even under SA_RESTART. To keep its
 * deadlines it arms a timer, on which its watcher thread wakes it. An idle job
 * thus has no timer.
 */
#ifndef INA_LIB_TRANSPORT_SHM_WAKE_H
#define INA_LIB_TRANSPORT_SHM_WAKE_H

#include "state.h"

void ina_shm_wake(struct ina_shm *shm, u32 local);
void ina_shm_wake_all(struct ina_shm *shm);
/*
 * Sleeps until this rank's counter differs from @wakeups, or the timer fires.
 * Returns 0 or -EINTR.
 */
int ina_shm_sleep(struct ina_shm *shm, u32 wakeups);
/* Wakes this rank's watcher thread after @ns, which is below a second. */
void ina_shm_set_timer(struct ina_shm *shm, long ns);

#endif /* INA_LIB_TRANSPORT_SHM_WAKE_H */
