// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Allreduce, reduce and reduce-scatter. A tensor is cut into chunks of one
 * message each. That of a reduce-scatter has a part for each rank, and a chunk
 * takes the same stretch of each. Blocks are always those of the whole tensor,
 * so all three give the same bits.
 *
 * A float sum first needs its exponents. They travel in one message for a batch
 * of chunks, a batch ahead, so that waiting for them never drains the pipeline:
 *
 *	E0  E1  chunks of 0  E2  chunks of 1  E3  chunks of 2 ...
 *
 * Results come back in that order too, so two tables of exponents are enough.
 */
#include "exact.h"
#include "pipeline.h"

/* Part of the protocol: the bits of a result depend on it. */
#define GATHER_BYTES 1024

static const u8 word_ops[INA_OPS] = {
	[INA_SUM] = INA_WORD_SUM,
	[INA_MIN] = INA_WORD_MIN,
	[INA_MAX] = INA_WORD_MAX,
	[INA_AVG] = INA_WORD_SUM,
};

static size_t total_values(const struct ina_call *call)
{
	return call->send_bytes / call->value_bytes;
}

/* The part whose result this rank gets, if it gets one. */
static u32 own_part(const struct ina_pipeline *p, const struct ina_call *call)
{
	return ina_parts(p, call) > 1 ? p->channel.rank : 0;
}

/* Where in the whole tensor @piece's stretch of @part begins. */
static size_t index_of(const struct ina_piece *piece, u32 part)
{
	return part * piece->call->args.count + piece->first;
}

static const void *input(const struct ina_call *call, size_t index)
{
	return call->args.send + index * call->value_bytes;
}

static void *output(const struct ina_piece *piece)
{
	return piece->call->args.recv + piece->first * piece->call->value_bytes;
}

static size_t batch_values(const struct ina_call *call)
{
	return call->chunk * INA_BATCH_CHUNKS;
}

static struct ina_exponents *batch_of(struct ina_pipeline *p,
				      const struct ina_call *call, size_t first)
{
	return &p->exponents[first / batch_values(call) % 2];
}

/* A table has this many exponents for each part, wherever in a block it starts. */
static size_t row_length(const struct ina_call *call, size_t first)
{
	size_t batch = batch_values(call);

	first -= first % batch;
	return ina_blocks(ina_min(call->args.count - first, batch)) + 1;
}

/* Where in its batch's table the exponents of @piece's stretch of @part begin. */
static size_t place_of(const struct ina_piece *piece, u32 part)
{
	size_t index = index_of(piece, part);
	size_t start = index - piece->first % batch_values(piece->call);

	return part * row_length(piece->call, piece->first) +
	       index / INA_BLOCK_VALUES - start / INA_BLOCK_VALUES;
}

static const s16 *exponents_of(struct ina_pipeline *p,
			       const struct ina_piece *piece, u32 part)
{
	return &batch_of(p, piece->call, piece->first)
			->of_block[place_of(piece, part)];
}

static size_t table_bytes(struct ina_pipeline *p, const struct ina_piece *piece)
{
	return offsetof(struct ina_exponents, of_block) +
	       ina_parts(p, piece->call) *
		       row_length(piece->call, piece->first) * sizeof(s16);
}

/* Of the whole blocks that the @count values from @index touch. */
static bool scan(const struct ina_call *call, s16 *exponents, size_t index,
		 size_t count)
{
	size_t start = index - index % INA_BLOCK_VALUES;
	size_t end = ina_blocks(index + count) * INA_BLOCK_VALUES;

	return ina_find_exponents(&call->coder, exponents, input(call, start),
				  ina_min(end, total_values(call)) - start);
}

/*
 * In place, the start of this rank's part is overwritten before the end of the
 * part before it is scanned, and one block may hold both.
 */
static void mend_seam(struct ina_pipeline *p, const struct ina_piece *chunk,
		      u32 part, s16 *exponents)
{
	size_t index = index_of(chunk, part), first = index / INA_BLOCK_VALUES;
	size_t seam =
		p->channel.rank * chunk->call->args.count / INA_BLOCK_VALUES;

	if (part + 1 == p->channel.rank &&
	    seam < ina_blocks(index + chunk->count))
		exponents[seam - first] = chunk->call->seam;
}

static struct ina_message put_exponents(struct ina_pipeline *p,
					const struct ina_piece *batch,
					void *span)
{
	size_t bytes = table_bytes(p, batch), end = batch->first + batch->count;
	u32 parts = ina_parts(p, batch->call);
	struct ina_exponents *table = span;
	struct ina_piece chunk = *batch;

	memset(table, 0, bytes);
	for (int i = 0; chunk.first < end; i++, chunk.first += chunk.count) {
		chunk.count = ina_min(end - chunk.first, chunk.call->chunk);
		for (u32 part = 0; part < parts; part++) {
			s16 *found = &table->of_block[place_of(&chunk, part)];

			table->has_specials[i] |=
				scan(chunk.call, found, index_of(&chunk, part),
				     chunk.count);
			if (parts > 1)
				mend_seam(p, &chunk, part, found);
		}
	}
	return (struct ina_message){ .op = INA_WORD_MAX,
				     .width = sizeof(s16),
				     .bytes = bytes };
}

static void take_exponents(struct ina_pipeline *p,
			   const struct ina_piece *batch, const void *span)
{
	struct ina_exponents *table = batch_of(p, batch->call, batch->first);

	memcpy(table, span, table_bytes(p, batch));
	batch->call->agreed = batch->first + batch->count;
	ina_learn(&p->predictions, batch->call, table->of_block);
}

static struct ina_message put_values(struct ina_pipeline *p,
				     const struct ina_piece *piece, void *span)
{
	const struct ina_call *call = piece->call;
	const struct ina_collective *args = &call->args;
	size_t bytes = piece->count * call->wire_bytes;
	size_t stride = ina_part_stride(p, call, bytes);

	for (u32 part = 0; part < ina_parts(p, call); part++, span += stride) {
		size_t index = index_of(piece, part);

		if (args->precision)
			ina_encode(&call->coder, span, input(call, index), index,
				   piece->count, exponents_of(p, piece, part));
		else
			ina_exact_encode(args->type, args->op, p->channel.size,
					 span, input(call, index), piece->count);
		memset(span + bytes, 0, stride - bytes);
	}
	return ina_shape(p, call, word_ops[args->op],
			 args->precision ? call->wire_bytes :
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
	span += part * ina_part_stride(p, call, piece->count * call->wire_bytes);
	if (call->args.precision)
		ina_decode(&call->coder, output(piece), span,
			   index_of(piece, part), piece->count,
			   exponents_of(p, piece, part));
	else
		ina_exact_decode(call->args.type, call->args.op, p->channel.size,
				 output(piece), span, piece->count);
}

static struct ina_message put_specials(struct ina_pipeline *p,
				       const struct ina_piece *piece, void *span)
{
	const struct ina_call *call = piece->call;
	size_t stride = ina_part_stride(p, call, ina_marks_bytes(piece->count));

	memset(span, 0, stride * ina_parts(p, call));
	for (u32 part = 0; part < ina_parts(p, call); part++)
		ina_mark_specials(call->args.type, span + part * stride,
				  input(call, index_of(piece, part)),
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
				 piece->count, total_values(call));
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
	bool specials = scan(call, exponents, 0, piece->count);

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
	struct ina_exponents *table = batch_of(p, piece->call, 0);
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

static const struct ina_phase exponents = { put_exponents, take_exponents };
static const struct ina_phase values = { put_values, take_values };
static const struct ina_phase specials = { put_specials, take_specials };
static const struct ina_phase gather = { put_gather, take_gather };
static const struct ina_phase guess = { put_guess, take_guess };

static int begin_batch(struct ina_pipeline *p, struct ina_call *call,
		       size_t first)
{
	size_t batch = batch_values(call);
	int err = 0;

	if (!first && !call->agreed)
		err = ina_post(p, call, &exponents, 0, batch);
	if (!err && first + batch < call->args.count)
		err = ina_post(p, call, &exponents, first + batch, batch);
	while (!err && call->agreed <= first)
		err = ina_pipeline_retire(p);
	return err;
}

static int post_chunk(struct ina_pipeline *p, struct ina_call *call,
		      size_t first)
{
	size_t in_batch = first / call->chunk % INA_BATCH_CHUNKS;
	bool scaled = call->args.precision;
	int err = 0;

	if (scaled && !in_batch)
		err = begin_batch(p, call, first);
	if (!err)
		err = ina_post(p, call, &values, first, call->chunk);
	if (!err && scaled && batch_of(p, call, first)->has_specials[in_batch])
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
			scan(call, &call->seam, channel->rank * args->count, 1);
		if (ina_predict(&p->predictions, call))
			err = try_guess(p, call);
	}
	for (size_t i = 0; !err && !call->guessed && i < args->count;
	     i += call->chunk)
		err = post_chunk(p, call, i);
	return err;
}
