/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Moving a message's data between the rings, in the order of these functions. */
#ifndef INA_LIB_TRANSPORT_SHM_COMBINE_H
#define INA_LIB_TRANSPORT_SHM_COMBINE_H

#include "state.h"

/* Adds or copies the contribution of local rank @local to the sums. */
void ina_shm_add(struct ina_shm *shm, u32 local,
		 const struct ina_message *message);
/* Copies the sums to the flow's ring. Returns the message to post on the flow. */
struct ina_message ina_shm_pack(struct ina_shm *shm,
				const struct ina_message *message);
/* Copies the flow's result to the shared results. */
void ina_shm_unpack(struct ina_shm *shm, const struct ina_message *message);
/* Copies this rank's result to its own ring. */
void ina_shm_deliver(struct ina_shm *shm, const struct ina_message *message);

#endif /* INA_LIB_TRANSPORT_SHM_COMBINE_H */
