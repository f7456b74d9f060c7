// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Float coding on a vector unit. Scaling by a power of two is exact, so each
 * loop has only to make sure that it rounds once, as the scalar one does.
 */
#include <float.h>

#include "coding.h"
#include "simd.h"

#ifdef SIMD_BYTES

/* Calls function(format, word bytes, ...), with both as constants. */
#define for_coder(coder, function, ...)                                       \
	((coder)->word_bytes == 4 ?                                           \
		 ina_for_float((coder)->type, function, 4, __VA_ARGS__) :     \
	 (coder)->word_bytes == 2 ?                                           \
		 ina_for_float((coder)->type, function, 2, __VA_ARGS__) :     \
		 ina_for_float((coder)->type, function, 8, __VA_ARGS__))

/* The most bits that a divisor takes off a quotient. */
#define DIVISOR_BITS 8

INA_SPECIALIZE bool is(const struct ina_format *f, enum ina_type type)
{
	return f == &ina_formats[type];
}

SIMD_INLINE f32v float_power(int exponent)
{
	return (f32v)((s32v){} + ((127 + exponent) << 23));
}

SIMD_INLINE f64v double_power(int exponent)
{
	return (f64v)((s64v){} + ((1023LL + exponent) << 52));
}

SIMD_INLINE s32v larger(const struct ina_format *f, s32v most, const void *at)
{
	s32v bits = load_vector(at), keep;

	if (f->bytes == 2)
		return (s32v)max_shorts((s16v)most, (s16v)bits & 0x7fff);
	if (f->bytes == 4)
		return max_ints(most, bits & 0x7fffffff);
	bits = (s32v)((s64v)bits & (s64)(~0ULL >> 1));
	keep = (s32v)((s64v)most > (s64v)bits);
	return (most & keep) | (bits & ~keep);
}

SIMD_INLINE u64 largest_of(const struct ina_format *f, const void *values,
			   size_t count)
{
	size_t bytes = count * f->bytes, i = bytes % (2 * SIMD_BYTES);
	s32v most = {}, other = {};
	s64 widest = 0;

	if (i)
		most = larger(f, most, values);
#pragma GCC unroll 2
	for (; i < bytes; i += 2 * SIMD_BYTES) {
		most = larger(f, most, values + i);
		other = larger(f, other, values + i + SIMD_BYTES);
	}
	most = larger(f, most, &other);
	if (f->bytes == 2)
		return largest_int(max_ints(most >> 16, most & 0xffff));
	if (f->bytes == 4)
		return largest_int(most);
	for (i = 0; i < LANES / 2; i++)
		widest = ina_max(widest, ((s64v)most)[i]);
	return widest;
}

SIMD static u64 largest(enum ina_type type, const void *values, size_t count)
{
	return ina_for_float(type, largest_of, values, count);
}

/* A float holds every value of the narrower types. */
SIMD_INLINE f32v load_floats(const struct ina_format *f, const void *from)
{
	if (is(f, INA_FLOAT16))
		return load_halves(from);
	if (is(f, INA_BFLOAT16))
		return (f32v)((u32v)load_shorts(from) << 16);
	return (f32v)load_vector(from);
}

SIMD_INLINE struct doubles load_scaled(const struct ina_format *f,
				       const void *from, int quantum)
{
	f64v scale = double_power(-quantum);
	struct doubles d;

	if (is(f, INA_FLOAT64))
		d = (struct doubles){ (f64v)load_vector(from),
				      (f64v)load_vector(from + SIMD_BYTES) };
	else
		d = floats_to_doubles(load_floats(f, from));
	return (struct doubles){ d.first * scale, d.second * scale };
}

SIMD_INLINE s32v load_quanta(const struct ina_format *f, const void *from,
			     int quantum)
{
	if (is(f, INA_FLOAT64))
		return doubles_to_ints(load_scaled(f, from, quantum));
	return floats_to_ints(load_floats(f, from) * float_power(-quantum));
}

SIMD_INLINE void encode_wide(const struct ina_format *f, int width, void *words,
			     const void *values, int quantum)
{
	struct doubles scaled;

	if (width == 4) {
		store_vector(words, load_quanta(f, values, quantum));
		return;
	}
	scaled = load_scaled(f, values, quantum);
	store_vector(words, (s32v)doubles_to_longs(scaled.first));
	store_vector(words + SIMD_BYTES, (s32v)doubles_to_longs(scaled.second));
}

SIMD_INLINE s32v dithered(s32v quanta, s32v ceiling, const s32 *dither)
{
	return (min_ints(quanta, ceiling) + load_vector(dither)) >>
	       INA_DITHER_BITS;
}

SIMD_INLINE void encode_as(const struct ina_format *f, int width, void *words,
			   const void *values, size_t count, int quantum,
			   s32v ceiling, const s32 *dither)
{
#pragma GCC unroll 2
	for (size_t i = 0; i < count; i += 2 * LANES) {
		const void *first = values + i * f->bytes;
		const void *second = first + LANES * f->bytes;
		const s32 *offsets = dither + i % INA_DITHER_PERIOD;
		void *to = words + i * width;

		if (width > 2) {
			encode_wide(f, width, to, first, quantum);
			encode_wide(f, width, to + LANES * width, second,
				    quantum);
			continue;
		}
		store_shorts(to,
			     dithered(load_quanta(f, first, quantum), ceiling,
				      offsets),
			     dithered(load_quanta(f, second, quantum), ceiling,
				      offsets + LANES));
	}
}

SIMD static bool encode(const struct ina_coder *coder, void *words,
			const void *values, size_t count, int quantum,
			const s32 *dither)
{
	/* The scale of a block of tiny values is too large for a float. */
	if (-quantum >=
	    (coder->type == INA_FLOAT64 ? DBL_MAX_EXP : FLT_MAX_EXP))
		return false;
	for_coder(coder, encode_as, words, values, count, quantum,
		  (s32v){} + coder->ceiling, dither);
	return true;
}

/*
 * Rounding to odd: the bits of @mask go, and the next notes whether any was set.
 * A later rounding to two bits fewer then gives what the whole number would.
 */
#define to_odd(bits, mask) (((bits) | (((bits) & (mask)) + (mask))) & ~(mask))

/* A word's value is word * 2^@exponent / @rest. */
struct scale {
	int exponent;
	u32 rest; /* odd */
};

/*
 * Decodes in float32: for results far above the denormals, and with a @rest
 * only for 16-bit words.
 */
SIMD_INLINE f32v by_floats(const struct ina_format *f, int width,
			   const void *words, struct scale scale)
{
	s32v sums = width == 2 ? load_shorts(words) : load_vector(words);
	f32v values;

	if (width == 4 && f->bytes == 2) {
		s32v small = ((u32v)sums + (1 << 23)) >> 24 == 0;

		sums = to_odd(sums, ~small & 0xff);
	}
	values = __builtin_convertvector(sums, f32v) *
		 float_power(scale.exponent);
	return scale.rest > 1 ? values / (float)scale.rest : values;
}

SIMD_INLINE f64v load_longs(const struct ina_format *f, const void *words)
{
	s64v sums = (s64v)load_vector(words);
	s64v small = (s64v)(((u64v)sums + (1ULL << 50)) >> 51 == 0);

	return longs_to_doubles(f->bytes == 8 ? sums :
						to_odd(sums, ~small & 0x3fff));
}

/*
 * Scales and divides in double, whose rounding error is too small to show in a
 * narrower type. For words of up to 32 bits it multiplies by the reciprocal
 * instead, and rounds to 40 bits to remove the error of that.
 */
SIMD_INLINE f64v finish(const struct ina_format *f, int width, f64v sums,
			struct scale scale)
{
	f64v values = sums * double_power(scale.exponent);

	if (scale.rest > 1 && (width == 8 || f->bytes == 8)) {
		values /= (double)scale.rest;
	} else if (scale.rest > 1) {
		values *= 1.0 / scale.rest;
		values = (f64v)(((s64v)values + 0x1000) & ~0x1fffLL);
	}
	if (f->bytes == 2)
		values = (f64v)to_odd((s64v)values, (1LL << 40) - 1);
	return values;
}

SIMD_INLINE struct doubles by_doubles(const struct ina_format *f, int width,
				      const void *words, struct scale scale)
{
	struct doubles sums;

	if (width == 8)
		sums = (struct doubles){ load_longs(f, words),
					 load_longs(f, words + SIMD_BYTES) };
	else
		sums = ints_to_doubles(width == 2 ? load_shorts(words) :
						    load_vector(words));
	return (struct doubles){ finish(f, width, sums.first, scale),
				 finish(f, width, sums.second, scale) };
}

SIMD_INLINE s32v to_bfloat16(f32v values)
{
	s32v bits = (s32v)values;

	return (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

SIMD_INLINE void store_floats(const struct ina_format *f, void *to, f32v first,
			      f32v second)
{
	if (is(f, INA_BFLOAT16)) {
		store_shorts(to, to_bfloat16(first), to_bfloat16(second));
	} else if (is(f, INA_FLOAT16)) {
		store_halves(to, first);
		store_halves(to + LANES * f->bytes, second);
	} else {
		store_vector(to, (s32v)first);
		store_vector(to + SIMD_BYTES, (s32v)second);
	}
}

SIMD_INLINE void store_doubles(void *to, struct doubles values)
{
	store_vector(to, (s32v)values.first);
	store_vector(to + SIMD_BYTES, (s32v)values.second);
}

SIMD_INLINE void decode_by(const struct ina_format *f, int width, bool floats,
			   void *values, const void *words, size_t count,
			   struct scale scale)
{
	for (size_t i = 0; i < count; i += 2 * LANES) {
		const void *first = words + i * width;
		const void *second = first + LANES * width;
		void *to = values + i * f->bytes;
		struct doubles a, b;

		if (floats) {
			store_floats(f, to, by_floats(f, width, first, scale),
				     by_floats(f, width, second, scale));
			continue;
		}
		a = by_doubles(f, width, first, scale);
		b = by_doubles(f, width, second, scale);
		if (f->bytes < 8) {
			store_floats(f, to, doubles_to_floats(a),
				     doubles_to_floats(b));
			continue;
		}
		store_doubles(to, a);
		store_doubles(to + LANES * f->bytes, b);
	}
}

/* Each call of decode_by() becomes a loop without branches. */
SIMD_INLINE bool decode_as(const struct ina_format *f, int width, void *values,
			   const void *words, size_t count, struct scale scale)
{
	struct scale whole = { scale.exponent, 1 };
	int least = scale.exponent - DIVISOR_BITS;
	bool floats = f->bytes < 8 && width < 8 && least >= FLT_MIN_EXP;

	if (least < DBL_MIN_EXP ||
	    (f->bytes == 8 && width == 8 && scale.rest > 1))
		return false;
	if (scale.rest <= 1 && floats)
		decode_by(f, width, true, values, words, count, whole);
	else if (scale.rest <= 1)
		decode_by(f, width, false, values, words, count, whole);
	else
		decode_by(f, width, floats && width == 2, values, words, count,
			  scale);
	return true;
}

SIMD static bool decode(const struct ina_coder *coder, void *values,
			const void *words, size_t count, int quantum)
{
	int twos = __builtin_ctz(coder->divisor);
	struct scale scale = { quantum - twos, coder->divisor >> twos };

	return for_coder(coder, decode_as, values, words, count, scale);
}

const struct ina_vector_ops *ina_vector_ops(void)
{
	static const struct ina_vector_ops ops = {
		.enter = simd_enter,
		.leave = simd_leave,
		.largest = largest,
		.encode = encode,
		.decode = decode,
	};

	return simd_present() ? &ops : NULL;
}
#else
const struct ina_vector_ops *ina_vector_ops(void)
{
	return NULL;
}
#endif
