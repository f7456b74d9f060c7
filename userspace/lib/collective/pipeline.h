/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The messages that are in flight on a transport. Each has a span of the ring
 * to itself. Its result is copied out when the span is needed again, or when
 * there is nothing else to post.
 *
 * A call is direct if its values need no conversion and the owner can work on
 * the caller's buffers; then nothing is copied to the ring or from it. The
 * messages are the same either way, so ranks of both kinds mix in a job.
 */
#ifndef INA_LIB_COLLECTIVE_PIPELINE_H
#define INA_LIB_COLLECTIVE_PIPELINE_H

#include "call.h"
#include "lib/transport/owner.h"
#include "lib/transport/spans.h"
#include "util/capacity.h"

#define INA_BATCH_CHUNKS 4
/*
 * The most exponents in a batch: with 16-bit words, and each rank's part
 * reaching into two more blocks.
 */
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
	u32 fast_path_bytes; /* a call up to this size goes by the ring, for XDP */
	bool fixed; /* INA_FLOATS=fixed */
};

struct ina_pipeline;

/* One message: the values @first to @first + @count of each part of a tensor. */
struct ina_chunk {
	struct ina_call *call;
	const struct ina_chunk_ops *ops;
	size_t first;
	size_t count;
};

/* How a kind of chunk becomes a message, and how its result is taken back. */
struct ina_chunk_ops {
	struct ina_message (*describe)(const struct ina_pipeline *p,
				       const struct ina_chunk *chunk);
	/* Writes this rank's contribution to the ring, and reads the result. */
	void (*to_ring)(struct ina_pipeline *p, const struct ina_chunk *chunk,
			void *span);
	void (*from_ring)(struct ina_pipeline *p, const struct ina_chunk *chunk,
			  const void *span);
};

/*
 * The exponents of a batch in fixed point. It travels as 16-bit words, reduced
 * by max.
 */
struct ina_exponents {
	s16 has_specials[INA_BATCH_CHUNKS];
	s16 of_block[INA_BATCH_BLOCKS];
};

/* Begins as zeros, with @channel and @ended set. For one thread at a time. */
struct ina_pipeline {
	struct ina_channel channel;
	/*
	 * Called when the oldest call has its result; the pipeline no longer
	 * refers to it.
	 */
	void (*ended)(void *context);
	void *context;

	size_t posted, completed; /* in messages */
	struct ina_chunk in_flight[INA_LANES_MAX * INA_LANE_SPANS];
	struct ina_exponents exponents[2];
};

/**
 * ina_complete_oldest() - wait for the oldest message, and copy its result out
 * @p: has a message in flight
 *
 * Context: Sleeps, and calls p->ended() if that was a call's last message.
 * Return: 0, or the transport's error, as ina_post_collective().
 */
int ina_complete_oldest(struct ina_pipeline *p);

/* Completes earlier calls until none conflicts with @call's use of its buffers. */
int ina_await_buffers(struct ina_pipeline *p, const struct ina_call *call);
/* Posts one message, with up to @most values of each part from index @first. */
int ina_post_chunk(struct ina_pipeline *p, struct ina_call *call,
		   const struct ina_chunk_ops *ops, size_t first, size_t most);
/*
 * Waits for @call's buffers, and then posts all its chunks. It is @unconverted
 * if @ops only copies between the caller's buffers and the ring, so that it may
 * be direct.
 */
int ina_post_chunks(struct ina_pipeline *p, struct ina_call *call,
		    const struct ina_chunk_ops *ops, bool unconverted);
/* How many parts a message of @call has: one for each rank, or one in all. */
u32 ina_parts(const struct ina_pipeline *p, const struct ina_call *call);
/* How far apart the parts of a message lie, if each has @bytes. */
size_t ina_part_stride(const struct ina_pipeline *p,
		       const struct ina_call *call, size_t bytes);
/* Describes a message of integer words, with the kind and root of @call. */
struct ina_message ina_describe(const struct ina_pipeline *p,
				const struct ina_call *call,
				enum ina_word_op op, size_t width,
				size_t stride);

/* How far apart the parts of the message with @chunk's values lie. */
static inline size_t ina_stride(const struct ina_pipeline *p,
				const struct ina_chunk *chunk)
{
	return ina_part_stride(p, chunk->call,
			       chunk->count * chunk->call->wire_bytes);
}

/* The part of a reduction whose result this rank gets, if it gets one. */
static inline u32 ina_own_part(const struct ina_pipeline *p,
			       const struct ina_call *call)
{
	return ina_parts(p, call) > 1 ? p->channel.rank : 0;
}

/* The index in the whole tensor at which @chunk's range of @part begins. */
static inline size_t ina_index_of(const struct ina_chunk *chunk, u32 part)
{
	return part * chunk->call->args.count + chunk->first;
}

static inline const void *ina_input(const struct ina_call *call, size_t index)
{
	return call->args.send + index * call->value_bytes;
}

static inline void *ina_output(const struct ina_chunk *chunk)
{
	return chunk->call->args.recv + chunk->first * chunk->call->value_bytes;
}

#endif /* INA_LIB_COLLECTIVE_PIPELINE_H */
