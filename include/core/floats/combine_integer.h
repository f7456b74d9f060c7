/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * ina_floats_combine() in integer arithmetic, for where no vector unit can be
 * used. It has the bits of IEEE 754 arithmetic that rounds to nearest.
 */
#ifndef INA_CORE_FLOATS_COMBINE_INTEGER_H
#define INA_CORE_FLOATS_COMBINE_INTEGER_H

#include "format.h"

#ifdef __KERNEL__
#include <linux/math64.h>
#define ina_soft_quotient(dividend, divisor) div_u64(dividend, divisor)
#else
#define ina_soft_quotient(dividend, divisor) ((dividend) / (divisor))
#endif

/* A finite magnitude: @digits times 2 to the power @exponent. */
struct ina_soft {
	u64 digits;
	int exponent;
};

INA_PER_FORMAT u64 ina_soft_load(enum ina_float f, const void *from)
{
	u64 bits = 0;

	__builtin_memcpy(&bits, from, ina_float_width(f));
	return bits;
}

INA_PER_FORMAT void ina_soft_store(enum ina_float f, void *to, u64 bits)
{
	__builtin_memcpy(to, &bits, ina_float_width(f));
}

INA_PER_FORMAT bool ina_soft_finite(enum ina_float f, u64 bits)
{
	return ina_float_abs(f, bits) < ina_float_infinity(f);
}

INA_PER_FORMAT bool ina_soft_is_nan(enum ina_float f, u64 bits)
{
	return ina_float_abs(f, bits) > ina_float_infinity(f);
}

/* The exponent of the smallest denormal. */
INA_PER_FORMAT int ina_soft_least(enum ina_float f)
{
	return 1 - ina_float_bias(f) - (int)f;
}

INA_PER_FORMAT struct ina_soft ina_soft_unpack(enum ina_float f, u64 bits)
{
	u64 field = ina_float_abs(f, bits) >> f;
	u64 above = field - !!field;

	return (struct ina_soft){ ina_float_abs(f, bits) - (above << f),
				  ina_soft_least(f) + (int)above };
}

/* Shifts right, and sets the lowest bit if any set bit was shifted out. */
INA_PER_FORMAT u64 ina_soft_sticky(u64 digits, u32 shift)
{
	shift = ina_min(shift, 63);
	return digits >> shift | ((digits & ((1ULL << shift) - 1)) != 0);
}

/* The bits of the nearest magnitude, ties to even; it may be infinity. */
INA_PER_FORMAT u64 ina_soft_round(enum ina_float f, struct ina_soft x)
{
	int last, drop;
	u64 bits;

	if (!x.digits)
		return 0;
	last = x.exponent + 63 - __builtin_clzll(x.digits) - (int)f;
	if (last < ina_soft_least(f))
		last = ina_soft_least(f);
	/* Keep two bits below the last digit: the half, and a sticky bit. */
	drop = last - 2 - x.exponent;
	bits = drop < 0 ? x.digits << -drop : ina_soft_sticky(x.digits, drop);
	bits = (bits + 1 + (bits >> 2 & 1)) >> 2;
	bits += (u64)(last - ina_soft_least(f)) << f;
	return ina_min(bits, ina_float_infinity(f));
}

/**
 * ina_soft_convert() - scale a float and convert it, in integer arithmetic
 * @to: the result's format
 * @from: the format of @bits
 * @bits: the value
 * @exponent: the power of 2 to multiply by
 *
 * Return: the result's bits.
 */
INA_PER_FORMAT u64 ina_soft_convert(enum ina_float to, enum ina_float from,
				    u64 bits, int exponent)
{
	u64 sign = bits & ina_float_sign(from) ? ina_float_sign(to) : 0;
	struct ina_soft x = ina_soft_unpack(from, bits);

	if (ina_soft_is_nan(from, bits))
		return ina_float_nan(to);
	if (to == from && !exponent)
		return bits;
	if (!ina_soft_finite(from, bits))
		return sign | ina_float_infinity(to);
	x.exponent += exponent;
	return sign | ina_soft_round(to, x);
}

INA_PER_FORMAT u64 ina_soft_add(enum ina_float f, u64 a, u64 b)
{
	u64 large = ina_float_abs(f, a) < ina_float_abs(f, b) ? b : a;
	u64 small = a ^ b ^ large, sign = ina_float_sign(f), addend;
	struct ina_soft x = ina_soft_unpack(f, large);
	struct ina_soft y = ina_soft_unpack(f, small);
	const int guard = 8;

	if ((a ^ b) == sign)
		return ina_soft_finite(f, a) ? 0 : ina_float_nan(f);
	if (!ina_soft_finite(f, large))
		return large;
	addend = ina_soft_sticky(y.digits << guard, x.exponent - y.exponent);
	x.digits = (x.digits << guard) + ((a ^ b) & sign ? -addend : addend);
	x.exponent -= guard;
	return (large & sign) | ina_soft_round(f, x);
}

INA_PER_FORMAT u64 ina_soft_divide(enum ina_float f, u64 bits, u32 divisor)
{
	struct ina_soft x = ina_soft_unpack(f, bits);
	int room = __builtin_clzll(x.digits | 1);
	u64 dividend = x.digits << room;

	if (!ina_soft_finite(f, bits))
		return bits;
	x.digits = ina_soft_quotient(dividend, divisor);
	x.digits |= x.digits * divisor != dividend;
	x.exponent -= room;
	return (bits & ina_float_sign(f)) | ina_soft_round(f, x);
}

/* The sum or mean at byte @at, times 2^@exponent, not yet rounded to format @f. */
INA_PER_FORMAT u64 ina_soft_total(enum ina_float f,
				  const struct ina_float_group *group,
				  size_t at, int exponent)
{
	const enum ina_float wide = ina_float_wide(f);
	bool mean = group->op == INA_WORD_MEAN;
	u64 sum = 0;

	for (u32 m = 0; m < group->members; m++) {
		int shift = mean && group->shift ? group->shift[m] : 0;
		u64 word = ina_soft_load(f, group->member[m] + at);

		word = ina_soft_convert(wide, f, word, shift + exponent);
		sum = m ? ina_soft_add(wide, sum, word) : word;
	}
	return mean ? ina_soft_divide(wide, sum, group->divisor) : sum;
}

INA_PER_FORMAT u64 ina_soft_sum(enum ina_float f,
				const struct ina_float_group *group, size_t at)
{
	const enum ina_float wide = ina_float_wide(f);
	u64 total = ina_soft_total(f, group, at, 0);
	u64 word = ina_soft_convert(f, wide, total, 0);

	if (group->op != INA_WORD_MEAN || ina_soft_finite(f, word))
		return word;
	if (!ina_soft_finite(wide, total)) {
		total = ina_soft_total(f, group, at, -INA_MEAN_HEADROOM);
		word = ina_soft_convert(f, wide, total, INA_MEAN_HEADROOM);
	}
	/* The largest finite magnitude is one below infinity. */
	return word -
	       (ina_soft_finite(wide, total) && !ina_soft_finite(f, word));
}

INA_PER_FORMAT u64 ina_soft_extreme(enum ina_float f,
				    const struct ina_float_group *group,
				    size_t at)
{
	u64 best = 0, best_key = 0, sign = ina_float_sign(f);

	for (u32 m = 0; m < group->members; m++) {
		u64 word = ina_soft_load(f, group->member[m] + at);
		u64 key = word & sign ? ina_float_abs(f, ~word) : word | sign;

		if (ina_soft_is_nan(f, word))
			return ina_float_nan(f);
		if (group->op == INA_WORD_MIN)
			key = ~key;
		if (key > best_key) {
			best_key = key;
			best = word;
		}
	}
	return best;
}

INA_PER_FORMAT void ina_soft_combine_as(enum ina_float f, void *to,
					const struct ina_float_group *group,
					size_t bytes)
{
	bool extreme = group->op == INA_WORD_MIN || group->op == INA_WORD_MAX;

	for (size_t at = 0; at < bytes; at += ina_float_width(f))
		ina_soft_store(f, to + at,
			       extreme ? ina_soft_extreme(f, group, at) :
					 ina_soft_sum(f, group, at));
}

/**
 * ina_soft_combine() - combine a group's floats, in integer arithmetic
 * @to: receives the result
 * @group: the operands, their type and the operation
 * @bytes: the length of each operand
 */
INA_INLINE void ina_soft_combine(void *to, const struct ina_float_group *group,
				 size_t bytes)
{
	ina_float_dispatch(ina_float_of(group), ina_soft_combine_as, to, group,
			   bytes);
}

#endif /* INA_CORE_FLOATS_COMBINE_INTEGER_H */
