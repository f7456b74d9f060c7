/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Vectors as wide as the processor's, on which C's operators work. A header for
 * each processor adds the operations that C lacks. All its conversions round to
 * nearest, ties to even, and its loads and stores need no alignment. SIMD_BYTES
 * stays undefined where there is no such header.
 */
#ifndef INA_LIB_MATH_SIMD_H
#define INA_LIB_MATH_SIMD_H

#include "format.h"

#if defined(__x86_64__)
#define SIMD_BYTES 32
#define SIMD __attribute__((target("avx2,f16c")))
#elif defined(__AARCH64EL__)
#define SIMD_BYTES 16
#define SIMD
#endif

#ifdef SIMD_BYTES
#define SIMD_INLINE SIMD INA_SPECIALIZE
/* The number of 32-bit elements in a vector. */
#define LANES (SIMD_BYTES / 4)

typedef s16 s16v __attribute__((vector_size(SIMD_BYTES)));
typedef s32 s32v __attribute__((vector_size(SIMD_BYTES)));
typedef u32 u32v __attribute__((vector_size(SIMD_BYTES)));
typedef s64 s64v __attribute__((vector_size(SIMD_BYTES)));
typedef u64 u64v __attribute__((vector_size(SIMD_BYTES)));
typedef float f32v __attribute__((vector_size(LANES * sizeof(u32))));
typedef double f64v __attribute__((vector_size(LANES / 2 * sizeof(u64))));
typedef s32 loose_vector __attribute__((vector_size(SIMD_BYTES), aligned(1)));

/* LANES doubles, which take two vectors. */
struct doubles {
	f64v first, second;
};

SIMD_INLINE s32v load_vector(const void *from)
{
	return *(const loose_vector *)from;
}

SIMD_INLINE void store_vector(void *to, s32v bits)
{
	*(loose_vector *)to = bits;
}

#ifdef __x86_64__
#include "simd_avx2.h"
#else
#include "simd_neon.h"
#endif
#endif

#endif /* INA_LIB_MATH_SIMD_H */
