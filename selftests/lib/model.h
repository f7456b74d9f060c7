/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A job of threads, whose owner combines their words and counts its work. */
#ifndef INA_SELFTESTS_MODEL_H
#define INA_SELFTESTS_MODEL_H

#include <lib/collective/pipeline.h>
#include <pthread.h>

#include "ranks.h"

#define MODEL_RANKS 3
#define MODEL_CALLS 4

struct model_rank {
	struct ina_owner owner;
	struct ina_message queue[INA_MESSAGES_MAX];
	struct ina_buffers buffers[INA_MESSAGES_MAX]; /* zeros: in the ring */
	size_t posted, done;
	size_t promised; /* the last direct message's following */
	struct ina_pipeline pipeline;
	pthread_t thread;

	/* For the next model_run(); a count of 0 ends them. */
	struct ina_collective args[MODEL_CALLS];

	/* Of the last model_run(). */
	size_t ended, messages, direct_messages, part_fragments;
	size_t rounds; /* times that it posted with nothing in flight */
	size_t wire_bytes[INA_KIND_REDUCE_SCATTER + 1];
};

extern struct model_rank model[MODEL_RANKS];

/*
 * Begins a job anew. Rank 0 codes fixed point without the vector unit, and rank
 * 2's owner is not direct.
 */
void model_open(u32 payload_bytes, bool fixed);
/* Begins each rank's collectives at once, and waits for all. */
void model_run(void);

#endif /* INA_SELFTESTS_MODEL_H */
