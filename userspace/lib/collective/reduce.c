// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Allreduce, reduce and reduce-scatter. A tensor is cut into chunks of one
 * message each. That of a reduce-scatter has a part for each rank, and a chunk
 * takes the same stretch of each. Blocks are always those of the whole tensor,
 * so all three give the same bits.
 */
#include "lib/math/exact.h"
#include "exponents.h"

/* Part of the protocol: the bits of a result depend on it. */
#define GATHER_BYTES 1024

static const u8 word_ops[INA_OPS] = {
	[INA_SUM] = INA_WORD_SUM,
	[INA_MIN] = INA_WORD_MIN,
	[INA_MAX] = INA_WORD_MAX,
	[INA_AVG] = INA_WORD_SUM,
};

/* The part whose result this rank gets, if it gets one. */
static u32 own_part(const struct ina_pipeline *p, const struct ina_call *call)
{
	return ina_parts(p, call) > 1 ? p->channel.rank : 0;
}

static void *output(const struct ina_piece *piece)
{
	return piece->call->args.recv + piece->first * piece->call->value_bytes;
}

static struct ina_message put_values(struct ina_pipeline *p,
				     const struct ina_piece *piece, void *span)
{
	const struct ina_call *call = piece->call;
	const struct ina_collective *args = &call->args;
	size_t bytes = piece->count * call->wire_bytes;
	size_t stride = ina_part_stride(p, call, bytes);

	for (u32 part = 0; part < ina_parts(p, call); part++, span += stride) {
		size_t index = ina_index_of(piece, part);

		if (args->precision)
			ina_encode(&call->coder, span, ina_input(call, index),
				   index, piece->count,
				   ina_exponents_of(p, piece, part));
		else
			ina_exact_encode(args->type, args->op, p->channel.size,
					 span, ina_input(call, index),
					 piece->count);
		memset(span + bytes, 0, stride - bytes);
	}
	return ina_shape(p, call, word_ops[args->op],
			 args->precision ?
				 call->wire_bytes :
				 ina_exact_width(args->type, args->op),
			 stride);
}

static void take_values(struct ina_pipeline *p, const struct ina_piece *piece,
			const void *span)
{
	const struct ina_call *call = piece->call;
	u32 part = own_part(p, call);

	if (!call->recv_bytes)
		return;
	span += part *
		ina_part_stride(p, call, piece->count * call->wire_bytes);
	if (call->args.precision)
		ina_decode(&call->coder, output(piece), span,
			   ina_index_of(piece, part), piece->count,
			   ina_exponents_of(p, piece, part));
	else
		ina_exact_decode(call->args.type, call->args.op,
				 p->channel.size, output(piece), span,
				 piece->count);
}

static struct ina_message
put_specials(struct ina_pipeline *p, const struct ina_piece *piece, void *span)
{
	const struct ina_call *call = piece->call;
	size_t stride = ina_part_stride(p, call, ina_marks_bytes(piece->count));

	memset(span, 0, stride * ina_parts(p, call));
	for (u32 part = 0; part < ina_parts(p, call); part++)
		ina_mark_specials(call->args.type, span + part * stride,
				  ina_input(call, ina_index_of(piece, part)),
				  piece->count);
	return ina_shape(p, call, INA_WORD_OR, sizeof(u64), stride);
}

static void take_specials(struct ina_pipeline *p, const struct ina_piece *piece,
			  const void *span)
{
	const struct ina_call *call = piece->call;
	size_t stride = ina_part_stride(p, call, ina_marks_bytes(piece->count));

	if (call->recv_bytes)
		ina_restore_specials(call->args.type, output(piece),
				     span + own_part(p, call) * stride,
				     piece->count);
}

/* One fragment, in which each rank fills its own place and leaves zeros. */
static struct ina_message put_gather(struct ina_pipeline *p,
				     const struct ina_piece *piece, void *span)
{
	const struct ina_call *call = piece->call;
	size_t bytes = call->send_bytes * p->channel.size;

	memset(span, 0, bytes);
	memcpy(span + call->send_bytes * p->channel.rank, call->args.send,
	       call->send_bytes);
	return (struct ina_message){ .op = INA_WORD_OR,
				     .width = call->value_bytes,
				     .bytes = bytes };
}

static void take_gather(struct ina_pipeline *p, const struct ina_piece *piece,
			const void *span)
{
	const struct ina_call *call = piece->call;

	if (call->recv_bytes)
		ina_add_gathered(&call->coder, call->args.recv,
				 span + own_part(p, call) * call->recv_bytes,
				 piece->count,
				 call->send_bytes / call->value_bytes);
}

/* The votes come first, where they are aligned whatever the count. */
static size_t votes_bytes(const struct ina_call *call)
{
	return ina_blocks(call->args.count) * sizeof(struct ina_votes);
}

static struct ina_message put_guess(struct ina_pipeline *p,
				    const struct ina_piece *piece, void *span)
{
	const struct ina_call *call = piece->call;
	s16 exponents[INA_PREDICTED_BLOCKS];
	bool specials = ina_scan(call, exponents, 0, piece->count);

	ina_vote(call, span, exponents, ina_predict(&p->predictions, call),
		 specials);
	ina_encode(&call->coder, span + votes_bytes(call), call->args.send, 0,
		   piece->count, exponents);
	return ina_shape(p, call, INA_WORD_SUM, call->wire_bytes,
			 votes_bytes(call) + piece->count * call->wire_bytes);
}

/* With an Inf or a NaN the input is needed again, so it must stay as it is. */
static void take_guess(struct ina_pipeline *p, const struct ina_piece *piece,
		       const void *span)
{
	struct ina_exponents *table = ina_batch_of(p, piece->call, 0);
	const struct ina_votes *votes = span;
	struct ina_call *call = piece->call;
	enum ina_verdict verdict =
		ina_count_votes(call, votes, table->of_block,
				ina_predict(&p->predictions, call));

	if (verdict == INA_UNKNOWN)
		return;
	ina_learn(&p->predictions, call, table->of_block);
	table->has_specials[0] = votes->specials;
	call->agreed = piece->count;
	call->guessed = verdict == INA_PREDICTED && !votes->specials;
	if (call->guessed)
		take_values(p, piece, span + votes_bytes(call));
}

static const struct ina_phase values = { put_values, take_values };
static const struct ina_phase specials = { put_specials, take_specials };
static const struct ina_phase gather = { put_gather, take_gather };
static const struct ina_phase guess = { put_guess, take_guess };

static int post_chunk(struct ina_pipeline *p, struct ina_call *call,
		      size_t first)
{
	size_t in_batch = first / call->chunk % INA_BATCH_CHUNKS;
	bool scaled = call->args.precision;
	int err = 0;

	if (scaled && !in_batch)
		err = ina_begin_batch(p, call, first);
	if (!err)
		err = ina_post(p, call, &values, first, call->chunk);
	if (!err && scaled &&
	    ina_batch_of(p, call, first)->has_specials[in_batch])
		err = ina_post(p, call, &specials, first, call->chunk);
	return err;
}

static int try_guess(struct ina_pipeline *p, struct ina_call *call)
{
	int err = ina_post(p, call, &guess, 0, call->args.count);

	while (!err && p->retired < p->posted)
		err = ina_pipeline_retire(p);
	return err;
}

int ina_post_reduction(struct ina_pipeline *p, struct ina_call *call)
{
	const struct ina_collective *args = &call->args;
	const struct ina_channel *channel = &p->channel;
	int err = 0;

	if (args->precision) {
		call->coder = ina_coder(args->type, args->op, call->wire_bytes,
					channel->rank, channel->size,
					channel->vector);
		if (call->send_bytes <= GATHER_BYTES / channel->size)
			return ina_post(p, call, &gather, 0, args->count);
		if (ina_parts(p, call) > 1)
			ina_scan(call, &call->seam, channel->rank * args->count,
				 1);
		if (ina_predict(&p->predictions, call))
			err = try_guess(p, call);
	}
	for (size_t i = 0; !err && !call->guessed && i < args->count;
	     i += call->chunk)
		err = post_chunk(p, call, i);
	return err;
}
