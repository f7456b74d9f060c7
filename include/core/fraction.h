/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Fixed-point numbers with 16 fraction bits, since the kernel and XDP have no
 * floats.
 */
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
	/* Squaring doubles the logarithm, which moves its next bit to the top. */
	for (int i = 0; i < 16; i++) {
		u32 bit;

		mantissa = mantissa * mantissa >> 30;
		bit = mantissa >> 31;
		mantissa >>= bit;
		fraction = fraction << 1 | bit;
	}
	return ((16 - top) << 16) - fraction;
}

/**
 * ina_power() - @x to the power @y, in fixed point
 * @x: above 0 and at most INA_ONE
 * @y: from 0 to INA_ONE
 */
INA_INLINE u32 ina_power(u32 x, u32 y)
{
	u64 halvings = (u64)ina_neg_log2(x) * y >> 16;
	u64 t = (halvings % INA_ONE) * 45426 >> 16; /* times ln 2 */
	u64 series = INA_ONE;

	for (u32 n = 7; n; n--)
		series = INA_ONE - (series * t >> 16) / n;
	return series >> (halvings / INA_ONE & 63);
}

/**
 * ina_thousandths() - convert thousandths to fixed point
 * @value: the thousandths, so 1000 gives INA_ONE
 */
INA_INLINE u32 ina_thousandths(u32 value)
{
	return value * INA_ONE / 1000;
}

/**
 * ina_scale() - multiply by a fixed-point factor
 * @value: an integer or a fixed-point number
 * @factor: INA_ONE leaves @value as it is
 *
 * Return: the product, rounded down.
 */
INA_INLINE u32 ina_scale(u32 value, u32 factor)
{
	return (u64)value * factor >> 16;
}

/**
 * ina_average() - update an exponentially weighted moving average
 * @mean: the average so far
 * @sample: the new value
 * @gain: its weight, up to INA_ONE
 *
 * Return: the new average.
 */
INA_INLINE u32 ina_average(u32 mean, u32 sample, u32 gain)
{
	return ina_scale(mean, INA_ONE - gain) + ina_scale(sample, gain);
}

/**
 * ina_share() - a ratio in fixed point
 * @part: the numerator
 * @whole: the denominator, which may be 0
 *
 * Return: @part / @whole, and at most INA_ONE.
 */
INA_INLINE u32 ina_share(u64 part, u64 whole)
{
	return part >= whole ? INA_ONE : part * INA_ONE / ina_divisor(whole);
}

#endif /* INA_CORE_FRACTION_H */
