// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Float coding with AVX2 and F16C. */
#include "coding.h"

#ifdef __x86_64__
#include <cpuid.h>
#include <float.h>
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2,f16c")))

/* Round to nearest, keep denormals, trap nothing. */
#define MXCSR_DEFAULT 0x1f80

static u32 enter(void)
{
	u32 mode = _mm_getcsr();

	_mm_setcsr(MXCSR_DEFAULT);
	return mode;
}

static void leave(u32 mode)
{
	_mm_setcsr(mode);
}

AVX2 static u64 largest32(const u32 *values, size_t count)
{
	__m256i most = _mm256_setzero_si256();
	__m256i magnitude = _mm256_set1_epi32(0x7fffffff);
	__m128i half;

	for (size_t i = 0; i < count; i += 8) {
		__m256i bits = _mm256_loadu_si256((const void *)(values + i));

		most = _mm256_max_epu32(most, bits & magnitude);
	}
	half = _mm_max_epu32(_mm256_castsi256_si128(most),
			     _mm256_extracti128_si256(most, 1));
	half = _mm_max_epu32(half, _mm_srli_si128(half, 8));
	half = _mm_max_epu32(half, _mm_srli_si128(half, 4));
	return _mm_cvtsi128_si32(half);
}

AVX2 static u64 largest16(const u16 *values, size_t count)
{
	__m256i most = _mm256_setzero_si256();
	__m256i magnitude = _mm256_set1_epi16(0x7fff);
	__m128i half;

	for (size_t i = 0; i < count; i += 16) {
		__m256i bits = _mm256_loadu_si256((const void *)(values + i));

		most = _mm256_max_epu16(most, bits & magnitude);
	}
	half = _mm_max_epu16(_mm256_castsi256_si128(most),
			     _mm256_extracti128_si256(most, 1));
	return (u16)~_mm_cvtsi128_si32(_mm_minpos_epu16(~half));
}

AVX2 static u64 largest64(const u64 *values, size_t count)
{
	__m256i magnitude = _mm256_set1_epi64x(~0ULL >> 1);
	__m256i most = _mm256_setzero_si256();

	for (size_t i = 0; i < count; i += 4) {
		__m256i bits = _mm256_loadu_si256((const void *)(values + i));

		bits &= magnitude;
		most = _mm256_blendv_epi8(most, bits, bits > most);
	}
	return ina_max(ina_max(most[0], most[1]), ina_max(most[2], most[3]));
}

static u64 largest(enum ina_type type, const void *values, size_t count)
{
	if (type == INA_FLOAT64)
		return largest64(values, count);
	return type == INA_FLOAT32 ? largest32(values, count) :
				     largest16(values, count);
}

/* Eight values as the bits of float32, which holds them all exactly. */
AVX2 INA_SPECIALIZE __m256i load(enum ina_type type, const void *values,
				 size_t i)
{
	__m128i narrow;

	if (type == INA_FLOAT32)
		return _mm256_loadu_si256(values + 4 * i);
	narrow = _mm_loadu_si128(values + 2 * i);
	if (type == INA_FLOAT16)
		return (__m256i)_mm256_cvtph_ps(narrow);
	return _mm256_slli_epi32(_mm256_cvtepu16_epi32(narrow), 16);
}

AVX2 INA_SPECIALIZE __m256 power_of_two(int exponent)
{
	return (__m256)_mm256_set1_epi32((127 + exponent) << 23);
}

AVX2 INA_SPECIALIZE void encode_as(enum ina_type type, s32 *words,
				   const void *values, size_t count,
				   int quantum)
{
	/* The scale of a block of tiny values is too large for one float. */
	__m256 first = power_of_two(-quantum / 2);
	__m256 second = power_of_two(-quantum - -quantum / 2);
	__m256i top = _mm256_set1_epi32(0x7f800000);

	for (size_t i = 0; i < count; i += 8) {
		__m256i bits = load(type, values, i);
		__m256i special = _mm256_cmpeq_epi32(bits & top, top);
		__m256 finite = (__m256)_mm256_andnot_si256(special, bits);

		_mm256_storeu_si256(
			(void *)(words + i),
			_mm256_cvtps_epi32(finite * first * second));
	}
}

AVX2 INA_SPECIALIZE __m256d wide_power_of_two(int exponent)
{
	return (__m256d)_mm256_set1_epi64x((1023LL + exponent) << 52);
}

/*
 * AVX2 converts no 64-bit integers, so words go in two halves. Adding 1.5 * 2^52
 * to a small double rounds it to an integer, which is then in its low bits.
 */
#define LOW_ROUNDER _mm256_set1_pd(0x1.8p52)
#define HIGH_ROUNDER _mm256_set1_pd(0x1.8p84)

AVX2 static void encode64(s64 *words, const u64 *values, size_t count,
			  int quantum)
{
	__m256d first = wide_power_of_two(-quantum / 2);
	__m256d second = wide_power_of_two(-quantum - -quantum / 2);
	__m256i top = _mm256_set1_epi64x(0x7ffLL << 52);

	for (size_t i = 0; i < count; i += 4) {
		__m256i bits = _mm256_loadu_si256((const void *)(values + i));
		__m256i finite = _mm256_andnot_si256((bits & top) == top, bits);
		__m256d scaled = (__m256d)finite * first * second;
		__m256d high = scaled + HIGH_ROUNDER;
		__m256d low = scaled - (high - HIGH_ROUNDER) + LOW_ROUNDER;

		_mm256_storeu_si256(
			(void *)(words + i),
			_mm256_add_epi64(_mm256_slli_epi64((__m256i)high, 32),
					 (__m256i)low - (__m256i)LOW_ROUNDER));
	}
}

AVX2 static void encode(enum ina_type type, void *words, const void *values,
			size_t count, int quantum)
{
	if (type == INA_FLOAT64)
		encode64(words, values, count, quantum);
	else if (type == INA_FLOAT32)
		encode_as(INA_FLOAT32, words, values, count, quantum);
	else if (type == INA_FLOAT16)
		encode_as(INA_FLOAT16, words, values, count, quantum);
	else
		encode_as(INA_BFLOAT16, words, values, count, quantum);
}

/*
 * Cuts to 12 fraction bits, the last of which notes whether any were lost. The
 * way through float32 to a 16-bit type then rounds only once.
 */
AVX2 INA_SPECIALIZE __m256d round_to_odd(__m256d value)
{
	__m256i lost = _mm256_set1_epi64x((1LL << 40) - 1);
	__m256i bits = (__m256i)value;

	bits |= _mm256_add_epi64(bits & lost, lost);
	return (__m256d)_mm256_andnot_si256(lost, bits);
}

AVX2 INA_SPECIALIZE void store(enum ina_type type, void *values, size_t i,
			       __m256d exact)
{
	__m128i bits, odd;
	__m128 value;

	if (type == INA_FLOAT32) {
		_mm_storeu_si128(values + 4 * i,
				 (__m128i)_mm256_cvtpd_ps(exact));
		return;
	}
	value = _mm256_cvtpd_ps(round_to_odd(exact));
	if (type == INA_FLOAT16) {
		bits = _mm_cvtps_ph(value, _MM_FROUND_TO_NEAREST_INT);
	} else {
		odd = _mm_srli_epi32((__m128i)value, 16) & _mm_set1_epi32(1);
		bits = _mm_add_epi32((__m128i)value, _mm_set1_epi32(0x7fff));
		bits = _mm_srli_epi32(_mm_add_epi32(bits, odd), 16);
		bits = _mm_packus_epi32(bits, bits);
	}
	_mm_storeu_si64(values + 2 * i, bits);
}

/*
 * A double holds a scaled word exactly, and a quotient too closely for its own
 * rounding to show.
 */
AVX2 INA_SPECIALIZE void decode_as(enum ina_type type, void *values,
				   const s32 *words, size_t count, int quantum,
				   u32 divisor)
{
	int twos = __builtin_ctz(divisor);
	__m256d scale = wide_power_of_two(quantum - twos);
	__m256d rest = _mm256_set1_pd(divisor >> twos);
	size_t i;

	if (divisor >> twos == 1) {
#pragma GCC unroll 4
		for (i = 0; i < count; i += 4) {
			__m128i sums =
				_mm_loadu_si128((const void *)(words + i));

			store(type, values, i,
			      _mm256_cvtepi32_pd(sums) * scale);
		}
		return;
	}
	for (i = 0; i < count; i += 4) {
		__m128i sums = _mm_loadu_si128((const void *)(words + i));

		store(type, values, i, _mm256_cvtepi32_pd(sums) * scale / rest);
	}
}

/* The sum of the halves is the one rounding, if the scale adds none. */
AVX2 static bool decode64(double *values, const s64 *words, size_t count,
			  int quantum, u32 divisor)
{
	int exponent = quantum - __builtin_ctz(divisor);
	__m256i sign = _mm256_set1_epi64x(1LL << 31);
	__m256d offset = HIGH_ROUNDER + _mm256_set1_pd(0x1p63);

	if (divisor & (divisor - 1) || exponent < DBL_MIN_EXP)
		return false;
	for (size_t i = 0; i < count; i += 4) {
		__m256i sums = _mm256_loadu_si256((const void *)(words + i));
		__m256i high = (_mm256_srli_epi64(sums, 32) ^ sign) |
			       (__m256i)HIGH_ROUNDER;
		__m256i low =
			_mm256_blend_epi32(sums, (__m256i)LOW_ROUNDER, 0xaa);
		__m256d sum =
			((__m256d)high - offset) + ((__m256d)low - LOW_ROUNDER);

		_mm256_storeu_pd(values + i, sum * wide_power_of_two(exponent));
	}
	return true;
}

AVX2 static bool decode(enum ina_type type, void *values, const void *words,
			size_t count, int quantum, u32 divisor)
{
	if (type == INA_FLOAT64)
		return decode64(values, words, count, quantum, divisor);
	if (type == INA_FLOAT32)
		decode_as(INA_FLOAT32, values, words, count, quantum, divisor);
	else if (type == INA_FLOAT16)
		decode_as(INA_FLOAT16, values, words, count, quantum, divisor);
	else
		decode_as(INA_BFLOAT16, values, words, count, quantum, divisor);
	return true;
}

const struct ina_vector_ops *ina_vector_ops(void)
{
	static const struct ina_vector_ops avx2 = {
		.enter = enter,
		.leave = leave,
		.largest = largest,
		.encode = encode,
		.decode = decode,
	};
	unsigned int eax, ebx, ecx, edx;

	__builtin_cpu_init();
	if (!__builtin_cpu_supports("avx2") ||
	    !__get_cpuid(1, &eax, &ebx, &ecx, &edx) || !(ecx & bit_F16C))
		return NULL;
	return &avx2;
}
#else
const struct ina_vector_ops *ina_vector_ops(void)
{
	return NULL;
}
#endif
