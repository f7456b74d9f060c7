/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The state of monitors and memberships, the lock that guards it, and a
 * monitor's timer and socket as all files here use them.
 */
#ifndef INA_LIB_MEMBERS_STATE_H
#define INA_LIB_MEMBERS_STATE_H

#include <core/members/liveness.h>
#include <stdatomic.h>
#include <sys/queue.h>

#include "responder.h"
#include "lib/bootstrap/exchange.h"
#include "lib/transport/openings.h"

/* The most that one rank contributes to a step of an exchange. */
#define INA_STEP_DATA_BYTES (INA_EXCHANGE_BYTES + sizeof(u64))

/* What a rank tells the others, for them to probe it. */
struct ina_contact {
	u64 id;
	struct ina_addr addr;
	u16 responder_port; /* in network order; 0: none */
	u16 reserved;
};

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
	u8 data[INA_STEP_DATA_BYTES];
};

struct ina_step_data {
	u16 step, bytes;
	u8 body[INA_STEP_DATA_BYTES];
};

struct ina_membership {
	LIST_ENTRY(ina_membership) link;
	struct ina_monitor *monitor;
	struct ina_members members;
	struct ina_liveness liveness;
	u64 id;
	u8 key[INA_KEY_BYTES];
	bool started; /* @contact is filled in */
	bool retired; /* it only answers, and belongs to the monitor */
	struct ina_contact contact[INA_RANKS_MAX];

	struct ina_owner *owner; /* NULL once that is closing */
	atomic_bool busy; /* a collective is in flight */
	atomic_ullong progress;
	u64 progress_seen;

	pthread_cond_t changed;
	struct ina_step_data data, previous_data;
	u8 *gathered; /* the exchange's result, while this rank waits for it */
	struct ina_ranks building; /* the view whose job is being built */
	struct ina_openings *openings; /* that job's flows */
};

extern pthread_mutex_t ina_monitor_lock;

/* Wakes the monitor's thread after @ns, which is below a second. */
void ina_monitor_set_timer(struct ina_monitor *monitor, long ns);
/* Asks for a tick within INA_PROBE_TICK_MS. Needs no lock. */
void ina_monitor_wake(struct ina_monitor *monitor);
/* Sends a datagram without blocking. With the lock held. */
void ina_monitor_send(struct ina_monitor *monitor, const void *data,
		      size_t size, const struct ina_addr *to);

#endif /* INA_LIB_MEMBERS_STATE_H */
