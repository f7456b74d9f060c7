// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* A tensor goes into the spans of a ring and out of them, as in a collective. */
#include <cli/args.h>
#include <cli/print.h>
#include <lib/collective/pipeline.h>
#include <stdlib.h>
#include <time.h>

#include "../median.h"
#include "floats.h"

#define SMALL_BYTES (256 << 10)
#define LARGE_BYTES (64 << 20)
#define CHUNK_BYTES (INA_SPAN_BYTES / 2)
#define REPEATS 5

static const char help[] =
	"Usage: coding [--json]\n"
	"\n"
	"Prints how fast one core codes a tensor into the ring, exponents included,\n"
	"and out of it, and that as a share of memcpy's rate on the same buffers.\n"
	"Rates count the tensor's bytes, and are the median of 5 turns.\n";

static const struct setting {
	enum ina_type type;
	int bits;
	enum ina_op op;
	u32 ranks;
} settings[] = {
	{ INA_FLOAT32, 32, INA_SUM, 8 },  { INA_FLOAT32, 32, INA_AVG, 6 },
	{ INA_FLOAT32, 16, INA_SUM, 8 },  { INA_FLOAT32, 64, INA_SUM, 8 },
	{ INA_FLOAT64, 64, INA_SUM, 8 },  { INA_FLOAT16, 32, INA_SUM, 8 },
	{ INA_FLOAT16, 16, INA_SUM, 8 },  { INA_BFLOAT16, 32, INA_SUM, 8 },
	{ INA_BFLOAT16, 16, INA_SUM, 8 },
};

struct run {
	struct ina_coder coder;
	size_t value_bytes, count, chunk;
	void *send, *recv, *ring;
	s16 *exponents;
};

/* Each handles the chunk of @count values from @first. */
typedef void step_fn(const struct run *run, void *span, size_t first,
		     size_t count);

static void copy_in(const struct run *run, void *span, size_t first,
		    size_t count)
{
	memcpy(span, run->send + first * run->value_bytes,
	       count * run->value_bytes);
}

static void copy_out(const struct run *run, void *span, size_t first,
		     size_t count)
{
	memcpy(run->recv + first * run->value_bytes, span,
	       count * run->value_bytes);
}

static void scan(const struct run *run, size_t first, size_t most)
{
	if (first < run->count)
		ina_find_exponents(&run->coder,
				   &run->exponents[ina_blocks(first)],
				   run->send + first * run->value_bytes,
				   ina_min(run->count - first, most));
}

/* Exponents are found a batch ahead, so the values come from the cache or not. */
static void encode(const struct run *run, void *span, size_t first,
		   size_t count)
{
	size_t batch = INA_BATCH_CHUNKS * run->chunk;

	if (!first)
		scan(run, 0, batch);
	if (first % batch == 0)
		scan(run, first + batch, batch);
	ina_encode(&run->coder, span, run->send + first * run->value_bytes,
		   first, count, &run->exponents[ina_blocks(first)]);
}

static void decode(const struct run *run, void *span, size_t first,
		   size_t count)
{
	ina_decode(&run->coder, run->recv + first * run->value_bytes, span,
		   first, count, &run->exponents[ina_blocks(first)]);
}

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* In GB/s. */
static double rate(const struct run *run, step_fn *step)
{
	size_t bytes = run->count * run->value_bytes;
	double start = now();

	for (size_t done = 0; done < LARGE_BYTES; done += bytes)
		for (size_t i = 0; i < run->count; i += run->chunk)
			step(run,
			     run->ring + i / run->chunk % INA_SPANS *
						 INA_SPAN_BYTES,
			     i, ina_min(run->count - i, run->chunk));
	return LARGE_BYTES / (now() - start) / 1e9;
}

/* Magnitudes from 2^-8 to 1, of either sign. */
static void fill(const struct run *run)
{
	const struct ina_format *f = &ina_formats[run->coder.type];
	u64 least = (u64)(ina_most_exponent(f) - 9) << f->fraction_bits;
	u64 mask = ina_sign_bit(f) | ((8ULL << f->fraction_bits) - 1);

	for (size_t i = 0; i < run->count; i++)
		ina_put(run->send, i, f->bytes,
			least + (i * 0x9e3779b97f4a7c15ULL >>
					 (64 - 8 * f->bytes) &
				 mask));
}

static void measure(struct run *run, const struct setting *s, size_t bytes,
		    json_t *rows)
{
	double in[2][REPEATS], out[2][REPEATS], encoded, decoded;
	const char *type = ina_formats[s->type].name;
	const char *op = s->op == INA_AVG ? "avg" : "sum";

	run->coder = ina_coder(s->type, s->op, s->bits / 8, 0, s->ranks,
			       ina_vector_ops());
	run->value_bytes = ina_formats[s->type].bytes;
	run->count = bytes / run->value_bytes;
	run->chunk = CHUNK_BYTES / run->coder.word_bytes;
	fill(run);
	for (int i = 0; i < REPEATS; i++) {
		in[0][i] = rate(run, copy_in);
		in[1][i] = rate(run, encode);
		out[1][i] = rate(run, decode);
		out[0][i] = rate(run, copy_out);
	}
	encoded = sort_for_median(in[1], REPEATS);
	decoded = sort_for_median(out[1], REPEATS);
	if (!rows) {
		printf("%-9s %4d %4s %5u %6zuK %9.1f %9.2f %9.1f %9.2f\n", type,
		       s->bits, op, s->ranks, bytes >> 10, encoded,
		       encoded / sort_for_median(in[0], REPEATS), decoded,
		       decoded / sort_for_median(out[0], REPEATS));
		return;
	}
	json_array_append_new(
		rows, json_pack("{ss si ss si sI sf sf sf sf}", "type", type,
				"precision", s->bits, "op", op, "ranks",
				s->ranks, "size", (json_int_t)bytes,
				"encode_gbps", 8 * encoded, "encode_of_memcpy",
				encoded / sort_for_median(in[0], REPEATS),
				"decode_gbps", 8 * decoded, "decode_of_memcpy",
				decoded / sort_for_median(out[0], REPEATS)));
}

int main(int argc, char **argv)
{
	json_t *rows = wants_json(argc, argv, help) ? json_array() : NULL;
	struct run run = {
		.send = allocate(LARGE_BYTES),
		.recv = allocate(LARGE_BYTES),
		.ring = allocate(INA_PIPELINE_RING_BYTES),
		.exponents = allocate(LARGE_BYTES / INA_BLOCK_VALUES),
	};

	if (!rows)
		puts("type      bits   op ranks    size   in GB/s of memcpy  out GB/s of memcpy");
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++) {
		measure(&run, &settings[i], SMALL_BYTES, rows);
		measure(&run, &settings[i], LARGE_BYTES, rows);
	}
	if (rows)
		cli_print_json(json_pack("{sb so}", "vector",
					 !!ina_vector_ops(), "results", rows));
	free(run.send);
	free(run.recv);
	free(run.ring);
	free(run.exponents);
	return cli_finish(0);
}
