/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Float sums and means in shared memory. */
#ifndef INA_LIB_TRANSPORT_SHM_FLOATS_H
#define INA_LIB_TRANSPORT_SHM_FLOATS_H

#include "state.h"

/* Sums slice number @slice of @slices of the message, over all local rings. */
void ina_shm_sum_slice(struct ina_shm *shm, const struct ina_message *message,
		       u32 slice, u32 slices);
/* The operation that the flow applies to the hosts' sums. */
u8 ina_shm_flow_op(const struct ina_shm *shm,
		   const struct ina_message *message);
/* Where hosts differ in size, rescales the flow's sum at @words to the job's mean. */
void ina_shm_finish_mean(const struct ina_shm *shm,
			 const struct ina_message *message, void *words);

#endif /* INA_LIB_TRANSPORT_SHM_FLOATS_H */
