// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The values that are reduced. Rank r's value i is
 *
 *     scale(i) * (base(i) + offset((r + turn(i)) mod ranks))
 *
 * so the result is known without a loop over ranks, and the rank that holds the
 * least or the greatest changes with i. Bases and offsets are integers small
 * enough that the type holds each value, and float32 every partial sum. A
 * float's scale is a power of two, so that neighbours lie far apart and each
 * must be right at its own size.
 */
#include <math.h>
#include <stdlib.h>

#include "bench.h"

#define OFFSETS 16
#define NARROW_BASES 128
#define WIDE_BASES 32768
/* Puts bits in both halves of a 64-bit integer. */
#define INT64_SCALE 0x10000001
/* Floats are scaled down by at most so many bits, so that no mean is subnormal. */
#define FLOAT16_SPREAD 6
#define FLOAT_SPREAD 100
#define ZERO_RUN_BYTES (64 << 10)
#define GOLDEN_RATIO 0x9e3779b97f4a7c15ULL

const struct bench_type bench_types[BENCH_TYPES] = {
	[INA_INT32] = { "int32", "int32", 4, 0 },
	[INA_INT64] = { "int64", "int64", 8, 0 },
	[INA_FLOAT16] = { "half", "float16", 2, 10 },
	[INA_BFLOAT16] = { "bfloat16", "bfloat16", 2, 7 },
	[INA_FLOAT32] = { "float", "float32", 4, 23 },
	[INA_FLOAT64] = { "double", "float64", 8, 52 },
};

const char *const bench_collective_names[] = {
	[BENCH_ALLREDUCE] = "allreduce",
	[BENCH_BROADCAST] = "broadcast",
	[BENCH_REDUCE] = "reduce",
	NULL,
};

static uint32_t scramble(size_t index, unsigned int round)
{
	uint64_t x = (2 * index + round + 1) * GOLDEN_RATIO;

	return ((x ^ x >> 29) * GOLDEN_RATIO) >> 32;
}

/*
 * Whether @index is in a run of zeros. Multiples of the golden ratio spread the
 * runs evenly, but with no period.
 */
static bool is_zero(const struct bench_case *what, double zeros, size_t index)
{
	uint64_t run = index * bench_types[what->type].size / ZERO_RUN_BYTES;

	return zeros &&
	       (double)((run + 1) * GOLDEN_RATIO >> 32) < zeros * 0x1p32;
}

static int bases(enum ina_type type)
{
	return bench_types[type].size == 2 ? NARROW_BASES : WIDE_BASES;
}

static int base(enum ina_type type, uint32_t random)
{
	return (int)(random & (bases(type) - 1)) - bases(type) / 2;
}

/* Block fixed point is accurate only for values of like size, so it gets no spread. */
static double scale(const struct bench_peer *peer, enum ina_type type,
		    uint32_t random)
{
	int most = type == INA_FLOAT16 ? FLOAT16_SPREAD : FLOAT_SPREAD;
	int half = (random >> 24) * (most / 2 + 1) >> 8;

	if (!bench_types[type].fraction_bits || peer->fixed)
		return type == INA_INT64 ? INT64_SCALE : 1;
	return 1 / ((double)(1LL << half) * (double)(1LL << half));
}

/* For values that the type holds exactly, as a normal number or zero. */
static uint16_t to_16_bits(double value, int fraction_bits)
{
	int bias = (1 << (14 - fraction_bits)) - 1, exponent;
	double fraction = 2 * frexp(fabs(value), &exponent) - 1;

	if (!value)
		return 0;
	return (value < 0) << 15 | (exponent - 1 + bias) << fraction_bits |
	       (int)ldexp(fraction, fraction_bits);
}

static double from_16_bits(uint16_t bits, int fraction_bits)
{
	int bias = (1 << (14 - fraction_bits)) - 1, one = 1 << fraction_bits;
	int exponent = (bits & 0x7fff) >> fraction_bits;
	int significand = (bits & (one - 1)) | (exponent ? one : 0);

	if (exponent == 2 * bias + 1)
		return NAN;
	return ldexp(bits >> 15 ? -significand : significand,
		     (exponent ?: 1) - bias - fraction_bits);
}

static void store(void *values, size_t i, enum ina_type type, double value)
{
	switch (type) {
	case INA_INT32:
		((int32_t *)values)[i] = (int32_t)value;
		break;
	case INA_INT64:
		((int64_t *)values)[i] = (int64_t)value;
		break;
	case INA_FLOAT32:
		((float *)values)[i] = (float)value;
		break;
	case INA_FLOAT64:
		((double *)values)[i] = value;
		break;
	default:
		((uint16_t *)values)[i] =
			to_16_bits(value, bench_types[type].fraction_bits);
	}
}

static double load(const void *values, size_t i, enum ina_type type)
{
	switch (type) {
	case INA_INT32:
		return ((const int32_t *)values)[i];
	case INA_INT64:
		return (double)((const int64_t *)values)[i];
	case INA_FLOAT32:
		return ((const float *)values)[i];
	case INA_FLOAT64:
		return ((const double *)values)[i];
	default:
		return from_16_bits(((const uint16_t *)values)[i],
				    bench_types[type].fraction_bits);
	}
}

void bench_fill(const struct bench_peer *peer, const struct bench_case *what,
		struct bench_values values, void *send)
{
	for (size_t i = 0; i < what->count; i++) {
		uint32_t random = scramble(i, values.round);
		int offset =
			(peer->rank + (random >> 16)) % peer->size % OFFSETS;
		double value = scale(peer, what->type, random) *
			       (base(what->type, random) + offset);

		store(send, i, what->type,
		      is_zero(what, values.zeros, i) ? 0 : value);
	}
}

static double expected(const struct bench_case *what, double unit,
		       double base_value, unsigned int ranks,
		       unsigned int offsets)
{
	double sum = unit * (base_value * ranks + offsets);

	switch (what->op) {
	case INA_MIN:
		return unit * base_value;
	case INA_MAX:
		return unit *
		       (base_value + (ranks < OFFSETS ? ranks : OFFSETS) - 1);
	case INA_AVG:
		return bench_types[what->type].fraction_bits ?
			       sum / ranks :
			       trunc(sum / ranks);
	default:
		return sum;
	}
}

/* The relative error of the coarsest rounding on the way to a result; 0 if none. */
static double rounding_unit(const struct bench_peer *peer,
			    const struct bench_case *what)
{
	const struct bench_type *type = &bench_types[what->type];

	if (!type->fraction_bits || what->op == INA_MIN || what->op == INA_MAX)
		return 0;
	if (!peer->fixed && peer->precision && peer->precision < 8 * type->size)
		type = &bench_types[peer->precision == 16 ? INA_BFLOAT16 :
							    INA_FLOAT32];
	if (what->op == INA_SUM && type->size > 2)
		return 0;
	return ldexp(1, -(int)type->fraction_bits - 1);
}

/* The sum of the magnitudes of all ranks' values, before they are scaled. */
static double magnitudes(int base_value, unsigned int ranks)
{
	int sum = 0;

	for (unsigned int offset = 0; offset < OFFSETS; offset++)
		sum += abs(base_value + (int)offset) *
		       ((ranks + OFFSETS - 1 - offset) / OFFSETS);
	return sum;
}

/* The error bound of 16-bit fixed point. Wider words hold these values exactly. */
static double coding_error(const struct bench_peer *peer,
			   const struct bench_case *what)
{
	double largest = bases(what->type) / 2.0 + OFFSETS;
	double of_mean = ldexp(largest * peer->size, -14);

	if (peer->precision != 16 || !bench_types[what->type].fraction_bits ||
	    what->op == INA_MIN || what->op == INA_MAX)
		return 0;
	return what->op == INA_AVG ? of_mean : of_mean * peer->size;
}

/* With n ranks, a value may be off by n rounding units of its own magnitudes. */
uint64_t bench_count_wrong(const struct bench_peer *peer,
			   const struct bench_case *what,
			   struct bench_values values, const void *recv)
{
	double unit = rounding_unit(peer, what),
	       lost = coding_error(peer, what);
	double units = what->op == INA_AVG ? unit : unit * peer->size;
	unsigned int offsets = 0;
	uint64_t right = 0;

	for (unsigned int rank = 0; rank < peer->size; rank++)
		offsets += rank % OFFSETS;
	for (size_t i = 0; i < what->count; i++) {
		uint32_t random = scramble(i, values.round);
		double factor = scale(peer, what->type, random), allowed = 0;
		int base_value = base(what->type, random);
		double want =
			expected(what, factor, base_value, peer->size, offsets);

		if (is_zero(what, values.zeros, i))
			want = 0;
		else if (peer->fixed)
			allowed = lost + 2 * unit * (fabs(want) + lost);
		else if (unit)
			allowed = units * factor *
				  magnitudes(base_value, peer->size);
		right += fabs(load(recv, i, what->type) - want) <= allowed;
	}
	return what->count - right;
}
