/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The owner's post(), wait() and poll(), which take a message through the steps
 * that state.h lists.
 */
#ifndef INA_LIB_TRANSPORT_SHM_STEPS_H
#define INA_LIB_TRANSPORT_SHM_STEPS_H

#include "state.h"

int ina_shm_post(struct ina_owner *owner, const struct ina_message *message);
int ina_shm_wait(struct ina_owner *owner);
bool ina_shm_poll(struct ina_owner *owner);
/* On the leader: copies the flow's counters to the shared header. */
void ina_shm_publish_info(struct ina_shm *shm);

#endif /* INA_LIB_TRANSPORT_SHM_STEPS_H */
