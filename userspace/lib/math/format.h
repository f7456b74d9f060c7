/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The types of values, and arithmetic on arrays of them.
 *
 * This header has the table of types, ina_formats[]. convert.h converts between
 * float types. exact.h encodes a float min or max, and a mean of integers, as
 * integer words. coding.h is block fixed point, on real.h in scalar code and on
 * simd.h in coding_vector.c. The isa files are the loops that add floats and
 * checksum payloads; all programs link them, since the core calls them.
 *
 * All functions are pure: they take no lock, and any thread may call them.
 * May use: core.
 */
#ifndef INA_LIB_MATH_FORMAT_H
#define INA_LIB_MATH_FORMAT_H

#include <core/types.h>
#include <ina/ina.h>

/* Each type gets its own copy of a loop, in which the format is a constant. */
#define INA_SPECIALIZE static inline __attribute__((__always_inline__))

struct ina_format {
	const char *name;
	int bytes;
	int fraction_bits; /* 0 for integers */
	int word_bytes; /* of a word in a sum in block fixed point */
};

#define INA_TYPES (INA_FLOAT64 + 1)
#define INA_OPS (INA_AVG + 1)

static const struct ina_format ina_formats[INA_TYPES] = {
	[INA_INT32] = { "int32", 4, 0, 4 },
	[INA_INT64] = { "int64", 8, 0, 8 },
	[INA_FLOAT16] = { "float16", 2, 10, 4 },
	[INA_BFLOAT16] = { "bfloat16", 2, 7, 4 },
	[INA_FLOAT32] = { "float32", 4, 23, 4 },
	[INA_FLOAT64] = { "float64", 8, 52, 8 },
};

/* Calls function(format, ...) with the format of the float @type as a constant. */
#define ina_for_float(type, function, ...)                                   \
	((type) == INA_FLOAT16 ?                                             \
		 function(&ina_formats[INA_FLOAT16], __VA_ARGS__) :          \
	 (type) == INA_BFLOAT16 ?                                            \
		 function(&ina_formats[INA_BFLOAT16], __VA_ARGS__) :         \
	 (type) == INA_FLOAT32 ?                                             \
		 function(&ina_formats[INA_FLOAT32], __VA_ARGS__) :          \
		 function(&ina_formats[INA_FLOAT64], __VA_ARGS__))

typedef u16 ina_loose16 __attribute__((aligned(1)));
typedef u32 ina_loose32 __attribute__((aligned(1)));
typedef u64 ina_loose64 __attribute__((aligned(1)));

/* Element @i of an array that need not be aligned. */
INA_SPECIALIZE u64 ina_get(const void *array, size_t i, int bytes)
{
	if (bytes == 2)
		return ((const ina_loose16 *)array)[i];
	if (bytes == 4)
		return ((const ina_loose32 *)array)[i];
	return ((const ina_loose64 *)array)[i];
}

INA_SPECIALIZE s64 ina_get_signed(const void *array, size_t i, int bytes)
{
	u64 bits = ina_get(array, i, bytes);

	return bytes == 2 ? (s16)bits : bytes == 4 ? (s32)bits : (s64)bits;
}

INA_SPECIALIZE void ina_put(void *array, size_t i, int bytes, u64 bits)
{
	if (bytes == 2)
		((ina_loose16 *)array)[i] = bits;
	else if (bytes == 4)
		((ina_loose32 *)array)[i] = bits;
	else
		((ina_loose64 *)array)[i] = bits;
}

INA_SPECIALIZE u64 ina_sign_bit(const struct ina_format *f)
{
	return 1ULL << (8 * f->bytes - 1);
}

INA_SPECIALIZE u64 ina_infinity(const struct ina_format *f)
{
	return ina_sign_bit(f) - (1ULL << f->fraction_bits);
}

/* The bits without their sign, which order as the absolute values do. */
INA_SPECIALIZE u64 ina_magnitude(const struct ina_format *f, u64 bits)
{
	return bits & (ina_sign_bit(f) - 1);
}

/* Every finite value is below 2 to this power. */
INA_SPECIALIZE int ina_most_exponent(const struct ina_format *f)
{
	return 1 << (8 * f->bytes - f->fraction_bits - 2);
}

/* The smallest denormal is 2 to this power. */
INA_SPECIALIZE int ina_least_exponent(const struct ina_format *f)
{
	return 2 - ina_most_exponent(f) - f->fraction_bits;
}

#endif /* INA_LIB_MATH_FORMAT_H */
