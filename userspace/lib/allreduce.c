// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * A tensor is cut into chunks of one message each. Each message in flight has
 * a span of the ring to itself, and is decoded when its span is needed again.
 *
 * A float sum first needs its exponents. They travel in one message for a batch
 * of chunks, a batch ahead, so that waiting for them never drains the pipeline:
 *
 *	E0  E1  chunks of 0  E2  chunks of 1  E3  chunks of 2 ...
 *
 * Results come back in that order too, so two tables of exponents are enough.
 */
#include "allreduce.h"
#include "exact.h"
#include "tag.h"

#define SPANS 8
#define SPAN_BYTES (INA_PIPELINE_RING_BYTES / SPANS)
#define CHUNK_BYTES_LEAST (SPAN_BYTES / 2)
#define CHUNK_BLOCKS_MOST (SPAN_BYTES / sizeof(s32) / INA_BLOCK_VALUES)
#define BATCH_CHUNKS 8
/* Part of the protocol: the bits of a result depend on it. */
#define GATHER_BYTES 1024

/* A message of 16-bit words, reduced by max. */
struct exponents {
	s16 has_specials[BATCH_CHUNKS];
	s16 of_block[BATCH_CHUNKS * CHUNK_BLOCKS_MOST];
};

/* One message: the values @first to @first + @count of the tensor. */
struct piece {
	enum ina_phase phase;
	size_t first;
	size_t count;
};

struct pipeline {
	const struct ina_channel *channel;
	const struct ina_call *call;
	struct ina_coder coder;
	bool scaled; /* a sum or mean of floats */
	size_t value_bytes; /* in the tensor */
	size_t wire_bytes; /* of a value in a message */
	size_t chunk, batch; /* in values */
	size_t posted, retired; /* in messages */
	size_t agreed; /* values whose exponents have come back */
	struct piece in_flight[SPANS];
	struct exponents exponents[2];
};

static const u8 word_ops[INA_OPS] = {
	[INA_SUM] = INA_WORD_SUM,
	[INA_MIN] = INA_WORD_MIN,
	[INA_MAX] = INA_WORD_MAX,
	[INA_AVG] = INA_WORD_SUM,
};

/* Whole blocks, and if possible also whole fragments. */
static size_t chunk_values(size_t wire_bytes, size_t payload_bytes)
{
	size_t block = INA_BLOCK_VALUES * wire_bytes;

	for (size_t bytes = CHUNK_BYTES_LEAST; bytes <= SPAN_BYTES;
	     bytes += block)
		if (bytes % payload_bytes == 0)
			return bytes / wire_bytes;
	return CHUNK_BYTES_LEAST / wire_bytes;
}

static struct exponents *batch_of(struct pipeline *p, size_t first)
{
	return &p->exponents[first / p->batch % 2];
}

static const s16 *exponents_of(struct pipeline *p, size_t first)
{
	return &batch_of(p, first)->of_block[ina_blocks(first % p->batch)];
}

static bool has_specials(struct pipeline *p, size_t first)
{
	return batch_of(p, first)->has_specials[first % p->batch / p->chunk];
}

static size_t exponents_bytes(size_t count)
{
	return offsetof(struct exponents, of_block) +
	       ina_blocks(count) * sizeof(s16);
}

static void find_exponents(struct pipeline *p, struct exponents *table,
			   const void *values, size_t count)
{
	memset(table->has_specials, 0, sizeof(table->has_specials));
	for (size_t i = 0; i < count; i += p->chunk)
		table->has_specials[i / p->chunk] = ina_find_exponents(
			&p->coder, &table->of_block[ina_blocks(i)],
			values + i * p->value_bytes,
			ina_min(count - i, p->chunk));
}

static struct ina_message shape(enum ina_word_op op, size_t width, size_t bytes)
{
	return (struct ina_message){ .op = op, .width = width, .bytes = bytes };
}

/* Writes this rank's contribution to @span. */
static struct ina_message encode(struct pipeline *p, struct piece piece,
				 void *span)
{
	const struct ina_call *call = p->call;
	size_t bytes = piece.count * p->value_bytes;
	const void *values;

	if (!piece.count)
		return shape(INA_WORD_SUM, sizeof(s32), 0);
	values = call->send + piece.first * p->value_bytes;

	switch (piece.phase) {
	case INA_PHASE_GATHER:
		memset(span, 0, bytes * p->channel->size);
		memcpy(span + bytes * p->channel->rank, values, bytes);
		return shape(INA_WORD_OR, p->value_bytes,
			     bytes * p->channel->size);
	case INA_PHASE_EXPONENTS:
		find_exponents(p, span, values, piece.count);
		return shape(INA_WORD_MAX, sizeof(s16),
			     exponents_bytes(piece.count));
	case INA_PHASE_SPECIALS:
		ina_mark_specials(call->type, span, values, piece.count);
		return shape(INA_WORD_OR, sizeof(u64),
			     ina_marks_bytes(piece.count));
	case INA_PHASE_VALUES:
		break;
	}
	bytes = piece.count * p->wire_bytes;
	if (p->scaled) {
		ina_encode(&p->coder, span, values, piece.count,
			   exponents_of(p, piece.first));
		return shape(INA_WORD_SUM, p->wire_bytes, bytes);
	}
	ina_exact_encode(call->type, call->op, p->channel->size, span, values,
			 piece.count);
	return shape(word_ops[call->op], ina_exact_width(call->type, call->op),
		     bytes);
}

/* Takes the result out of @span. */
static void decode(struct pipeline *p, struct piece piece, const void *span)
{
	const struct ina_call *call = p->call;
	void *values;

	if (!piece.count)
		return;
	values = call->recv + piece.first * p->value_bytes;

	switch (piece.phase) {
	case INA_PHASE_GATHER:
		ina_add_gathered(&p->coder, values, span, piece.count);
		break;
	case INA_PHASE_EXPONENTS:
		memcpy(batch_of(p, piece.first), span,
		       exponents_bytes(piece.count));
		p->agreed = piece.first + piece.count;
		break;
	case INA_PHASE_SPECIALS:
		ina_restore_specials(call->type, values, span, piece.count);
		break;
	case INA_PHASE_VALUES:
		if (p->scaled)
			ina_decode(&p->coder, values, span, piece.count,
				   exponents_of(p, piece.first));
		else
			ina_exact_decode(call->type, call->op, p->channel->size,
					 values, span, piece.count);
		break;
	}
}

static int retire_oldest(struct pipeline *p)
{
	struct ina_owner *owner = p->channel->owner;
	size_t span = p->retired++ % SPANS;
	int err = owner->ops->wait(owner);

	if (!err)
		decode(p, p->in_flight[span], owner->ring + span * SPAN_BYTES);
	return err;
}

/* Posts up to @most values from @first. */
static int post(struct pipeline *p, enum ina_phase phase, size_t first,
		size_t most)
{
	const struct ina_call *call = p->call;
	struct piece piece = { phase, first,
			       ina_min(call->count - first, most) };
	struct ina_owner *owner = p->channel->owner;
	size_t span = p->posted % SPANS;
	struct ina_message message;

	if (p->posted - p->retired == SPANS) {
		int err = retire_oldest(p);

		if (err)
			return err;
	}
	message = encode(p, piece, owner->ring + span * SPAN_BYTES);
	message.tag = ina_call_tag(call->count, call->type, call->op, phase);
	message.offset = span * SPAN_BYTES;
	message.priority = call->priority;
	message.flags = INA_MESSAGE_IN_RING;
	p->in_flight[span] = piece;
	p->posted++;
	return owner->ops->post(owner, &message);
}

static int begin_batch(struct pipeline *p, size_t first)
{
	int err = 0;

	if (!first)
		err = post(p, INA_PHASE_EXPONENTS, 0, p->batch);
	if (!err && first + p->batch < p->call->count)
		err = post(p, INA_PHASE_EXPONENTS, first + p->batch, p->batch);
	while (!err && p->agreed <= first)
		err = retire_oldest(p);
	return err;
}

static int post_chunk(struct pipeline *p, size_t first)
{
	int err = 0;

	if (p->scaled && first % p->batch == 0)
		err = begin_batch(p, first);
	if (!err)
		err = post(p, INA_PHASE_VALUES, first, p->chunk);
	if (!err && p->scaled && has_specials(p, first))
		err = post(p, INA_PHASE_SPECIALS, first, p->chunk);
	return err;
}

static int post_all(struct pipeline *p)
{
	size_t count = p->call->count;
	int err = 0;

	if (!count)
		return post(p, INA_PHASE_VALUES, 0, 0);
	if (p->scaled &&
	    count <= GATHER_BYTES / p->value_bytes / p->channel->size)
		return post(p, INA_PHASE_GATHER, 0, count);
	for (size_t first = 0; !err && first < count; first += p->chunk)
		err = post_chunk(p, first);
	return err;
}

/* Leaves the tables unset: clearing them would show in a small allreduce. */
static void prepare(struct pipeline *p, const struct ina_channel *channel,
		    const struct ina_call *call)
{
	const struct ina_format *f = &ina_formats[call->type];

	memset(p, 0, offsetof(struct pipeline, exponents));
	p->channel = channel;
	p->call = call;
	p->value_bytes = f->bytes;
	p->scaled = f->fraction_bits && word_ops[call->op] == INA_WORD_SUM;
	if (p->scaled) {
		p->coder = ina_coder(call->type, call->op, channel->size,
				     channel->vector);
		p->wire_bytes = f->word_bytes;
	} else {
		p->wire_bytes = ina_exact_bytes(call->type, call->op);
	}
	p->chunk = chunk_values(p->wire_bytes, channel->payload_bytes);
	p->batch = p->chunk * BATCH_CHUNKS;
}

int ina_run_allreduce(const struct ina_channel *channel,
		      const struct ina_call *call)
{
	struct pipeline p;
	int err;

	prepare(&p, channel, call);
	err = post_all(&p);
	while (!err && p.retired < p.posted)
		err = retire_oldest(&p);
	return err;
}
