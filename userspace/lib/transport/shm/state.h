/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A host's ranks are numbered in the roster's order (their local rank), and the
 * last is the leader. They map one memory: a struct ina_shm_header, then rings
 * of one size. A message has the same offset in each ring.
 *
 *	ring of local rank 0 --+
 *	ring of local rank 1 --+-> sums -> the flow's ring -> results -> each ring
 *	ring of the leader   --+
 *
 * With n ranks a message goes through these steps, and whoever does the work of
 * one moves it to the next:
 *
 *	0 to n - 1	so many ranks have posted it
 *	n		all have; the last compares their messages
 *	n + 1 + s	integers: local rank s adds its words to the sums;
 *			floats: s ranks have summed their slice of all rings
 *	2n + 1		the leader sends the sums, and awaits the results
 *	2n + 2		done: step 0 of the next message that uses this counter
 *
 * A rank posts only to a span whose last result it has taken. So from step n on
 * nobody needs what the span held in the sums or the results, and there are no
 * locks. Ranks of one host are one user's, and trust each other's memory.
 */
#ifndef INA_LIB_TRANSPORT_SHM_STATE_H
#define INA_LIB_TRANSPORT_SHM_STATE_H

#include <core/members/liveness.h>
#include <pthread.h>
#include <stdatomic.h>

#include "roster.h"
#include "lib/transport/owner.h"

enum ina_presence {
	INA_PRESENT,
	INA_LEFT,
	INA_DIED,
};

struct ina_shm_failure {
	int err;
	struct ina_fault fault; /* in the job's ranks */
	char text[INA_ERROR_BYTES];
};

struct ina_shm_rank {
	_Alignas(64) _Atomic u32 wakeups; /* a futex; counts up at every change */
	_Atomic u32 asleep;
	_Atomic u32 presence;
	_Atomic u64 posted, added, taken; /* messages */
	struct ina_message message[INA_MESSAGES_MAX];
	struct ina_shm_failure failure;
};

struct ina_shm_header {
	_Atomic u32 started, closed; /* by the leader */
	_Atomic u32 failed; /* 1 + the local rank whose failure holds */
	_Atomic u32 heartbeat; /* advances while the leader waits for the flow */
	struct ina_info info; /* the flow's, when it last became idle */
	char no_fast_path[INA_REASON_BYTES], no_switch[INA_REASON_BYTES];
	u32 lanes; /* of the flow */
	_Atomic u64 step[INA_MESSAGES_MAX];
	struct ina_shm_rank rank[]; /* by local rank */
};

struct ina_shm {
	struct ina_owner owner;
	struct ina_owner_ops ops;
	struct ina_roster roster;
	struct ina_owner_config config;
	_Atomic u32 timeout_ms;
	u32 host, local_size, local_rank;
	const u8 *rank_at; /* by local rank */
	u8 by_rank[INA_RANKS_MAX]; /* local ranks, sorted by their rank in the job */
	bool even; /* all hosts have the same number of ranks */

	struct ina_shm_header *header;
	size_t header_bytes, memory_bytes;
	u8 *sums, *results;

	u64 sent; /* messages that the leader has given to the flow */
	_Atomic u64 bytes; /* of the messages taken */
	struct ina_owner *_Atomic flow; /* the leader's */
	struct ina_owner *idle_flow;
	_Atomic bool in_flow; /* the leader waits for the flow */

	pthread_mutex_t failure_lock;
	pthread_t watcher;
	bool watching;
	_Atomic bool ticking, stop;
	int timer;
	int link[INA_RANKS_MAX]; /* by local rank: Unix connections with the leader */
};

static inline bool ina_shm_leads(const struct ina_shm *shm)
{
	return shm->local_rank == shm->local_size - 1;
}

static inline u8 *ina_shm_ring(const struct ina_shm *shm, u32 local)
{
	return (u8 *)shm->header + shm->header_bytes +
	       local * (size_t)shm->config.ring_bytes;
}

static inline struct ina_shm *ina_shm_of(struct ina_owner *owner)
{
	return (struct ina_shm *)owner;
}

static inline struct ina_shm_rank *ina_shm_self(const struct ina_shm *shm)
{
	return &shm->header->rank[shm->local_rank];
}

#endif /* INA_LIB_TRANSPORT_SHM_STATE_H */
