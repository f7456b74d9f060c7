// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <math.h>

#include "values.h"

/* As documented; libina's own constant is what is being tested. */
#define BLOCK 256

u64 scramble(u64 x)
{
	for (int i = 0; i < 3; i++)
		x = (x + 1 + (x >> 29)) * 0xd1342543de82ef95ULL;
	return x ^ x >> 32;
}

u64 hash_bytes(const void *data, size_t bytes)
{
	u64 hash = bytes;

	for (size_t i = 0; i < bytes; i += sizeof(u64)) {
		u64 word = 0;

		memcpy(&word, data + i, ina_min(bytes - i, sizeof(word)));
		hash = scramble(hash ^ word);
	}
	return hash;
}

/* The distance from a finite value to the next larger. */
static long double spacing(const struct ina_format *f, u64 bits)
{
	int field = ina_magnitude(f, bits) >> f->fraction_bits;

	return ldexpl(1, ina_least_exponent(f) + (field ? field - 1 : 0));
}

long double float_value(enum ina_type type, u64 bits)
{
	const struct ina_format *f = &ina_formats[type];
	u64 magnitude = ina_magnitude(f, bits), one = 1ULL << f->fraction_bits;
	union {
		u64 bits;
		float narrow;
		double wide;
	} native = { type == INA_BFLOAT16 ? bits << 16 : bits };
	long double value;

	if (type != INA_FLOAT16)
		return type == INA_FLOAT64 ? native.wide : native.narrow;
	if (magnitude >= ina_infinity(f))
		value = magnitude == ina_infinity(f) ? INFINITY : NAN;
	else
		value = (magnitude % one + (magnitude >= one ? one : 0)) *
			spacing(f, bits);
	return bits & ina_sign_bit(f) ? -value : value;
}

static u64 float_magnitude(const struct ina_format *f, enum flavor flavor,
			   size_t i, u64 dice, u64 random)
{
	u64 fraction = random % (1ULL << f->fraction_bits);
	int bias = ina_most_exponent(f) - 1, reach;

	switch (flavor) {
	case ANY_BITS:
	case ONE_RANK:
		return ina_magnitude(f, random);
	case FAR_APART:
		reach = bias > 50 ? 50 : 7;
		return (u64)(i % 2 ? bias + reach : bias - reach)
			       << f->fraction_bits |
		       fraction;
	case ZEROS:
		return 0;
	case DENORMALS:
		return fraction >> dice % f->fraction_bits;
	case LARGEST:
		return dice % 3 ?
			       ina_infinity(f) - 1 - dice / 3 % 2 * fraction :
			       0;
	case SPECIALS:
		if (dice % 53 < 3)
			return ina_infinity(f) | (dice % 53 ? 0 : fraction | 1);
		break;
	default:
		break;
	}
	if (dice % 3 == 0)
		return 0;
	return (bias - dice / 3 % ina_min(bias, 33)) << f->fraction_bits |
	       fraction;
}

u64 tensor_bits(const struct tensor *t, int rank, size_t i)
{
	const struct ina_format *f = &ina_formats[t->type];
	u64 random = scramble((t->seed << 48) + ((u64)rank << 40) + i);
	u64 dice = scramble(random), sign = ina_sign_bit(f);
	u64 magnitude;

	if (t->flavor == ONE_RANK && rank != 1)
		return 0;
	if (!f->fraction_bits) {
		if (t->flavor == LARGEST)
			return sign - i % 2;
		return random & (2 * sign - 1);
	}
	magnitude = float_magnitude(f, t->flavor, i, dice >> 1, random);
	/* Blocks differ in scale, so that a misplaced exponent shows. */
	if (t->flavor == GRADIENTS && magnitude)
		magnitude += scramble(i / BLOCK) % 8 << f->fraction_bits;
	return dice % 2 * sign | magnitude;
}

int tensor_word_bits(const struct tensor *t)
{
	int bits = 8 * ina_formats[t->type].bytes;

	return t->precision ?: t->fixed && bits < 32 ? 32 : bits;
}

enum ina_type tensor_wire_type(const struct tensor *t)
{
	int bits = tensor_word_bits(t);

	if (bits == 16)
		return t->type == INA_FLOAT16 ? INA_FLOAT16 : INA_BFLOAT16;
	return bits == 32 ? INA_FLOAT32 : INA_FLOAT64;
}

size_t tensor_bytes(const struct tensor *t)
{
	return t->count * ina_formats[t->type].bytes;
}

void tensor_fill(const struct tensor *t, int rank, void *values)
{
	for (size_t i = 0; i < t->count; i++)
		ina_put(values, i, ina_formats[t->type].bytes,
			tensor_bits(t, rank, i));
}

static bool integer_is_right(const struct tensor *t, size_t i, s64 got)
{
	bool narrow = t->type == INA_INT32;
	__int128 want = 0;

	for (int rank = 0; rank < t->ranks; rank++) {
		u64 bits = tensor_bits(t, rank, i);
		s64 value = narrow ? (s32)bits : (s64)bits;

		if (t->op == INA_SUM || t->op == INA_AVG)
			want += value;
		else if (!rank || (t->op == INA_MIN) == (value < want))
			want = value;
	}
	if (t->op == INA_AVG)
		want /= t->ranks;
	return got == (narrow ? (s32)want : (s64)want);
}

/* Of the ranks' values of one element. */
struct element {
	long double want; /* their sum, min or max */
	long double magnitudes; /* the sum of the finite ones' */
};

/* Returns the largest finite magnitude among the block's inputs. */
static long double reduce_block(const struct tensor *t, size_t first,
				struct element block[BLOCK])
{
	long double largest = 0;

	for (size_t i = 0; i < BLOCK && first + i < t->count; i++) {
		struct element *e = &block[i];

		*e = (struct element){};
		for (int rank = 0; rank < t->ranks; rank++) {
			long double value = float_value(
				t->type, tensor_bits(t, rank, first + i));

			if (isfinite(value) && fabsl(value) > largest)
				largest = fabsl(value);
			if (isfinite(value))
				e->magnitudes += fabsl(value);
			if (t->op == INA_SUM || t->op == INA_AVG)
				e->want += value;
			else if (!rank || isnan(value) ||
				 (t->op == INA_MIN ? value < e->want :
						     value > e->want))
				e->want = value;
		}
	}
	return largest;
}

static long double largest_value(enum ina_type type)
{
	return float_value(type, ina_infinity(&ina_formats[type]) - 1);
}

static bool fixed_is_right(const struct tensor *t, u64 bits, long double want,
			   long double largest)
{
	long double most = largest_value(t->type);
	long double got = float_value(t->type, bits);
	long double bound =
		ldexpl(largest * t->ranks * t->ranks, 2 - tensor_word_bits(t));
	const struct ina_format *f = &ina_formats[t->type];

	if (isnan(want))
		return isnan(got);
	if (isinf(want))
		return got == want;
	if (t->op == INA_AVG) {
		want /= t->ranks;
		bound /= t->ranks;
	}
	if (isinf(got))
		return got > 0 ? want > most : want < -most;
	/* A sum that may fit stays finite, which can double the distance. */
	if (fabsl(got) == most)
		bound *= 2;
	return fabsl(got - want) <= bound + spacing(f, bits) / 2;
}

/*
 * With n ranks: n rounding units of the element's own magnitudes. A narrower
 * wire has its own unit, and rounds each input too. What is divided or narrowed
 * may also lose half of the smallest denormal in each rounding.
 */
static bool native_is_right(const struct tensor *t, u64 bits, struct element e)
{
	long double got = float_value(t->type, bits), bound;
	enum ina_type wire = tensor_wire_type(t);
	bool narrowed = ina_formats[wire].bytes < ina_formats[t->type].bytes;
	enum ina_type coarser = narrowed ? wire : t->type;
	const struct ina_format *f = &ina_formats[coarser];
	int divisor = t->op == INA_AVG ? t->ranks : 1;
	bool may_overflow;

	bound = ldexpl((t->ranks + narrowed) * e.magnitudes,
		       -f->fraction_bits - 1);
	may_overflow = (t->op == INA_SUM || narrowed) &&
		       e.magnitudes + bound > largest_value(coarser);
	if (isnan(e.want))
		return isnan(got);
	if (!isfinite(got) && may_overflow)
		return true;
	if (isinf(e.want))
		return got == e.want;
	bound /= divisor;
	if (t->op == INA_AVG || narrowed)
		bound += t->ranks * spacing(f, 0);
	return fabsl(got - e.want / divisor) <= bound;
}

static bool float_is_right(const struct tensor *t, u64 bits, struct element e,
			   long double largest)
{
	long double got = float_value(t->type, bits);

	if (t->op == INA_MIN || t->op == INA_MAX)
		return isnan(e.want) ? isnan(got) : got == e.want;
	return t->fixed ? fixed_is_right(t, bits, e.want, largest) :
			  native_is_right(t, bits, e);
}

bool tensor_is_result(const struct tensor *t, const void *result)
{
	long double largest = 0;
	const struct ina_format *f = &ina_formats[t->type];
	struct element block[BLOCK] = {};

	for (size_t i = 0; i < t->count; i++) {
		u64 bits = ina_get(result, i, f->bytes);

		if (f->fraction_bits && i % BLOCK == 0)
			largest = reduce_block(t, i, block);
		if (f->fraction_bits ?
			    float_is_right(t, bits, block[i % BLOCK], largest) :
			    integer_is_right(
				    t, i, ina_get_signed(result, i, f->bytes)))
			continue;
		fprintf(stderr,
			"# %s, op %d, flavor %d, %d ranks: value %zu of %zu is wrong: %#llx\n",
			f->name, t->op, t->flavor, t->ranks, i, t->count, bits);
		return false;
	}
	return true;
}
