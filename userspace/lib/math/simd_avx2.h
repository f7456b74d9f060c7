/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What simd.h asks of a processor, from AVX2 and F16C. */
#ifndef INA_LIB_MATH_SIMD_AVX2_H
#define INA_LIB_MATH_SIMD_AVX2_H

#include <cpuid.h>
#include <immintrin.h>

/* Round to nearest, keep denormals, trap nothing. */
#define MXCSR_DEFAULT 0x1f80

static inline bool simd_present(void)
{
	unsigned int eax, ebx, ecx, edx;

	__builtin_cpu_init();
	return __builtin_cpu_supports("avx2") &&
	       __get_cpuid(1, &eax, &ebx, &ecx, &edx) && ecx & bit_F16C;
}

static inline u64 simd_enter(void)
{
	u32 mode = _mm_getcsr();

	_mm_setcsr(MXCSR_DEFAULT);
	return mode;
}

static inline void simd_leave(u64 mode)
{
	_mm_setcsr(mode);
}

SIMD_INLINE s16v max_shorts(s16v a, s16v b)
{
	return (s16v)_mm256_max_epi16((__m256i)a, (__m256i)b);
}

SIMD_INLINE s32v max_ints(s32v a, s32v b)
{
	return (s32v)_mm256_max_epi32((__m256i)a, (__m256i)b);
}

SIMD_INLINE s32v min_ints(s32v a, s32v b)
{
	return (s32v)_mm256_min_epi32((__m256i)a, (__m256i)b);
}

SIMD_INLINE s32 largest_int(s32v all)
{
	__m128i most = _mm_max_epi32(_mm256_castsi256_si128((__m256i)all),
				     _mm256_extracti128_si256((__m256i)all, 1));

	most = _mm_max_epi32(most, _mm_srli_si128(most, 8));
	return _mm_cvtsi128_si32(_mm_max_epi32(most, _mm_srli_si128(most, 4)));
}

SIMD_INLINE s32v load_shorts(const void *from)
{
	return (s32v)_mm256_cvtepi16_epi32(_mm_loadu_si128(from));
}

SIMD_INLINE void store_shorts(void *to, s32v first, s32v second)
{
	__m256i mixed = _mm256_packs_epi32((__m256i)first, (__m256i)second);

	_mm256_storeu_si256(to, _mm256_permute4x64_epi64(mixed, 0xd8));
}

SIMD_INLINE f32v load_halves(const void *from)
{
	return _mm256_cvtph_ps(_mm_loadu_si128(from));
}

SIMD_INLINE void store_halves(void *to, f32v values)
{
	_mm_storeu_si128(to,
			 _mm256_cvtps_ph(values, _MM_FROUND_TO_NEAREST_INT));
}

SIMD_INLINE s32v floats_to_ints(f32v values)
{
	return (s32v)_mm256_cvtps_epi32(values);
}

SIMD_INLINE struct doubles floats_to_doubles(f32v values)
{
	return (struct doubles){
		_mm256_cvtps_pd(_mm256_castps256_ps128(values)),
		_mm256_cvtps_pd(_mm256_extractf128_ps(values, 1)),
	};
}

SIMD_INLINE struct doubles ints_to_doubles(s32v ints)
{
	return (struct doubles){
		_mm256_cvtepi32_pd(_mm256_castsi256_si128((__m256i)ints)),
		_mm256_cvtepi32_pd(_mm256_extracti128_si256((__m256i)ints, 1)),
	};
}

SIMD_INLINE f32v doubles_to_floats(struct doubles values)
{
	return _mm256_set_m128(_mm256_cvtpd_ps(values.second),
			       _mm256_cvtpd_ps(values.first));
}

SIMD_INLINE s32v doubles_to_ints(struct doubles values)
{
	return (s32v)_mm256_set_m128i(_mm256_cvtpd_epi32(values.second),
				      _mm256_cvtpd_epi32(values.first));
}

/*
 * AVX2 converts no 64-bit integers, so they go in two halves. Adding 1.5 * 2^52
 * to a small double rounds it to an integer, which is then in its low bits.
 */
#define LOW_ROUNDER _mm256_set1_pd(0x1.8p52)
#define HIGH_ROUNDER _mm256_set1_pd(0x1.8p84)

SIMD_INLINE s64v doubles_to_longs(f64v values)
{
	f64v high = values + HIGH_ROUNDER;
	f64v low = values - (high - HIGH_ROUNDER) + LOW_ROUNDER;

	return (s64v)(((u64v)high << 32) + (u64v)low - (u64v)LOW_ROUNDER);
}

/* The sum of the halves is the one rounding. */
SIMD_INLINE f64v longs_to_doubles(s64v longs)
{
	u64v high = ((u64v)longs >> 32 ^ 1U << 31) | (u64v)HIGH_ROUNDER;
	__m256i low =
		_mm256_blend_epi32((__m256i)longs, (__m256i)LOW_ROUNDER, 0xaa);

	return ((f64v)high - (HIGH_ROUNDER + 0x1p63)) +
	       ((f64v)low - LOW_ROUNDER);
}

#endif /* INA_LIB_MATH_SIMD_AVX2_H */
