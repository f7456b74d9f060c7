/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * An owner for ranks that share a host. They combine each message in shared
 * memory, and their leader passes it through a flow that has one rank for each
 * host.
 *
 * roster.h says who shares a host, and state.h how the memory is laid out.
 * setup.c passes the memory around, and shm.c is the owner's interface. steps.c
 * moves a message along, and combine.c and floats.c do its arithmetic. wake.c,
 * watch.c and fault.c handle sleeping, dead ranks and failures.
 *
 * Processes synchronise by atomics and futexes alone. Within a process, one
 * mutex serialises the recording of a failure.
 *
 * May use: lib/math, lib/transport.
 */
#ifndef INA_LIB_TRANSPORT_SHM_SHM_H
#define INA_LIB_TRANSPORT_SHM_SHM_H

#include "setup.h"

/**
 * ina_shm_start() - finish the setup, once the leader has its flow
 * @shm: after ina_shm_attach()
 * @err: the leader's error from opening the flow, which all local ranks then get
 * @flow: the leader's flow, else NULL; in a job of one host, any rank may pass one to
 *	be kept open and idle. It is taken over unless this fails
 * @error: the reason for @err, and gets that for a failure
 *
 * Context: Sleeps until the leader has called it.
 * Return: 0 or a negative errno.
 */
int ina_shm_start(struct ina_shm *shm, int err, struct ina_owner *flow,
		  char error[INA_ERROR_BYTES]);

/**
 * ina_shm_owner() - get the interface of a started transport
 * @shm: after ina_shm_start()
 *
 * Return: the owner, whose close() frees @shm.
 */
struct ina_owner *ina_shm_owner(struct ina_shm *shm);

/**
 * ina_shm_grace_ms() - how much longer the flow waits than a host's ranks do
 * @timeout_ms: the ranks' time-out
 *
 * The ranks of a host must time out first, since only they can tell which is
 * late.
 *
 * Return: milliseconds to add; 0 for a time-out so long that the sum could
 * overflow.
 */
static inline u32 ina_shm_grace_ms(u32 timeout_ms)
{
	return timeout_ms > 1000000000 ? 0 : ina_min(timeout_ms / 4, 1000);
}

#endif /* INA_LIB_TRANSPORT_SHM_SHM_H */
