/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A host's ranks have seats, in the roster's order, and map one memory: a
 * struct ina_board, then rings of one size. A message has the same offset in
 * each of them.
 *
 *	ring of seat 0 --+
 *	ring of seat 1 --+-> sums -> the flow's ring -> results -> each ring
 *	the leader's   --+
 *
 * With n seats a message goes through these steps, and whoever does the work of
 * one moves it to the next:
 *
 *	0 to n - 1	so many ranks have posted it
 *	n		all have; the last compares their messages
 *	n + 1 + s	integers: seat s adds its words to the sums;
 *			floats: s seats have summed their slice of all rings
 *	2n + 1		the leader sends the sums, and awaits the results
 *	2n + 2		done: step 0 of the message that has its slot next
 *
 * A rank posts only to a span whose last result it has taken. So from step n on
 * nobody needs what the span held in the sums or the results, and there are no
 * locks. Ranks of one host are one user's, and trust each other's memory.
 */
#ifndef INA_LIB_SHM_INTERNAL_H
#define INA_LIB_SHM_INTERNAL_H

#include <core/members/liveness.h>
#include <pthread.h>
#include <stdatomic.h>

#include "shm.h"

enum ina_presence {
	INA_PRESENT,
	INA_LEFT,
	INA_DIED,
};

struct ina_local_verdict {
	int err;
	struct ina_fault fault; /* in the job's ranks */
	char text[INA_ERROR_BYTES];
};

struct ina_seat {
	_Alignas(64) _Atomic u32 bell; /* a futex, rung after every change */
	_Atomic u32 asleep;
	_Atomic u32 presence;
	_Atomic u64 posted, added, taken; /* messages */
	struct ina_message message[INA_MESSAGES_MAX];
	struct ina_local_verdict verdict;
};

struct ina_board {
	_Atomic u32 started, closed; /* by the leader */
	_Atomic u32 failed; /* 1 + the seat whose verdict holds */
	_Atomic u32 pulse; /* goes on while the leader waits for the flow */
	struct ina_info info; /* the flow's, when the leader last ran dry */
	char no_fast_path[INA_REASON_BYTES], no_switch[INA_REASON_BYTES];
	u32 lanes; /* of the flow */
	_Atomic u64 step[INA_MESSAGES_MAX];
	struct ina_seat seat[];
};

struct ina_local {
	struct ina_owner owner;
	struct ina_owner_ops ops;
	struct ina_roster roster;
	struct ina_owner_config config;
	_Atomic u32 timeout_ms;
	u32 host, seats, seat;
	const u8 *rank_at; /* by seat */
	u8 by_rank[INA_RANKS_MAX]; /* the seats, in the order of their ranks */
	bool even; /* all hosts have as many ranks */

	struct ina_board *board;
	size_t board_bytes, memory_bytes;
	u8 *sums, *results;

	u64 sent; /* messages that the leader has given to the flow */
	_Atomic u64 bytes; /* of the messages taken */
	struct ina_owner *_Atomic flow; /* the leader's */
	struct ina_owner *idle_flow;
	_Atomic bool in_flow; /* the leader waits for the flow */

	pthread_mutex_t verdict_lock;
	pthread_t watcher;
	bool watching;
	_Atomic bool ticking, stop;
	int timer;
	int link[INA_RANKS_MAX]; /* by seat: between the leader and each other */
};

static inline bool ina_local_leads(const struct ina_local *local)
{
	return local->seat == local->seats - 1;
}

static inline u8 *ina_local_ring(const struct ina_local *local, u32 seat)
{
	return (u8 *)local->board + local->board_bytes +
	       seat * (size_t)local->config.ring_bytes;
}

static inline struct ina_local *ina_local_of(struct ina_owner *owner)
{
	return (struct ina_local *)owner;
}

static inline struct ina_seat *ina_local_seat(const struct ina_local *local)
{
	return &local->board->seat[local->seat];
}

/* steps.c */
int ina_local_post(struct ina_owner *owner, const struct ina_message *message);
int ina_local_wait(struct ina_owner *owner);
bool ina_local_poll(struct ina_owner *owner);
void ina_local_publish_info(struct ina_local *local);

/* floats.c */
/* Sums the @slice-th of @slices parts of the message, from all seats' rings. */
void ina_local_sum_slice(struct ina_local *local,
			 const struct ina_message *message, u32 slice,
			 u32 slices);
/* The operation that the flow applies to the hosts' sums. */
u8 ina_local_flow_op(const struct ina_local *local,
		     const struct ina_message *message);
/* Makes the job's result of the flow's, which is at @words. */
void ina_local_finish_mean(const struct ina_local *local,
			   const struct ina_message *message, void *words);

/* combine.c */
void ina_local_add(struct ina_local *local, u32 seat,
		   const struct ina_message *message);
/* Fills the flow's ring, and returns the message that the flow is to carry. */
struct ina_message ina_local_pack(struct ina_local *local,
				  const struct ina_message *message);
void ina_local_unpack(struct ina_local *local,
		      const struct ina_message *message);
void ina_local_deliver(struct ina_local *local,
		       const struct ina_message *message);

/* watch.c */
void ina_local_wake(struct ina_local *local, u32 seat);
void ina_local_wake_all(struct ina_local *local);
/* Until the bell is no longer @bell, or a tick has passed. 0 or -EINTR. */
int ina_local_sleep(struct ina_local *local, u32 bell);
/* Has the leader look after the flow, whatever else it is doing. */
void ina_local_nudge(struct ina_local *local);
int ina_local_watch(struct ina_local *local, char error[INA_ERROR_BYTES]);
void ina_local_unwatch(struct ina_local *local);

/* fault.c. Those that return an int give the verdict's error. */
const struct ina_local_verdict *
ina_local_verdict(const struct ina_local *local);
int ina_local_failure(const struct ina_local *local); /* 0 if none */
int ina_local_fail(struct ina_local *local, const struct ina_fault *fault);
int ina_local_blame(struct ina_local *local, u32 seat, u32 cause, u32 value);
int ina_local_fail_to_open(struct ina_local *local, int err, const char *text);
int ina_local_fail_as_flow(struct ina_local *local, int err);
/* The leader tells the other hosts of a verdict, or this one of the flow's. */
void ina_local_pass_fault(struct ina_local *local);
void ina_local_name_ranks(const struct ina_local *local,
			  struct ina_ranks *hosts, bool all);

#endif /* INA_LIB_SHM_INTERNAL_H */
