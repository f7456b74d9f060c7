/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A worker's results. Each is written once, in a ring, and a run of them is spliced
 * to all ranks from the same pages. A rank sends a window beyond a result only after
 * receiving it, so a ring larger than a window is not overwritten in flight. If it
 * ever is, the checksum fails and the rank asks for the result again.
 *
 * A page in flight must never come to hold another job's data. So only a job with a
 * ring of its own has its pages spliced. The others share one ring, and get copies.
 */
#ifndef INA_INAD_SWITCH_WORKER_RESULTS_H
#define INA_INAD_SWITCH_WORKER_RESULTS_H

#include <util/net/batch.h>

#define RESULT_RING_BYTES (2 << 20)

struct worker_job;

struct result_ring {
	u8 *data; /* stays mapped, since the core remembers where results lay */
	u32 head;
	int file; /* -1 unless it is a job's own */
};

struct results {
	struct ina_outbox *out;
	struct result_ring *ring; /* the first is the shared one */
	u32 rings;
	bool splices;
	/* Results that lie in a row and have yet to be sent. */
	struct {
		struct worker_job *job;
		struct ina_ranks neighbours;
		const u8 *data;
		u32 bytes, segment;
	} run;
};

/* @bytes is at least RESULT_RING_BYTES. Exits without memory. */
void results_init(struct results *results, struct ina_outbox *out,
		  size_t bytes);
struct ina_packet *results_new(struct results *results, struct worker_job *job,
			       u32 size);
void results_add(struct results *results, struct worker_job *job,
		 const struct ina_ranks *neighbours,
		 const struct ina_packet *packet, u32 size);
/* Sends what has been added, or leaves it in the outbox. */
void results_flush(struct results *results);
/* Takes back the ring of a job that ends; NULL is allowed. */
void results_put_ring(struct result_ring *ring);

#endif /* INA_INAD_SWITCH_WORKER_RESULTS_H */
