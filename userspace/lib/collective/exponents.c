// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "exponents.h"

static size_t batch_values(const struct ina_call *call)
{
	return call->chunk * INA_BATCH_CHUNKS;
}

struct ina_exponents *ina_batch_of(struct ina_pipeline *p,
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
	size_t index = ina_index_of(piece, part);
	size_t start = index - piece->first % batch_values(piece->call);

	return part * row_length(piece->call, piece->first) +
	       index / INA_BLOCK_VALUES - start / INA_BLOCK_VALUES;
}

const s16 *ina_exponents_of(struct ina_pipeline *p,
			    const struct ina_piece *piece, u32 part)
{
	return &ina_batch_of(p, piece->call, piece->first)
			->of_block[place_of(piece, part)];
}

static size_t table_bytes(const struct ina_pipeline *p,
			  const struct ina_piece *piece)
{
	return offsetof(struct ina_exponents, of_block) +
	       ina_parts(p, piece->call) *
		       row_length(piece->call, piece->first) * sizeof(s16);
}

bool ina_scan(const struct ina_call *call, s16 *exponents, size_t index,
	      size_t count)
{
	size_t start = index - index % INA_BLOCK_VALUES;
	size_t end = ina_blocks(index + count) * INA_BLOCK_VALUES;

	return ina_find_exponents(
		&call->coder, exponents, ina_input(call, start),
		ina_min(end, call->send_bytes / call->value_bytes) - start);
}

/*
 * In place, the start of this rank's part is overwritten before the end of the
 * part before it is scanned, and one block may hold both.
 */
static void mend_seam(struct ina_pipeline *p, const struct ina_piece *chunk,
		      u32 part, s16 *exponents)
{
	size_t index = ina_index_of(chunk, part),
	       first = index / INA_BLOCK_VALUES;
	size_t seam =
		p->channel.rank * chunk->call->args.count / INA_BLOCK_VALUES;

	if (part + 1 == p->channel.rank &&
	    seam < ina_blocks(index + chunk->count))
		exponents[seam - first] = chunk->call->seam;
}

static struct ina_message describe_exponents(const struct ina_pipeline *p,
					     const struct ina_piece *batch)
{
	return (struct ina_message){ .op = INA_WORD_MAX,
				     .width = sizeof(s16),
				     .bytes = table_bytes(p, batch) };
}

static void put_exponents(struct ina_pipeline *p, const struct ina_piece *batch,
			  void *span)
{
	size_t end = batch->first + batch->count;
	u32 parts = ina_parts(p, batch->call);
	struct ina_exponents *table = span;
	struct ina_piece chunk = *batch;

	memset(table, 0, table_bytes(p, batch));
	for (int i = 0; chunk.first < end; i++, chunk.first += chunk.count) {
		chunk.count = ina_min(end - chunk.first, chunk.call->chunk);
		for (u32 part = 0; part < parts; part++) {
			s16 *found = &table->of_block[place_of(&chunk, part)];

			table->has_specials[i] |= ina_scan(
				chunk.call, found, ina_index_of(&chunk, part),
				chunk.count);
			if (parts > 1)
				mend_seam(p, &chunk, part, found);
		}
	}
}

static void take_exponents(struct ina_pipeline *p,
			   const struct ina_piece *batch, const void *span)
{
	struct ina_exponents *table =
		ina_batch_of(p, batch->call, batch->first);

	memcpy(table, span, table_bytes(p, batch));
	batch->call->agreed = batch->first + batch->count;
}

static const struct ina_phase phase = { describe_exponents, put_exponents,
					take_exponents };

int ina_begin_batch(struct ina_pipeline *p, struct ina_call *call, size_t first)
{
	size_t batch = batch_values(call);
	int err = 0;

	if (!first)
		err = ina_post(p, call, &phase, 0, batch);
	if (!err && first + batch < call->args.count)
		err = ina_post(p, call, &phase, first + batch, batch);
	while (!err && call->agreed <= first)
		err = ina_pipeline_retire(p);
	return err;
}
