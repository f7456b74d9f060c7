/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Failures. A host has one: the first that any of its ranks records. The flow
 * knows only hosts, so the leader relays a local failure to the others, and
 * translates the flow's own faults from hosts to the job's ranks.
 *
 * Any thread may call these. Those that fail the job return the negative errno
 * of the failure that holds, which may be an earlier one.
 */
#ifndef INA_LIB_TRANSPORT_SHM_FAULT_H
#define INA_LIB_TRANSPORT_SHM_FAULT_H

#include "state.h"

/* The host's failure and its errno; NULL and 0 if there is none. */
const struct ina_shm_failure *ina_shm_get_failure(const struct ina_shm *shm);
int ina_shm_errno(const struct ina_shm *shm);

int ina_shm_fail(struct ina_shm *shm, const struct ina_fault *fault);
/* Fails the job with a fault that names the local rank @local. */
int ina_shm_fail_by(struct ina_shm *shm, u32 local, u32 cause, u32 value);
/* The leader could not open the flow, or the flow has failed. */
int ina_shm_fail_to_open(struct ina_shm *shm, int err, const char *text);
int ina_shm_fail_as_flow(struct ina_shm *shm, int err);

/* On the leader: relays the host's failure to the flow, or records the flow's. */
void ina_shm_sync_failure(struct ina_shm *shm);
/* The same, and advances the heartbeat if the leader is waiting for the flow. */
void ina_shm_check_flow(struct ina_shm *shm);
/* From any rank: makes the leader run ina_shm_check_flow(). */
void ina_shm_notify_leader(struct ina_shm *shm);

/* Replaces a set of hosts by their leaders, or with @all by all their ranks. */
void ina_shm_hosts_to_ranks(const struct ina_shm *shm, struct ina_ranks *hosts,
			    bool all);

#endif /* INA_LIB_TRANSPORT_SHM_FAULT_H */
