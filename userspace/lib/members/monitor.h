/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The monitor: a UDP socket and a thread by which a process's ranks probe the
 * others and answer them. It is apart from the flows, since a rank behind a leader
 * has none, and since the survivors need it after theirs have failed. All jobs
 * that use one network share a monitor, so a process takes one port for them.
 *
 * Locking: one mutex covers all monitors and memberships. It may be taken under
 * the communicators' lock, and owners are called under it.
 */
#ifndef INA_LIB_MONITOR_H
#define INA_LIB_MONITOR_H

#include <core/members/liveness.h>
#include <stdatomic.h>
#include <sys/queue.h>

#include "lib/bootstrap/exchange.h"
#include "membership.h"
#include "responder.h"

LIST_HEAD(ina_memberships, ina_membership);

struct ina_monitor {
	LIST_ENTRY(ina_monitor) link;
	pid_t pid;
	struct ina_monitor_network network;
	u32 users;
	struct ina_memberships memberships; /* newest first */
	int udp, timer;
	u16 port;
	struct ina_responder responder;
	pthread_t thread;
	atomic_bool ticking;
	bool stop;
};

struct ina_members_packet {
	struct ina_members_msg msg;
	u8 piece[INA_PIECE_BYTES];
};

struct ina_step_piece {
	u16 step, bytes;
	u8 data[INA_PIECE_BYTES];
};

struct ina_membership {
	LIST_ENTRY(ina_membership) link;
	struct ina_monitor *monitor;
	struct ina_members members;
	struct ina_liveness liveness;
	u64 id;
	u8 key[INA_KEY_BYTES];
	bool started; /* it has the contacts */
	bool retired; /* it only answers, and belongs to the monitor */
	struct ina_contact contact[INA_RANKS_MAX];

	struct ina_owner *owner; /* NULL once that is closing */
	atomic_bool busy; /* a collective is in flight */
	atomic_ullong progress;
	u64 progress_seen;

	pthread_cond_t changed;
	struct ina_step_piece piece, previous_piece;
	u8 *gathered; /* the members' pieces, while this rank waits for them */
	struct ina_ranks building; /* the view whose job is being built */
	struct ina_openings *openings; /* that job's flows */
};

extern pthread_mutex_t ina_monitor_lock;

/* monitor.c; without the lock. */

/**
 * ina_monitor_get() - find or start this process's monitor for a network
 * @env: the ports, and the thread's CPUs
 * @network: what it is to reach
 * @monitor: the result, for ina_monitor_put()
 * @error: the reason of a failure
 *
 * Return: 0 or a negative errno.
 */
int ina_monitor_get(const struct ina_env *env,
		    const struct ina_monitor_network *network,
		    struct ina_monitor **monitor, char error[INA_ERROR_BYTES]);
/* Asks for a tick within INA_PROBE_TICK_MS. Also with the lock. */
void ina_monitor_wake(struct ina_monitor *monitor);

/* The rest is called with the lock held. */

void ina_monitor_send(struct ina_monitor *monitor, const void *data,
		      size_t size, const struct ina_addr *to);

/* messages.c */
void ina_membership_take(struct ina_membership *ms,
			 struct ina_members_packet *packet, size_t size);
void ina_membership_take_bounce(struct ina_membership *ms,
				struct ina_members_packet *packet, size_t size,
				enum ina_bounce bounce);
/* Sends what is owed, and wakes or cancels a shrink that this concerns. */
void ina_membership_flush(struct ina_membership *ms);

/* membership.c. False if it needs no further tick. */
bool ina_membership_tick(struct ina_membership *ms);

#endif /* INA_LIB_MONITOR_H */
