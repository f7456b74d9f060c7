/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The loops of struct ina_isa on a vector unit, for the file that has defined
 * INA_VECTOR_BYTES. The loop that adds floats is the core's, which the module
 * uses too.
 */
#ifndef INA_LIB_MATH_ISA_VECTOR_H
#define INA_LIB_MATH_ISA_VECTOR_H

#include <core/floats/combine_vector.h>
#include <core/payload.h>

#include "isa_loops.h"

#define INA_VECTOR_ISA(isa_name) \
	{ .name = isa_name, .combine = ina_vec_combine, .convert = convert, \
	  .digest = digest, .copy_digest = copy_digest }

/* LANES32 doubles, and their bits. */
typedef double doubles __attribute__((vector_size(LANES32 * sizeof(u64))));
typedef u64 double_bits __attribute__((vector_size(2 * INA_VECTOR_BYTES)));

/* LANES32 values as float32, on their way to @to_format. */
INA_VECTOR_INLINE ina_vec load_as_f32(enum ina_float f, const void *from,
				      enum ina_float to_format)
{
	const u64 low = (1ULL << 40) - 1;
	double_bits bits;

	if (f == INA_F16 || f == INA_F32)
		return ina_vec_widen(f, from, 0);
	if (f == INA_BF16)
		return (ina_vec)(__builtin_convertvector(
					 ina_vec_load(ina_vec_half, from),
					 ina_vec_u32)
				 << 16);
	bits = ina_vec_load(double_bits, from);
	/*
	 * Round to odd at 13 digits. A float32 holds that exactly, and rounding
	 * it to 11 digits or fewer gives what rounding the float64 would.
	 */
	if (to_format != INA_F32)
		bits = (bits | ((bits & low) + low)) & ~low;
	return (ina_vec) __builtin_convertvector((doubles)bits, ina_vec_f32);
}

INA_VECTOR_INLINE void store_from_f32(enum ina_float f, void *to, ina_vec x)
{
	if (f == INA_F16)
		ina_vec_store(ina_vec_half, to, ina_vec_to_f16(x));
	else if (f == INA_BF16)
		ina_vec_store(ina_vec_half, to,
			      __builtin_convertvector(ina_vec_round_bf16(x) >>
							      16,
						      ina_vec_half));
	else if (f == INA_F32)
		ina_vec_store(ina_vec, to, x);
	else
		ina_vec_store(doubles, to,
			      __builtin_convertvector((ina_vec_f32)x, doubles));
}

INA_VECTOR_INLINE void convert_pair(enum ina_float from_format,
				    enum ina_float to_format, void *to,
				    const void *from, size_t count)
{
	for (size_t i = 0; i < count; i += LANES32) {
		ina_vec x = load_as_f32(from_format,
					from + i * ina_float_width(from_format),
					to_format);

		store_from_f32(to_format, to + i * ina_float_width(to_format),
			       ina_vec_canonical(INA_F32, x));
	}
}

INA_VECTOR_INLINE void convert_to(enum ina_float to_format,
				  enum ina_float from_format, void *to,
				  const void *from, size_t count)
{
	ina_float_dispatch(from_format, convert_pair, to_format, to, from,
			   count);
}

INA_VECTOR static void convert(void *to, enum ina_float to_format,
			       const void *from, enum ina_float from_format,
			       size_t count)
{
	/* The vector loop goes through float32, which does not hold a float64. */
	bool fits = to_format != INA_F64 || from_format != INA_F64;
	size_t whole = fits ? count - count % LANES32 : 0;
	u32 mode = ina_fp_enter();

	ina_float_dispatch(to_format, convert_to, from_format, to, from, whole);
	ina_fp_leave(mode);
	if (whole < count)
		ina_isa_portable.convert(
			to + whole * ina_float_width(to_format), to_format,
			from + whole * ina_float_width(from_format),
			from_format, count - whole);
}

/* A row of the digest is one vector, or two of NEON's. */
#define ROW_PARTS (INA_VECTOR_BYTES < INA_GRANULE ? 2 : 1)
#define ROW_LANES (INA_QUADS / ROW_PARTS)

#define READ_AHEAD 2816

typedef u64 row_part __attribute__((vector_size(INA_GRANULE / ROW_PARTS)));

/* Keeps all sums of struct ina_digest for each column, and adds them at the end. */
INA_VECTOR_INLINE u32 digest_rows(bool copy, void *to, const void *from,
				  u32 len)
{
	row_part column[ROW_PARTS] = {}, running[ROW_PARTS] = {};
	row_part upper = {}, upper_running = {}, parity = {};
	struct ina_digest sums = {};
	static const u64 first_shifts[INA_QUADS] = { 32, 33, 34, 35 };
	const row_part shifts = ina_vec_load(row_part, first_shifts);

#pragma GCC unroll 4
	for (size_t at = 0; at < len; at += INA_GRANULE) {
		/* A tensor is read once and in order, mostly from beyond the cache. */
		if (copy)
			__builtin_prefetch(from + at + READ_AHEAD, 0, 0);
		ina_unrolled for (size_t p = 0; p < ROW_PARTS; p++)
		{
			row_part x = ina_vec_load(row_part,
						  from + at + p * sizeof(x));

			/* One load, so that the copy and the sums see the same bytes. */
			asm("" : "+" INA_VECTOR_REGISTER(x));
			if (copy)
				ina_vec_store(row_part, to + at + p * sizeof(x),
					      x);
			column[p] += x;
			parity ^= x;
			running[p] += column[p];
			upper += x >> (shifts + p * ROW_LANES);
		}
		upper_running += upper;
	}
	ina_for_each_quad(k) {
		sums.column[k] = column[k / ROW_LANES][k % ROW_LANES];
		sums.running += running[k / ROW_LANES][k % ROW_LANES] << k;
	}
	ina_unrolled for (int k = 0; k < ROW_LANES; k++)
	{
		sums.upper += upper[k];
		sums.upper_running += upper_running[k];
		sums.parity ^= parity[k];
	}
	return ina_digest_end(&sums);
}

INA_VECTOR static u32 digest(const void *from, u32 len)
{
	return digest_rows(false, NULL, from, len);
}

INA_VECTOR static u32 copy_digest(void *to, const void *from, u32 len)
{
	return digest_rows(true, to, from, len);
}

#endif /* INA_LIB_MATH_ISA_VECTOR_H */
