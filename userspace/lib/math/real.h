/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Floats taken apart and put together by integer arithmetic, on which the
 * caller's rounding mode and flush-to-zero setting have no effect.
 */
#ifndef INA_LIB_MATH_REAL_H
#define INA_LIB_MATH_REAL_H

#include "format.h"

/* digits * 2^exponent, with digits at most 2^63. */
struct ina_real {
	u64 digits;
	int exponent;
	bool negative;
};

/* These combine by OR as the values do by addition. */
enum ina_special {
	INA_FINITE,
	INA_PLUS_INFINITY,
	INA_MINUS_INFINITY,
	INA_NAN,
};

INA_SPECIALIZE enum ina_special ina_classify(const struct ina_format *f,
					     u64 bits)
{
	if (ina_magnitude(f, bits) < ina_infinity(f))
		return INA_FINITE;
	if (ina_magnitude(f, bits) > ina_infinity(f))
		return INA_NAN;
	return bits & ina_sign_bit(f) ? INA_MINUS_INFINITY : INA_PLUS_INFINITY;
}

INA_SPECIALIZE u64 ina_special_bits(const struct ina_format *f,
				    enum ina_special special)
{
	if (special == INA_NAN)
		return ina_infinity(f) | 1ULL << (f->fraction_bits - 1);
	if (special == INA_MINUS_INFINITY)
		return ina_infinity(f) | ina_sign_bit(f);
	return ina_infinity(f);
}

INA_SPECIALIZE int ina_bit_length(u64 value)
{
	return 64 - __builtin_clzll(value | 1) - !value;
}

/* @bits are those of a finite value. */
INA_SPECIALIZE struct ina_real ina_unpack(const struct ina_format *f, u64 bits)
{
	u64 magnitude = ina_magnitude(f, bits);
	u64 binade = ina_max(magnitude >> f->fraction_bits, 1) - 1;

	return (struct ina_real){
		.digits = magnitude - (binade << f->fraction_bits),
		.exponent = ina_least_exponent(f) + (int)binade,
		.negative = bits & ina_sign_bit(f),
	};
}

/* How many times 2^unit is in |x|, to the nearest and ties to even. */
INA_SPECIALIZE u64 ina_round(struct ina_real x, int unit)
{
	int shift = unit - x.exponent;
	u64 odd;

	if (shift <= 0)
		return x.digits << (-shift & 63);
	if (shift >= 64)
		return 0;
	odd = x.digits >> shift & 1;
	return (x.digits + (1ULL << (shift - 1)) - 1 + odd) >> shift;
}

/* The nearest float, which may be an infinity. */
INA_SPECIALIZE u64 ina_pack(const struct ina_format *f, struct ina_real x)
{
	int unit = x.exponent + ina_bit_length(x.digits) - 1 - f->fraction_bits;
	int least = ina_least_exponent(f);
	u64 magnitude;

	if (unit < least || !x.digits)
		unit = least;
	magnitude =
		((u64)(unit - least) << f->fraction_bits) + ina_round(x, unit);
	return ina_min(magnitude, ina_infinity(f)) |
	       x.negative * ina_sign_bit(f);
}

/*
 * Divides, and sets the lowest bit if there is a remainder, so that ina_pack()
 * rounds only once.
 */
INA_SPECIALIZE struct ina_real ina_divide(struct ina_real x, u32 divisor)
{
	int room = 63 - ina_bit_length(x.digits);

	if (divisor == 1)
		return x;
	if (room > 0) {
		x.digits <<= room;
		x.exponent -= room;
	}
	x.digits = x.digits / divisor | (x.digits % divisor != 0);
	return x;
}

#endif /* INA_LIB_MATH_REAL_H */
