/* SPDX-License-Identifier: GPL-2.0 */
/* Sending a flow's packets, and its timer. */
#ifndef INA_KMOD_FLOW_OUTPUT_H
#define INA_KMOD_FLOW_OUTPUT_H

#include "sock.h"

/**
 * ina_owner_run_unlock() - wake waiters, send what is due, set the timer, and
 *     unlock
 * @isk: the AF_INA socket
 *
 * Ends every locked section that changes the flow. Only one CPU at a time sends,
 * or drains, which keeps packets in order; others leave their work to it.
 *
 * Context: after ina_owner_lock(). Drops and retakes the locks while it sends.
 */
void ina_owner_run_unlock(struct ina_sock *isk) __releases(&isk->lock);

/**
 * ina_output_init() - set up a new socket's batches, timer and work
 * @isk: the AF_INA socket
 *
 * Context: in socket().
 */
void ina_output_init(struct ina_sock *isk);

#endif /* INA_KMOD_FLOW_OUTPUT_H */
