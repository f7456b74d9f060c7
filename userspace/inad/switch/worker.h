/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * One of the switch's worker threads. Each has a socket, slots and memory of its
 * own, and owns the blocks whose token and reducer add up to its number. The
 * kernel steers a batch by its first datagram, so a worker mostly gets its own.
 *
 * Locking: @lock covers all but @in, which is the thread's. The main thread
 * takes it to change a job, and another worker to hand over datagrams that a
 * batch has brought to the wrong one. Nobody holds two at once.
 */
#ifndef INAD_WORKER_H
#define INAD_WORKER_H

#include <pthread.h>

#include <core/worker.h>
#include <util/batch.h>

#include "pool.h"
#include "results.h"

struct worker_job {
	u64 token; /* first: it is the tree's key */
	struct ina_served_job served;
	struct ina_layout *layouts; /* what served.planned points to */
	struct result_ring *ring; /* NULL until it has had a result */
	struct worker_hop {
		struct ina_addr from, to;
	} hop[INA_RANKS_MAX];
};

struct worker {
	pthread_mutex_t lock;
	struct ina_switch core;
	void *jobs; /* a tree */
	struct worker_job *last_job;
	const struct ina_batch *batch; /* of the datagram in hand */
	struct pool pool;
	struct results results;
	struct ina_outbox out;

	struct worker *all;
	u32 number, count; /* of this one among @all */
	struct ina_inbox in;
	struct buffer *buffer[INA_INBOX_BATCHES]; /* those of @in */
};

/* @worker is zeros but for @all, @number and @count. Exits without memory. */
void worker_init(struct worker *worker, int fd, struct ina_tenants *tenants);
/* Waits for datagrams, and serves them. */
void worker_turn(struct worker *worker);

/* These need the lock. */
struct worker_job *worker_find(struct worker *worker, u64 token);
/* Frees @job, and the slots that it holds. */
void worker_drop(struct worker *worker, struct worker_job *job);

#endif /* INAD_WORKER_H */
