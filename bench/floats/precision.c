// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Rounding errors of sums. One process computes for all ranks, since a sum's bits
 * do not depend on which node adds it.
 */
#include <tools/console/args.h>
#include <tools/console/print.h>
#include <core/floats/floats.h>
#include <err.h>
#include <lib/math/coding.h>
#include <lib/math/convert.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "floats.h"

#define COUNT_MOST (1 << 18)
#define SYNTHETIC_COUNT (1 << 15)
#define SHARDS 8

static const char help[] =
	"Usage: precision [--json]\n"
	"\n"
	"Prints the relative L2 error of a float32 sum over 8, 128 and 256 ranks: as\n"
	"floats, by rings and in fixed point. One process computes for all ranks.\n"
	"INA_GRADIENTS=DIR adds the files step0-rankR.f32 and step600-rankR.f32, for R\n"
	"from 0 to 7, of little-endian float32 values.\n";

struct job {
	u32 ranks;
	size_t count;
	float *input[INA_RANKS_MAX];
	double *exact;
	float *result;
	unsigned short seed[3];
};

static double normal(struct job *job)
{
	double radius = sqrt(-2 * log(1 - erand48(job->seed)));

	return radius * cos(2 * M_PI * erand48(job->seed));
}

/* The sum grows only as the square root of the number of ranks: the hard case. */
static void make_normal(struct job *job, const char *unused)
{
	job->count = SYNTHETIC_COUNT;
	for (u32 rank = 0; rank < job->ranks; rank++)
		for (size_t i = 0; i < job->count; i++)
			job->input[rank][i] = (float)normal(job);
}

/* Each index has a scale of its own, and a mean of a tenth of its noise. */
static void make_heavy(struct job *job, const char *unused)
{
	job->count = SYNTHETIC_COUNT;
	for (size_t i = 0; i < job->count; i++) {
		double scale = exp(2 * normal(job)), mean = normal(job) / 10;

		for (u32 rank = 0; rank < job->ranks; rank++)
			job->input[rank][i] =
				(float)(scale * (mean + normal(job)));
	}
}

static void read_shard(struct job *job, const char *step, u32 rank)
{
	char path[PATH_MAX];
	struct stat status;
	size_t count;
	FILE *file;

	snprintf(path, sizeof(path), "%s/%s-rank%u.f32",
		 getenv("INA_GRADIENTS"), step, rank);
	file = fopen(path, "rb");
	if (!file || fstat(fileno(file), &status))
		err(EXIT_USAGE, "INA_GRADIENTS: %s", path);
	count = fread(job->input[rank], sizeof(float), COUNT_MOST, file);
	fclose(file);
	if (!count || (off_t)(count * sizeof(float)) != status.st_size ||
	    (rank && count != job->count))
		errx(EXIT_USAGE,
		     "%s: each rank's file needs the same number of float32 values, from 1 to %d",
		     path, COUNT_MOST);
	for (size_t i = 0; i < count; i++)
		if (!isfinite(job->input[rank][i]))
			errx(EXIT_USAGE, "%s: value %zu is not finite", path,
			     i);
	job->count = count;
}

/* Further ranks repeat the files, each with a factor from 0.5 to 1.5. */
static void make_real(struct job *job, const char *step)
{
	for (u32 rank = 0; rank < SHARDS; rank++)
		read_shard(job, step, rank);
	for (u32 rank = SHARDS; rank < job->ranks; rank++) {
		float factor = (float)(0.5 + erand48(job->seed));

		for (size_t i = 0; i < job->count; i++)
			job->input[rank][i] =
				factor * job->input[rank % SHARDS][i];
	}
}

static void find_common_exponents(const struct job *job,
				  const struct ina_coder *coder, s16 *exponents)
{
	s16 own[COUNT_MOST / INA_BLOCK_VALUES];

	for (u32 rank = 0; rank < job->ranks; rank++) {
		ina_find_exponents(coder, own, job->input[rank], job->count);
		for (size_t i = 0; i < ina_blocks(job->count); i++)
			if (!rank || own[i] > exponents[i])
				exponents[i] = own[i];
	}
}

static void by_fixed_point(struct job *job, int bits)
{
	static u64 words[COUNT_MOST], sums[COUNT_MOST];
	s16 exponents[COUNT_MOST / INA_BLOCK_VALUES];
	struct ina_coder coder = {};
	int width = bits / 8;

	memset(sums, 0, sizeof(sums));
	for (u32 rank = 0; rank < job->ranks; rank++) {
		coder = ina_coder(INA_FLOAT32, INA_SUM, width, rank, job->ranks,
				  ina_vector_ops());
		if (!rank)
			find_common_exponents(job, &coder, exponents);
		ina_encode(&coder, words, job->input[rank], 0, job->count,
			   exponents);
		for (size_t i = 0; i < job->count; i++)
			ina_put(sums, i, width,
				ina_get(sums, i, width) +
					ina_get(words, i, width));
	}
	ina_decode(&coder, job->result, sums, 0, job->count, exponents);
}

/* All ranks are one group, as with one rank on each host and no tree of switches. */
static void by_floats(struct job *job, int bits)
{
	static float words[INA_RANKS_MAX][COUNT_MOST];
	enum ina_type wire = bits == 16 ? INA_BFLOAT16 : INA_FLOAT32;
	const void *member[INA_RANKS_MAX];
	const struct ina_float_group group = {
		.member = member,
		.members = job->ranks,
		.type = bits == 16 ? INA_WORD_BFLOAT : INA_WORD_FLOAT,
		.width = bits / 8,
		.op = INA_WORD_SUM,
	};

	for (u32 rank = 0; rank < job->ranks; rank++) {
		ina_floats_convert(words[rank], wire, job->input[rank],
				   INA_FLOAT32, job->count);
		member[rank] = words[rank];
	}
	ina_floats_combine(words[0], &group, job->count * group.width);
	ina_floats_convert(job->result, INA_FLOAT32, words[0], wire,
			   job->count);
}

/* Rounds to the upper @bits of a float32, to nearest even. */
static float narrow(float value, int bits)
{
	u32 word = ina_get(&value, 0, sizeof(value)), lost = 32 - bits;

	if (lost)
		word += (1U << (lost - 1)) - 1 + (word >> lost & 1);
	ina_put(&value, 0, sizeof(value), word >> lost << lost);
	return value;
}

/* Each rank begins the sum of one n-th of the tensor, and each hop rounds. */
static void by_ring(struct job *job, int bits)
{
	memset(job->result, 0, job->count * sizeof(float));
	for (u32 hop = 0; hop < job->ranks; hop++)
		for (size_t i = 0; i < job->count; i++) {
			u32 rank = (i * job->ranks / job->count + hop) %
				   job->ranks;
			float term = narrow(job->input[rank][i], bits);

			job->result[i] = narrow(job->result[i] + term, bits);
		}
}

static const struct method {
	const char *name;
	void (*sum)(struct job *job, int bits);
	int bits;
} methods[] = {
	{ "float32", by_floats, 32 },	   { "float32_ring", by_ring, 32 },
	{ "bfloat16", by_floats, 16 },	   { "bfloat16_ring", by_ring, 16 },
	{ "fixed32", by_fixed_point, 32 }, { "fixed16", by_fixed_point, 16 },
};

static const struct data {
	const char *name;
	void (*make)(struct job *job, const char *name);
} data_sets[] = {
	{ "normal", make_normal },
	{ "heavy-tailed", make_heavy },
	{ "step0", make_real },
	{ "step600", make_real },
};

static double relative_error(const struct job *job)
{
	double off = 0, whole = 0;

	for (size_t i = 0; i < job->count; i++) {
		off += pow(job->result[i] - job->exact[i], 2);
		whole += pow(job->exact[i], 2);
	}
	return off ? sqrt(off / whole) : 0;
}

static json_t *measure(struct job *job, const struct data *data, u32 ranks)
{
	json_t *errors = json_object();

	job->ranks = ranks;
	data->make(job, data->name);
	memset(job->exact, 0, job->count * sizeof(double));
	for (u32 rank = 0; rank < ranks; rank++)
		for (size_t i = 0; i < job->count; i++)
			job->exact[i] += job->input[rank][i];
	for (size_t i = 0; i < ARRAY_SIZE(methods); i++) {
		methods[i].sum(job, methods[i].bits);
		json_object_set_new(errors, methods[i].name,
				    json_real(relative_error(job)));
	}
	return json_pack("{ss si so}", "data", data->name, "ranks", ranks,
			 "error", errors);
}

static void print_table(json_t *rows)
{
	json_t *row, *error;
	const char *name;
	size_t i;

	printf("%-12s %5s", "data", "ranks");
	for (i = 0; i < ARRAY_SIZE(methods); i++)
		printf(" %13s", methods[i].name);
	json_array_foreach(rows, i, row) {
		printf("\n%-12s %5lld",
		       json_string_value(json_object_get(row, "data")),
		       json_integer_value(json_object_get(row, "ranks")));
		json_object_foreach(json_object_get(row, "error"), name, error)
			printf(" %13.1e", json_real_value(error));
	}
	putchar('\n');
}

int main(int argc, char **argv)
{
	static const u32 sizes[] = { 8, 128, 256 };
	static float inputs[INA_RANKS_MAX][COUNT_MOST], result[COUNT_MOST];
	static double exact[COUNT_MOST];
	struct job job = { .exact = exact, .result = result, .seed = { 1 } };
	const char *folder = getenv("INA_GRADIENTS");
	bool json = wants_json(argc, argv, help), real = folder && *folder;
	json_t *rows = json_array();

	for (u32 rank = 0; rank < INA_RANKS_MAX; rank++)
		job.input[rank] = inputs[rank];
	if (!real)
		warnx("skipping real gradients: INA_GRADIENTS is not set");
	for (size_t i = 0; i < ARRAY_SIZE(data_sets); i++) {
		if (data_sets[i].make == make_real && !real)
			continue;
		for (size_t j = 0; j < ARRAY_SIZE(sizes); j++)
			json_array_append_new(rows, measure(&job, &data_sets[i],
							    sizes[j]));
	}
	if (json)
		cli_print_json(json_pack("{sO}", "results", rows));
	else
		print_table(rows);
	json_decref(rows);
	return cli_finish(0);
}
