// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "exponents.h"

static size_t batch_values(const struct ina_call *call)
{
	return call->chunk_values * INA_BATCH_CHUNKS;
}

struct ina_exponents *ina_batch_of(struct ina_pipeline *p,
				   const struct ina_call *call, size_t first)
{
	return &p->exponents[first / batch_values(call) % 2];
}

/*
 * The exponents of each part in a table. One extra, since a part may begin in
 * the middle of a block.
 */
static size_t row_length(const struct ina_call *call, size_t first)
{
	size_t batch = batch_values(call);

	first -= first % batch;
	return ina_blocks(ina_min(call->args.count - first, batch)) + 1;
}

/* The index in its batch's table of the first exponent for @chunk's range of @part. */
static size_t table_index(const struct ina_chunk *chunk, u32 part)
{
	size_t index = ina_index_of(chunk, part);
	size_t start = index - chunk->first % batch_values(chunk->call);

	return part * row_length(chunk->call, chunk->first) +
	       index / INA_BLOCK_VALUES - start / INA_BLOCK_VALUES;
}

const s16 *ina_exponents_of(struct ina_pipeline *p,
			    const struct ina_chunk *chunk, u32 part)
{
	return &ina_batch_of(p, chunk->call, chunk->first)
			->of_block[table_index(chunk, part)];
}

static size_t table_bytes(const struct ina_pipeline *p,
			  const struct ina_chunk *chunk)
{
	return offsetof(struct ina_exponents, of_block) +
	       ina_parts(p, chunk->call) *
		       row_length(chunk->call, chunk->first) * sizeof(s16);
}

bool ina_scan_exponents(const struct ina_call *call, s16 *exponents,
			size_t index, size_t count)
{
	size_t start = index - index % INA_BLOCK_VALUES;
	size_t end = ina_blocks(index + count) * INA_BLOCK_VALUES;

	return ina_find_exponents(
		&call->coder, exponents, ina_input(call, start),
		ina_min(end, call->send_bytes / call->value_bytes) - start);
}

/*
 * One block may hold both the end of the previous part and the start of this
 * rank's. In place, results overwrite that start before the previous part's end
 * is scanned. So use the exponent that was saved beforehand.
 */
static void repair_boundary(struct ina_pipeline *p,
			    const struct ina_chunk *chunk, u32 part,
			    s16 *exponents)
{
	size_t index = ina_index_of(chunk, part),
	       first = index / INA_BLOCK_VALUES;
	size_t boundary =
		p->channel.rank * chunk->call->args.count / INA_BLOCK_VALUES;

	if (part + 1 == p->channel.rank &&
	    boundary < ina_blocks(index + chunk->count))
		exponents[boundary - first] = chunk->call->boundary_exponent;
}

static struct ina_message describe_exponents(const struct ina_pipeline *p,
					     const struct ina_chunk *batch)
{
	return (struct ina_message){ .op = INA_WORD_MAX,
				     .width = sizeof(s16),
				     .bytes = table_bytes(p, batch) };
}

static void exponents_to_ring(struct ina_pipeline *p,
			      const struct ina_chunk *batch, void *span)
{
	size_t end = batch->first + batch->count;
	u32 parts = ina_parts(p, batch->call);
	struct ina_exponents *table = span;
	struct ina_chunk chunk = *batch;

	memset(table, 0, table_bytes(p, batch));
	for (int i = 0; chunk.first < end; i++, chunk.first += chunk.count) {
		chunk.count =
			ina_min(end - chunk.first, chunk.call->chunk_values);
		for (u32 part = 0; part < parts; part++) {
			s16 *found =
				&table->of_block[table_index(&chunk, part)];

			table->has_specials[i] |= ina_scan_exponents(
				chunk.call, found, ina_index_of(&chunk, part),
				chunk.count);
			if (parts > 1)
				repair_boundary(p, &chunk, part, found);
		}
	}
}

static void exponents_from_ring(struct ina_pipeline *p,
				const struct ina_chunk *batch, const void *span)
{
	struct ina_exponents *table =
		ina_batch_of(p, batch->call, batch->first);

	memcpy(table, span, table_bytes(p, batch));
	batch->call->agreed = batch->first + batch->count;
}

static const struct ina_chunk_ops ops = { describe_exponents, exponents_to_ring,
					  exponents_from_ring };

int ina_begin_batch(struct ina_pipeline *p, struct ina_call *call, size_t first)
{
	size_t batch = batch_values(call);
	int err = 0;

	if (!first)
		err = ina_post_chunk(p, call, &ops, 0, batch);
	if (!err && first + batch < call->args.count)
		err = ina_post_chunk(p, call, &ops, first + batch, batch);
	while (!err && call->agreed <= first)
		err = ina_complete_oldest(p);
	return err;
}
