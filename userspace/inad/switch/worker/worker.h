/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * One of the switch's worker threads. Each has a socket, slots and memory of its
 * own, and owns the blocks whose token and reducer add up to its number. The
 * kernel steers a batch by its first datagram, so a worker mostly gets its own.
 *
 * Workers share no lock and no memory that is written. Each has its own copy of
 * a job, and its own part of the job's quota and of the switch's rate.
 *
 * Locking: @lock covers all from @core to @out. The main thread takes it to change
 * a job or to read counters, and holds one at a time. No other worker takes it.
 */
#ifndef INA_INAD_SWITCH_WORKER_WORKER_H
#define INA_INAD_SWITCH_WORKER_WORKER_H

#include <poll.h>
#include <pthread.h>

#include <core/switch/worker.h>
#include <util/net/batch.h>

#include "handover.h"
#include "pool.h"
#include "results.h"
#include "worker_job.h"

/* Processors fetch cache lines in pairs. */
#define UNSHARED __attribute__((__aligned__(128)))

struct worker {
	pthread_mutex_t lock;
	struct ina_switch core;
	struct ina_tenants tenants;
	void *jobs; /* a tree */
	struct worker_job *last_job;
	const struct ina_batch *batch; /* of the datagram being served */
	struct pool pool;
	struct results results;
	struct ina_outbox out;

	u32 number, count; /* this worker's index, and the number of workers */
	struct pollfd socket[2]; /* the switch port's, and that of hand-overs */
	struct ina_inbox in;
	struct buffer *buffer[INA_INBOX_BATCHES]; /* those of @in */
	struct handover handover;
	u8 spare[INA_BATCH_BUFFER] UNSHARED; /* for when the pool has no buffer */
};

/*
 * @worker is zeros but for @number, @count and the sockets in @handover. It gets
 * other workers' datagrams from @handed_fd. Exits without memory.
 */
void worker_init(struct worker *worker, int fd, int handed_fd);
/* Waits for datagrams. A sole worker returns at once, and blocks in worker_turn(). */
void worker_wait(struct worker *worker);
/* Receives and serves what is waiting. Takes the lock. */
void worker_turn(struct worker *worker);

/* These need the lock. */
struct worker_job *worker_find(struct worker *worker, u64 token);
/* Frees @job, and the slots that it holds. */
void worker_drop(struct worker *worker, struct worker_job *job);

#endif /* INA_INAD_SWITCH_WORKER_WORKER_H */
