// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <math.h>

#include "floats_oracle.h"

const struct oracle_type oracle_types[ORACLE_TYPES] = {
	{ "float16", INA_WORD_FLOAT, 2, 10, 15 },
	{ "bfloat16", INA_WORD_BFLOAT, 2, 7, 127 },
	{ "float32", INA_WORD_FLOAT, 4, 23, 127 },
	{ "float64", INA_WORD_FLOAT, 8, 52, 1023 },
};

u64 oracle_random(u64 *state)
{
	u64 x = *state =
		*state * 6364136223846793005ULL + 1442695040888963407ULL;

	x = (x ^ x >> 31) * 0xd6e8feb86659fd93ULL;
	return x ^ x >> 32;
}

static void store_fields(const struct oracle_type *type, void *word,
			 bool negative, u64 exponent, u64 fraction)
{
	u64 bits = (u64)negative << (8 * type->width - 1) |
		   exponent << type->fraction_bits | fraction;

	memcpy(word, &bits, type->width);
}

double oracle_value(const struct oracle_type *type, const void *word)
{
	u64 bits = 0, one = 1ULL << type->fraction_bits;
	int top = 2 * type->bias + 1, exponent;
	double value;

	memcpy(&bits, word, type->width);
	exponent = bits / one & top;
	if (exponent == top)
		value = bits % one ? NAN : INFINITY;
	else
		value = ldexp(bits % one + (exponent ? one : 0),
			      (exponent ?: 1) - type->bias -
				      type->fraction_bits);
	return bits >> (8 * type->width - 1) ? -value : value;
}

static double largest(const struct oracle_type *type)
{
	return ldexp(2 - ldexp(1, -type->fraction_bits), type->bias);
}

void oracle_store(const struct oracle_type *type, void *word, double value)
{
	u64 one = 1ULL << type->fraction_bits, top = 2 * type->bias + 1, digits;
	double size = fabs(value);
	int exponent;

	if (!isfinite(value))
		return store_fields(type, word, value < 0, top,
				    isnan(value) ? one / 2 : 0);
	exponent = size < ldexp(1, 1 - type->bias) ? 1 - type->bias :
						     ilogb(size);
	digits = rint(ldexp(size, type->fraction_bits - exponent));
	if (ldexp(digits, exponent - type->fraction_bits) > largest(type))
		return store_fields(type, word, value < 0, top, 0);
	store_fields(type, word, signbit(value),
		     exponent + type->bias - 1 + digits / one, digits % one);
}

void oracle_draw(const struct oracle_type *type, void *word,
		 enum oracle_mix mix, u64 *state)
{
	u64 one = 1ULL << type->fraction_bits, top = 2 * type->bias + 1;
	u64 fraction = oracle_random(state) % one,
	    pick = oracle_random(state) >> 1;
	bool negative = oracle_random(state) & 1;
	int apart = type->bias > 50 ? 50 : 12;
	const u64 fields[MIXES][2] = {
		[MIX_CLOSE] = { type->bias - pick % 3, fraction },
		[MIX_TIES] = { type->bias -
				       pick % 3 * (type->fraction_bits / 2 + 1),
			       fraction & (one / 2 | 3) },
		[MIX_TINY] = { pick % 3,
			       fraction >> pick / 3 % type->fraction_bits },
		[MIX_ZEROS] = { 0, pick % 16 == 0 },
		[MIX_HUGE] = { pick % 8 ? top - 1 - pick % 3 : 0, fraction },
		[MIX_LARGEST] = { top - 1, one - 1 },
		[MIX_APART] = { type->bias + (pick % 2 ? apart : -apart),
				fraction },
		[MIX_BITS] = { pick % (top + 1), fraction },
		[MIX_SPECIAL] = { top - (pick % 4 > 0),
				  pick / 4 % 3 ? 0 : fraction },
	};

	store_fields(type, word, negative && mix != MIX_LARGEST, fields[mix][0],
		     fields[mix][1]);
}

/*
 * Rounds to the type in which words are added. A double has more than twice a
 * float's digits, so a sum or quotient of floats is rounded as if only once.
 */
static double rounded(const struct oracle_type *type, double value)
{
	return type->width == 8 ? value : (float)value;
}

static double total(const struct oracle_type *type,
		    const struct ina_float_group *group, size_t at, int scale)
{
	bool mean = group->op == INA_WORD_MEAN;
	double sum = 0;

	for (u32 m = 0; m < group->members; m++) {
		int shift = mean && group->shift ? group->shift[m] : 0;
		double x = rounded(
			type, ldexp(oracle_value(type, group->member[m] + at),
				    shift + scale));

		sum = m ? rounded(type, sum + x) : x;
	}
	return mean ? rounded(type, sum / group->divisor) : sum;
}

static double mean(const struct oracle_type *type,
		   const struct ina_float_group *group, size_t at)
{
	double value = total(type, group, at, 0);
	bool finite = true;

	if (!isfinite(value))
		value = ldexp(total(type, group, at, -17), 17);
	for (u32 m = 0; m < group->members; m++)
		finite &= !!isfinite(oracle_value(type, group->member[m] + at));
	return finite ? copysign(fmin(fabs(value), largest(type)), value) :
			value;
}

static double extreme(const struct oracle_type *type,
		      const struct ina_float_group *group, size_t at)
{
	double best = oracle_value(type, group->member[0] + at);

	for (u32 m = 1; m < group->members && !isnan(best); m++) {
		double x = oracle_value(type, group->member[m] + at);
		bool below = x == best ? !!signbit(x) : x < best;

		if (isnan(x) || below == (group->op == INA_WORD_MIN))
			best = x;
	}
	return best;
}

void oracle_combine(const struct oracle_type *type, void *to,
		    const struct ina_float_group *group, size_t bytes)
{
	for (size_t at = 0; at < bytes; at += type->width)
		oracle_store(
			type, to + at,
			group->op == INA_WORD_SUM  ? total(type, group, at, 0) :
			group->op == INA_WORD_MEAN ? mean(type, group, at) :
						     extreme(type, group, at));
}
