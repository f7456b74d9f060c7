/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Vectors of floats and their bits, in GCC's vector extensions and a few
 * instructions that those lack. The kernel has no headers of intrinsics.
 *
 * The including file defines INA_VECTOR_BYTES: 32 for AVX2 with F16C, 64 for
 * AVX-512, 16 for NEON. Its functions that use vectors are marked INA_VECTOR.
 */
#ifndef INA_CORE_FLOATS_VECTOR_H
#define INA_CORE_FLOATS_VECTOR_H

#include "format.h"

#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__)
#error "-ffast-math would change the bits of float sums; build without it"
#endif

#if INA_VECTOR_BYTES == 64
#define INA_VECTOR __attribute__((__target__("avx512f,avx512bw,avx512dq,avx512vl,f16c")))
#elif INA_VECTOR_BYTES == 32
#define INA_VECTOR __attribute__((__target__("avx2,f16c")))
#else
#define INA_VECTOR
#endif

#define LANES32 (INA_VECTOR_BYTES / 4)
#define LANES64 (INA_VECTOR_BYTES / 8)

#define INA_VECTOR_INLINE INA_VECTOR INA_PER_FORMAT

/* A vector's bits. The other types are views of it for one operation. */
typedef s32 ina_vec __attribute__((__vector_size__(INA_VECTOR_BYTES)));
typedef s16 ina_vec_s16 __attribute__((__vector_size__(INA_VECTOR_BYTES)));
typedef u32 ina_vec_u32 __attribute__((__vector_size__(INA_VECTOR_BYTES)));
typedef s64 ina_vec_s64 __attribute__((__vector_size__(INA_VECTOR_BYTES)));
typedef float ina_vec_f32 __attribute__((vector_size(LANES32 * sizeof(u32))));
typedef double ina_vec_f64 __attribute__((vector_size(LANES64 * sizeof(u64))));
/* As many words of 2 bytes as a vector has of 4. */
typedef u16 ina_vec_half __attribute__((__vector_size__(INA_VECTOR_BYTES / 2)));

#define ina_vec_load(type, from) \
	(((const struct { type v; } __attribute__((__packed__)) *)(from))->v)
#define ina_vec_store(type, to, value) \
	(((struct { type v; } __attribute__((__packed__)) *)(to))->v = (value))

#ifdef __x86_64__

#define INA_VECTOR_REGISTER "v"

/* MXCSR: round to nearest, keep denormals, trap nothing. */
#define INA_FP_DEFAULT 0x1f80
/* These bits only record exceptions. */
#define INA_FP_STATUS 0x3f

INA_PER_FORMAT u32 ina_fp_mode(void)
{
	u32 mode;

	asm volatile("stmxcsr %0" : "=m"(mode));
	return mode;
}

INA_PER_FORMAT void ina_fp_set_mode(u32 mode)
{
	asm volatile("ldmxcsr %0" : : "m"(mode) : "memory");
}

INA_VECTOR_INLINE ina_vec ina_vec_from_f16(ina_vec_half words)
{
	ina_vec floats;

	asm("vcvtph2ps %1, %0" : "=v"(floats) : "v"(words));
	return floats;
}

/**
 * ina_vec_to_f16() - round to the nearest half-precision values
 * @floats: 32-bit floats
 */
INA_VECTOR_INLINE ina_vec_half ina_vec_to_f16(ina_vec floats)
{
	ina_vec_half words;

	asm("vcvtps2ph $0, %1, %0" : "=v"(words) : "v"(floats));
	return words;
}

/* Whether a comparison was true in any lane of 4 or 8 bytes. */
INA_VECTOR_INLINE bool ina_vec_any(ina_vec mask)
{
#if INA_VECTOR_BYTES == 64
	return __builtin_ia32_cvtd2mask512(mask);
#else
	return __builtin_ia32_movmskps256((ina_vec_f32)mask);
#endif
}

#else /* arm64 */

#define INA_VECTOR_REGISTER "w"

/* FPCR: round to nearest, keep denormals, trap nothing, IEEE float16. */
#define INA_FP_DEFAULT 0
#define INA_FP_STATUS 0

INA_PER_FORMAT u32 ina_fp_mode(void)
{
	u64 mode;

	asm volatile("mrs %0, fpcr" : "=r"(mode));
	return mode;
}

INA_PER_FORMAT void ina_fp_set_mode(u32 mode)
{
	asm volatile("msr fpcr, %0" : : "r"((u64)mode) : "memory");
}

INA_VECTOR_INLINE ina_vec ina_vec_from_f16(ina_vec_half words)
{
	ina_vec floats;

	asm("fcvtl %0.4s, %1.4h" : "=w"(floats) : "w"(words));
	return floats;
}

INA_VECTOR_INLINE ina_vec_half ina_vec_to_f16(ina_vec floats)
{
	ina_vec_half words;

	asm("fcvtn %0.4h, %1.4s" : "=w"(words) : "w"(floats));
	return words;
}

INA_VECTOR_INLINE bool ina_vec_any(ina_vec mask)
{
	return ((ina_vec_s64)mask)[0] | ((ina_vec_s64)mask)[1];
}

#endif

/**
 * ina_fp_enter() - set the default floating-point mode
 *
 * Return: the caller's mode, for ina_fp_leave().
 */
INA_PER_FORMAT u32 ina_fp_enter(void)
{
	u32 mode = ina_fp_mode();

	if ((mode & ~INA_FP_STATUS) != INA_FP_DEFAULT)
		ina_fp_set_mode(INA_FP_DEFAULT);
	return mode;
}

/**
 * ina_fp_leave() - restore the caller's floating-point mode
 * @mode: what ina_fp_enter() returned
 */
INA_PER_FORMAT void ina_fp_leave(u32 mode)
{
	if ((mode & ~INA_FP_STATUS) != INA_FP_DEFAULT)
		ina_fp_set_mode(mode);
}

/* @bits in every lane, the lanes being as wide as @f. */
INA_VECTOR_INLINE ina_vec ina_vec_all(enum ina_float f, u64 bits)
{
	if (f == INA_F64)
		return (ina_vec)((ina_vec_s64){} + (s64)bits);
	if (f == INA_F32)
		return (ina_vec){} + (s32)bits;
	return (ina_vec)((ina_vec_s16){} + (s16)bits);
}

/* All ones in the lanes where, as signed integers, @a is above @b. */
INA_VECTOR_INLINE ina_vec ina_vec_above(enum ina_float f, ina_vec a, ina_vec b)
{
	if (f == INA_F64)
		return (ina_vec)((ina_vec_s64)a > (ina_vec_s64)b);
	if (f == INA_F32)
		return a > b;
	return (ina_vec)((ina_vec_s16)a > (ina_vec_s16)b);
}

INA_VECTOR_INLINE ina_vec ina_vec_select(ina_vec mask, ina_vec set,
					 ina_vec clear)
{
	return (mask & set) | (~mask & clear);
}

/* All ones in the lanes whose magnitude has bits above @limit. */
INA_VECTOR_INLINE ina_vec ina_vec_exceeds(enum ina_float f, ina_vec x,
					  u64 limit)
{
	return ina_vec_above(f, x & ina_vec_all(f, ina_float_sign(f) - 1),
			     ina_vec_all(f, limit));
}

/**
 * ina_vec_canonical() - replace every NaN by the positive quiet one
 * @f: the float format
 * @x: the values
 */
INA_VECTOR_INLINE ina_vec ina_vec_canonical(enum ina_float f, ina_vec x)
{
	return ina_vec_select(ina_vec_exceeds(f, x, ina_float_infinity(f)),
			      ina_vec_all(f, ina_float_nan(f)), x);
}

/* Float arithmetic, in the format in which words of format @f are added. */
#define ina_vec_float(f, a, op, b)                                        \
	((f) == INA_F64 ? (ina_vec)((ina_vec_f64)(a) op (ina_vec_f64)(b)) : \
			  (ina_vec)((ina_vec_f32)(a) op (ina_vec_f32)(b)))

/* @x times 2 to the power @exponent. */
INA_VECTOR_INLINE ina_vec ina_vec_scale(enum ina_float f, ina_vec x,
					int exponent)
{
	const enum ina_float wide = ina_float_wide(f);

	x = ina_vec_float(f, x, *,
			  ina_vec_all(wide, ina_float_power(wide, exponent)));
	/* Keeps the compiler from fusing this with an addition. */
	asm("" : "+" INA_VECTOR_REGISTER(x));
	return x;
}

/**
 * ina_vec_round_bf16() - round to the nearest bfloat16
 * @floats: 32-bit floats, in which a NaN must be canonical
 *
 * Return: each result in the upper half of its lane.
 */
INA_VECTOR_INLINE ina_vec_u32 ina_vec_round_bf16(ina_vec floats)
{
	ina_vec_u32 bits = (ina_vec_u32)floats;

	return bits + 0x7fff + (bits >> 16 & 1);
}

#endif /* INA_CORE_FLOATS_VECTOR_H */
