/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Collectives as a stream of messages through a flow. Each message in flight has
 * a span of the flow's ring to itself, and its result is taken out when the span
 * is needed again, or when there is nothing else to do.
 *
 * A call is direct if its values need no conversion and the owner can work on
 * the caller's buffers; then nothing is copied to the ring or from it. The
 * messages are the same either way, so ranks of both kinds mix in a job.
 *
 * A collective posts all its messages before the next posts any, so their order
 * is the same on every rank, however far the ranks are apart in time.
 */
#ifndef INA_LIB_PIPELINE_H
#define INA_LIB_PIPELINE_H

#include "call.h"
#include "lib/transport/owner.h"
#include "util/capacity.h"

#define INA_PIPELINE_RING_BYTES (4 << 20)
#define INA_SPANS 8
#define INA_SPAN_BYTES (INA_PIPELINE_RING_BYTES / INA_SPANS)
/* A lane's window holds almost three messages, and one more waits for room. */
#define INA_LANE_SPANS 4
#define INA_BATCH_CHUNKS 4
/* With the narrowest words, and each part reaching into two more blocks. */
#define INA_BATCH_BLOCKS                                                    \
	(INA_BATCH_CHUNKS * INA_SPAN_BYTES / sizeof(s16) / INA_BLOCK_VALUES + \
	 2 * INA_RANKS_MAX)

/* How many messages are in flight at most. */
static inline u32 ina_spans(u32 lanes)
{
	return ina_max(lanes * INA_LANE_SPANS, INA_SPANS);
}

/* What a collective needs to know of its flow. */
struct ina_channel {
	struct ina_owner *owner; /* NULL in a job of one rank */
	const struct ina_vector_ops *vector;
	u32 rank;
	u32 size;
	u32 payload_bytes;
	u32 fast_path_bytes; /* a call up to this size goes by the ring, for XDP */
	bool fixed; /* INA_FLOATS=fixed */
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
	struct ina_message (*describe)(const struct ina_pipeline *p,
				       const struct ina_piece *piece);
	/* Writes this rank's contribution to the ring, and reads the result. */
	void (*put)(struct ina_pipeline *p, const struct ina_piece *piece,
		    void *span);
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
	struct ina_piece in_flight[INA_LANES_MAX * INA_LANE_SPANS];
	struct ina_exponents exponents[2];
};

/*
 * Posts all messages of @call, for which it may have to wait. Any error of this
 * and of ina_pipeline_retire() is the owner's, and the pipeline's end. The owner
 * may then still point into the calls' buffers: abort it before they end.
 */
int ina_pipeline_add(struct ina_pipeline *p, struct ina_call *call);
/* Waits for the oldest message, and takes its result. */
int ina_pipeline_retire(struct ina_pipeline *p);

/* For the collectives themselves. */

/* Waits until no call in flight is in the way of @call's use of its buffers. */
int ina_await_buffers(struct ina_pipeline *p, const struct ina_call *call);
/* Posts up to @most values from @first. */
int ina_post(struct ina_pipeline *p, struct ina_call *call,
	     const struct ina_phase *phase, size_t first, size_t most);
/*
 * Both of those, for all of @call. It is @verbatim if @phase only copies between
 * the caller's buffers and the ring.
 */
int ina_post_chunks(struct ina_pipeline *p, struct ina_call *call,
		    const struct ina_phase *phase, bool verbatim);
/* How many parts a message of @call has: one for each rank, or one in all. */
u32 ina_parts(const struct ina_pipeline *p, const struct ina_call *call);
/* How far apart the parts of a message lie, if each has @bytes. */
size_t ina_part_stride(const struct ina_pipeline *p,
		       const struct ina_call *call, size_t bytes);
/* A message of integer words that goes where @call's values go. */
struct ina_message ina_describe(const struct ina_pipeline *p,
				const struct ina_call *call,
				enum ina_word_op op, size_t width,
				size_t stride);

/* How far apart the parts of the message with @piece's values lie. */
static inline size_t ina_stride(const struct ina_pipeline *p,
				const struct ina_piece *piece)
{
	return ina_part_stride(p, piece->call,
			       piece->count * piece->call->wire_bytes);
}

/* The part of a reduction whose result this rank gets, if it gets one. */
static inline u32 ina_own_part(const struct ina_pipeline *p,
			       const struct ina_call *call)
{
	return ina_parts(p, call) > 1 ? p->channel.rank : 0;
}

/* Where in the whole tensor @piece's stretch of @part begins. */
static inline size_t ina_index_of(const struct ina_piece *piece, u32 part)
{
	return part * piece->call->args.count + piece->first;
}

static inline const void *ina_input(const struct ina_call *call, size_t index)
{
	return call->args.send + index * call->value_bytes;
}

static inline void *ina_output(const struct ina_piece *piece)
{
	return piece->call->args.recv + piece->first * piece->call->value_bytes;
}

int ina_post_move(struct ina_pipeline *p, struct ina_call *call);
int ina_post_reduction(struct ina_pipeline *p, struct ina_call *call);
int ina_post_fixed(struct ina_pipeline *p, struct ina_call *call);

#endif /* INA_LIB_PIPELINE_H */
