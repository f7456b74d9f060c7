// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Float sums and means in block fixed point, for INA_FLOATS=fixed. The ranks
 * agree on an exponent for each block of values (exponents.h), sum the values as
 * integers (math/coding.h), and send a further message for a chunk in which any
 * rank has an Inf or a NaN. Blocks are always those of the whole tensor, so an
 * allreduce, a reduce and a reduce-scatter give the same bits.
 */
#include "exponents.h"
#include "fixed.h"

static struct ina_message describe_words(const struct ina_pipeline *p,
					 const struct ina_chunk *chunk)
{
	return ina_describe(p, chunk->call, INA_WORD_SUM,
			    chunk->call->wire_bytes, ina_stride(p, chunk));
}

static void words_to_ring(struct ina_pipeline *p, const struct ina_chunk *chunk,
			  void *span)
{
	const struct ina_call *call = chunk->call;
	size_t bytes = chunk->count * call->wire_bytes;
	size_t stride = ina_stride(p, chunk);

	for (u32 part = 0; part < ina_parts(p, call); part++, span += stride) {
		size_t index = ina_index_of(chunk, part);

		ina_encode(&call->coder, span, ina_input(call, index), index,
			   chunk->count, ina_exponents_of(p, chunk, part));
		memset(span + bytes, 0, stride - bytes);
	}
}

static void words_from_ring(struct ina_pipeline *p,
			    const struct ina_chunk *chunk, const void *span)
{
	const struct ina_call *call = chunk->call;
	u32 part = ina_own_part(p, call);

	if (call->recv_bytes)
		ina_decode(&call->coder, ina_output(chunk),
			   span + part * ina_stride(p, chunk),
			   ina_index_of(chunk, part), chunk->count,
			   ina_exponents_of(p, chunk, part));
}

static size_t marks_stride(const struct ina_pipeline *p,
			   const struct ina_chunk *chunk)
{
	return ina_part_stride(p, chunk->call, ina_marks_bytes(chunk->count));
}

static struct ina_message describe_specials(const struct ina_pipeline *p,
					    const struct ina_chunk *chunk)
{
	return ina_describe(p, chunk->call, INA_WORD_OR, sizeof(u64),
			    marks_stride(p, chunk));
}

static void specials_to_ring(struct ina_pipeline *p,
			     const struct ina_chunk *chunk, void *span)
{
	const struct ina_call *call = chunk->call;
	size_t stride = marks_stride(p, chunk);

	memset(span, 0, stride * ina_parts(p, call));
	for (u32 part = 0; part < ina_parts(p, call); part++)
		ina_mark_specials(call->args.type, span + part * stride,
				  ina_input(call, ina_index_of(chunk, part)),
				  chunk->count);
}

static void specials_from_ring(struct ina_pipeline *p,
			       const struct ina_chunk *chunk, const void *span)
{
	const struct ina_call *call = chunk->call;

	if (!call->recv_bytes)
		return;
	span += ina_own_part(p, call) * marks_stride(p, chunk);
	ina_restore_specials(call->args.type, ina_output(chunk), span,
			     chunk->count);
}

static const struct ina_chunk_ops words = { describe_words, words_to_ring,
					    words_from_ring };
static const struct ina_chunk_ops specials = { describe_specials,
					       specials_to_ring,
					       specials_from_ring };

static int post_chunk(struct ina_pipeline *p, struct ina_call *call,
		      size_t first)
{
	size_t in_batch = first / call->chunk_values % INA_BATCH_CHUNKS;
	int err = in_batch ? 0 : ina_begin_batch(p, call, first);

	if (!err)
		err = ina_post_chunk(p, call, &words, first,
				     call->chunk_values);
	if (!err && ina_batch_of(p, call, first)->has_specials[in_batch])
		err = ina_post_chunk(p, call, &specials, first,
				     call->chunk_values);
	return err;
}

int ina_post_fixed(struct ina_pipeline *p, struct ina_call *call)
{
	const struct ina_collective *args = &call->args;
	const struct ina_channel *channel = &p->channel;
	int err = ina_await_buffers(p, call);

	if (err)
		return err;
	call->coder = ina_coder(args->type, args->op, call->wire_bytes,
				channel->rank, channel->size, channel->vector);
	if (ina_parts(p, call) > 1)
		ina_scan_exponents(call, &call->boundary_exponent,
				   channel->rank * args->count, 1);
	for (size_t i = 0; !err && i < args->count; i += call->chunk_values)
		err = post_chunk(p, call, i);
	return err;
}
