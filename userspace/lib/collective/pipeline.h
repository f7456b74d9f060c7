/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Collectives as a stream of messages through a flow's ring. Each message in
 * flight has a span of the ring to itself, and its result is taken out when the
 * span is needed again, or when there is nothing else to do.
 *
 * A collective posts all its messages before the next posts any, so their order
 * is the same on every rank, however far the ranks are apart in time.
 */
#ifndef INA_LIB_PIPELINE_H
#define INA_LIB_PIPELINE_H

#include "call.h"
#include "lib/transport/owner.h"
#include "predict.h"

#define INA_PIPELINE_RING_BYTES (4 << 20)
#define INA_SPANS 8
#define INA_SPAN_BYTES (INA_PIPELINE_RING_BYTES / INA_SPANS)
#define INA_BATCH_CHUNKS 4
/* With the narrowest words, and each part reaching into two more blocks. */
#define INA_BATCH_BLOCKS                                                    \
	(INA_BATCH_CHUNKS * INA_SPAN_BYTES / sizeof(s16) / INA_BLOCK_VALUES + \
	 2 * INA_RANKS_MAX)

/* What a collective needs to know of its flow. */
struct ina_channel {
	struct ina_owner *owner; /* NULL in a job of one rank */
	const struct ina_vector_ops *vector;
	u32 rank;
	u32 size;
	u32 payload_bytes;
};

struct ina_pipeline;

/* One message: the values @first to @first + @count of each part of a tensor. */
struct ina_piece {
	struct ina_call *call;
	const struct ina_phase *phase;
	size_t first;
	size_t count;
};

/* A kind of message in a collective. */
struct ina_phase {
	/* Writes this rank's contribution, and returns its shape. */
	struct ina_message (*put)(struct ina_pipeline *p,
				  const struct ina_piece *piece, void *span);
	void (*take)(struct ina_pipeline *p, const struct ina_piece *piece,
		     const void *span);
};

/* A message of 16-bit words, reduced by max. */
struct ina_exponents {
	s16 has_specials[INA_BATCH_CHUNKS];
	s16 of_block[INA_BATCH_BLOCKS];
};

/* Begins as zeros, with @channel and @ended set. For one thread at a time. */
struct ina_pipeline {
	struct ina_channel channel;
	/* Tells that the oldest call has its result, and is forgotten here. */
	void (*ended)(void *context);
	void *context;

	size_t posted, retired; /* in messages */
	struct ina_piece in_flight[INA_SPANS];
	struct ina_exponents exponents[2];
	struct ina_predictions predictions;
};

/*
 * Posts all messages of @call, for which it may have to wait. Any error of this
 * and of ina_pipeline_retire() is the owner's, and the pipeline's end.
 */
int ina_pipeline_add(struct ina_pipeline *p, struct ina_call *call);
/* Waits for the oldest message, and takes its result. */
int ina_pipeline_retire(struct ina_pipeline *p);

/* For the collectives themselves. */

/* Posts up to @most values from @first. */
int ina_post(struct ina_pipeline *p, struct ina_call *call,
	     const struct ina_phase *phase, size_t first, size_t most);
/* How many parts a message of @call has: one for each rank, or one in all. */
u32 ina_parts(const struct ina_pipeline *p, const struct ina_call *call);
/* How far apart the parts of a message lie, if each has @bytes. */
size_t ina_part_stride(const struct ina_pipeline *p,
		       const struct ina_call *call, size_t bytes);
/* The shape of a message that goes where @call's values go. */
struct ina_message ina_shape(const struct ina_pipeline *p,
			     const struct ina_call *call, enum ina_word_op op,
			     size_t width, size_t stride);

int ina_post_move(struct ina_pipeline *p, struct ina_call *call);
int ina_post_reduction(struct ina_pipeline *p, struct ina_call *call);

#endif /* INA_LIB_PIPELINE_H */
