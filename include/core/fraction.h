/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Fixed-point fractions, for shares and windows. */
#ifndef INA_CORE_FRACTION_H
#define INA_CORE_FRACTION_H

#include <core/ranks.h>

#define INA_ONE (1U << 16)

/* -log2(@x), for 0 < @x <= INA_ONE. */
INA_INLINE u32 ina_neg_log2(u32 x)
{
	u32 smear = x, top, fraction = 0;
	u64 mantissa;

	for (int shift = 1; shift <= 16; shift *= 2)
		smear |= smear >> shift;
	top = ina_count_bits(smear >> 1);
	mantissa = (u64)x << 30 >> top;
	/* Squaring doubles the logarithm, and so lifts out its next bit. */
	for (int i = 0; i < 16; i++) {
		u32 bit;

		mantissa = mantissa * mantissa >> 30;
		bit = mantissa >> 31;
		mantissa >>= bit;
		fraction = fraction << 1 | bit;
	}
	return ((16 - top) << 16) - fraction;
}

/* @x to the power @y, for 0 < @x <= INA_ONE and 0 <= @y <= INA_ONE. */
INA_INLINE u32 ina_power(u32 x, u32 y)
{
	u64 halvings = (u64)ina_neg_log2(x) * y >> 16;
	u64 t = (halvings % INA_ONE) * 45426 >> 16; /* times ln 2 */
	u64 series = INA_ONE;

	for (u32 n = 7; n; n--)
		series = INA_ONE - (series * t >> 16) / n;
	return series >> (halvings / INA_ONE & 63);
}

INA_INLINE u32 ina_thousandths(u32 value)
{
	return value * INA_ONE / 1000;
}

INA_INLINE u32 ina_scale(u32 value, u32 factor)
{
	return (u64)value * factor >> 16;
}

INA_INLINE u32 ina_average(u32 mean, u32 sample, u32 gain)
{
	return ina_scale(mean, INA_ONE - gain) + ina_scale(sample, gain);
}

INA_INLINE u32 ina_share(u64 part, u64 whole)
{
	return part >= whole ? INA_ONE : part * INA_ONE / ina_divisor(whole);
}

#endif /* INA_CORE_FRACTION_H */
