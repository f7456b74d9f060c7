/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The four float formats, for the implementations of ina_floats_combine(). */
#ifndef INA_CORE_FLOATS_FORMAT_H
#define INA_CORE_FLOATS_FORMAT_H

#include "floats.h"

/* Each format gets its own copy of a loop, in which the format is a constant. */
#define INA_PER_FORMAT static inline __attribute__((__always_inline__))

/* Each format's value is its number of fraction bits. */
enum ina_float {
	INA_BF16 = 7,
	INA_F16 = 10,
	INA_F32 = 23,
	INA_F64 = 52,
};

/* Calls function(f, ...) with the format @f as a constant. */
#define ina_float_dispatch(f, function, ...) \
	((f) == INA_F32 ? function(INA_F32, __VA_ARGS__) : \
	 (f) == INA_BF16 ? function(INA_BF16, __VA_ARGS__) : \
	 (f) == INA_F16 ? function(INA_F16, __VA_ARGS__) : \
	 function(INA_F64, __VA_ARGS__))

/*
 * A mean that overflows is computed again with its members divided by 2 to this
 * power, which is twice the largest sum of weights.
 */
#define INA_MEAN_HEADROOM 17

INA_PER_FORMAT enum ina_float ina_float_of(const struct ina_float_group *group)
{
	if (group->width == 2)
		return group->type == INA_WORD_BFLOAT ? INA_BF16 : INA_F16;
	return group->width == 4 ? INA_F32 : INA_F64;
}

/**
 * ina_float_width() - the bytes that one value takes
 * @f: the float format
 */
INA_PER_FORMAT u32 ina_float_width(enum ina_float f)
{
	return f == INA_F64 ? 8 : f == INA_F32 ? 4 : 2;
}

/* The format in which words of format @f are added. */
INA_PER_FORMAT enum ina_float ina_float_wide(enum ina_float f)
{
	return f == INA_F64 ? INA_F64 : INA_F32;
}

INA_PER_FORMAT u64 ina_float_sign(enum ina_float f)
{
	return 1ULL << (8 * ina_float_width(f) - 1);
}

INA_PER_FORMAT u64 ina_float_abs(enum ina_float f, u64 bits)
{
	return bits & (ina_float_sign(f) - 1);
}

INA_PER_FORMAT u64 ina_float_infinity(enum ina_float f)
{
	return ina_float_sign(f) - (1ULL << f);
}

INA_PER_FORMAT u64 ina_float_nan(enum ina_float f)
{
	return ina_float_infinity(f) | 1ULL << (f - 1);
}

INA_PER_FORMAT int ina_float_bias(enum ina_float f)
{
	return ina_float_infinity(f) >> (f + 1);
}

/* The bits of 2 to the power @exponent, which must be a normal number. */
INA_PER_FORMAT u64 ina_float_power(enum ina_float f, int exponent)
{
	return (u64)(ina_float_bias(f) + exponent) << f;
}

#endif /* INA_CORE_FLOATS_FORMAT_H */
