/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * ina_floats_combine() on a vector unit; see vector.h for how to include it.
 *
 * Sums go in tiles of several vectors, which stay in registers while every
 * member is added. A tile in which a result is not finite is not stored but
 * done again by the general code, one vector at a time. That code also does
 * what is left after the last tile, and min and max.
 */
#ifndef INA_CORE_FLOATS_COMBINE_VECTOR_H
#define INA_CORE_FLOATS_COMBINE_VECTOR_H

#include "vector.h"

#define INA_TILE_BYTES 128
#define INA_TILE_VECTORS (INA_TILE_BYTES / INA_VECTOR_BYTES)

/* A vector of 2-byte words widens to two vectors, its parts. */
#define ina_vec_parts(f) (ina_float_width(f) == 2 ? 2 : 1)
#define ina_for_each_part(i, f, vectors) \
	ina_unrolled for (int i = 0, n_ = (vectors) * ina_vec_parts(f); i < n_; i++)

/**
 * ina_vec_widen() - load a vector, widening 16-bit floats to 32 bits
 * @f: the float format
 * @from: the packed values
 * @i: which part of them to load
 *
 * The parts of bfloat16 are the even and the odd words, which takes no shuffle.
 */
INA_VECTOR_INLINE ina_vec ina_vec_widen(enum ina_float f, const void *from,
					size_t i)
{
	ina_vec_u32 words;

	if (f == INA_F16)
		return ina_vec_from_f16(ina_vec_load(
			ina_vec_half, from + i * sizeof(ina_vec_half)));
	if (f != INA_BF16)
		return ina_vec_load(ina_vec, from + i * sizeof(ina_vec));
	words = ina_vec_load(ina_vec_u32, from + i / 2 * sizeof(ina_vec));
	return (ina_vec)(i % 2 ? words & 0xffff0000 : words << 16);
}

/* Rounds the parts at @part, and stores them as one vector. */
INA_VECTOR_INLINE void ina_vec_narrow(enum ina_float f, void *to,
				      const ina_vec *part)
{
	if (f == INA_F16) {
		ina_vec_store(ina_vec_half, to, ina_vec_to_f16(part[0]));
		ina_vec_store(ina_vec_half, to + sizeof(ina_vec_half),
			      ina_vec_to_f16(part[1]));
	} else if (f == INA_BF16) {
		ina_vec_store(ina_vec_u32, to,
			      ina_vec_round_bf16(part[0]) >> 16 |
				      (ina_vec_round_bf16(part[1]) &
				       0xffff0000));
	} else {
		ina_vec_store(ina_vec, to, part[0]);
	}
}

/* The bits of the largest finite word, widened. */
INA_PER_FORMAT u64 ina_vec_largest(enum ina_float f)
{
	return f == INA_F16  ? 0x477fe000 :
	       f == INA_BF16 ? 0x7f7f0000 :
			       ina_float_infinity(f) - 1;
}

INA_VECTOR_INLINE void ina_vec_divide(enum ina_float f, ina_vec *sum,
				      int vectors, u32 divisor)
{
	const enum ina_float wide = ina_float_wide(f);
	int log = 31 - __builtin_clz(divisor);
	/* The divisor's leading bit carries into the exponent. */
	u64 bits =
		ina_float_power(wide, log - 1) + ((u64)divisor << (wide - log));

	if (divisor & (divisor - 1)) {
		ina_for_each_part(i, f, vectors)
			sum[i] = ina_vec_float(f, sum[i], /,
					       ina_vec_all(wide, bits));
	} else if (divisor > 1) {
		ina_for_each_part(i, f, vectors)
			sum[i] = ina_vec_scale(f, sum[i], -log);
	}
}

/*
 * Does the tile at byte @at. Returns false, with nothing stored, if a result is
 * not finite. @shift is the group's, or NULL.
 */
INA_VECTOR_INLINE bool ina_vec_tile(enum ina_float f, void *to,
				    const struct ina_float_group *group,
				    const u8 *shift, size_t at)
{
	ina_vec sum[2 * INA_TILE_VECTORS], rare = {};
	const void *from = group->member[0] + at;

	ina_for_each_part(i, f, INA_TILE_VECTORS) {
		sum[i] = ina_vec_widen(f, from, i);
		if (shift)
			sum[i] = ina_vec_scale(f, sum[i], shift[0]);
	}
	for (size_t m = 1; m < group->members; m++) {
		from = group->member[m] + at;
		/* An indexed address would cost each load another micro-op. */
		asm("" : "+r"(from));
		ina_for_each_part(i, f, INA_TILE_VECTORS) {
			ina_vec x = ina_vec_widen(f, from, i);

			if (shift)
				x = ina_vec_scale(f, x, shift[m]);
			sum[i] = ina_vec_float(f, sum[i], +, x);
		}
	}
	ina_vec_divide(f, sum, INA_TILE_VECTORS, group->divisor);
	ina_for_each_part(i, f, INA_TILE_VECTORS)
		rare |= ina_vec_exceeds(ina_float_wide(f), sum[i],
					ina_vec_largest(f));
	if (__builtin_expect(ina_vec_any(rare), 0))
		return false;
	ina_unrolled for (size_t v = 0; v < INA_TILE_VECTORS; v++)
		ina_vec_narrow(f, to + at + v * INA_VECTOR_BYTES,
			       sum + v * ina_vec_parts(f));
	return true;
}

/* Does tiles from byte @at until one fails or none is left; returns where. */
INA_VECTOR_INLINE size_t ina_vec_tiles(enum ina_float f, void *to,
				       struct ina_float_group group, size_t at,
				       size_t bytes)
{
	if (group.shift) {
		while (at + INA_TILE_BYTES <= bytes &&
		       ina_vec_tile(f, to, &group, group.shift, at))
			at += INA_TILE_BYTES;
	} else {
		while (at + INA_TILE_BYTES <= bytes &&
		       ina_vec_tile(f, to, &group, NULL, at))
			at += INA_TILE_BYTES;
	}
	return at;
}

/* Returns @from if a whole vector is there, else its copy in @padded. */
INA_VECTOR_INLINE const void *ina_vec_pad(ina_vec *padded, const void *from,
					  size_t bytes)
{
	if (bytes >= sizeof(*padded))
		return from;
	*padded = (ina_vec){};
	return __builtin_memcpy(padded, from, bytes);
}

/* One vector's sum or mean, times 2^@exponent, not yet rounded to format @f. */
INA_VECTOR_INLINE void ina_vec_total(enum ina_float f, ina_vec *sum,
				     const struct ina_float_group *group,
				     size_t at, size_t bytes, int exponent)
{
	const enum ina_float wide = ina_float_wide(f);
	ina_vec padded;

	/* Adding to -0 changes no number, not even +0. */
	ina_for_each_part(i, f, 1)
		sum[i] = ina_vec_all(wide, ina_float_sign(wide));
	for (u32 m = 0; m < group->members; m++) {
		const void *from =
			ina_vec_pad(&padded, group->member[m] + at, bytes);
		int shift = exponent + (group->shift ? group->shift[m] : 0);

		ina_for_each_part(i, f, 1) {
			ina_vec x = ina_vec_widen(f, from, i);

			if (shift)
				x = ina_vec_scale(f, x, shift);
			sum[i] = ina_vec_float(f, sum[i], +, x);
		}
	}
	ina_vec_divide(f, sum, 1, group->divisor);
}

/*
 * Where @mean overflowed, takes @small, the mean of the scaled members. That is
 * finite if all members are, and then the result is clamped to a finite word.
 */
INA_VECTOR_INLINE ina_vec ina_vec_finite_mean(enum ina_float f, ina_vec mean,
					      ina_vec small)
{
	const enum ina_float wide = ina_float_wide(f);
	u64 largest = ina_float_infinity(wide) - 1;
	ina_vec clamp, sign = ina_vec_all(wide, ina_float_sign(wide));

	mean = ina_vec_select(ina_vec_exceeds(wide, mean, largest),
			      ina_vec_scale(f, small, INA_MEAN_HEADROOM), mean);
	clamp = ina_vec_exceeds(wide, mean, ina_vec_largest(f)) &
		~ina_vec_exceeds(wide, small, largest);
	return ina_vec_select(
		clamp, (mean & sign) | ina_vec_all(wide, ina_vec_largest(f)),
		mean);
}

INA_VECTOR_INLINE void ina_vec_sum(enum ina_float f, void *to,
				   const struct ina_float_group *group,
				   size_t at, size_t bytes)
{
	const enum ina_float wide = ina_float_wide(f);
	ina_vec sum[2], small[2], rare = {};

	ina_vec_total(f, sum, group, at, bytes, 0);
	ina_for_each_part(i, f, 1)
		rare |= ina_vec_exceeds(wide, sum[i], ina_vec_largest(f));
	if (group->op == INA_WORD_MEAN && ina_vec_any(rare)) {
		ina_vec_total(f, small, group, at, bytes, -INA_MEAN_HEADROOM);
		ina_for_each_part(i, f, 1)
			sum[i] = ina_vec_finite_mean(f, sum[i], small[i]);
	}
	ina_for_each_part(i, f, 1)
		sum[i] = ina_vec_canonical(wide, sum[i]);
	ina_vec_narrow(f, to, sum);
}

/* Turns floats into integers of the same order, and those back into floats. */
INA_VECTOR_INLINE ina_vec ina_vec_order(enum ina_float f, ina_vec x)
{
	return x ^ (ina_vec_above(f, (ina_vec){}, x) &
		    ina_vec_all(f, ina_float_sign(f) - 1));
}

/* A min is the negated max of the negated members. */
INA_VECTOR_INLINE void ina_vec_extreme(enum ina_float f, void *to,
				       const struct ina_float_group *group,
				       size_t at, size_t bytes)
{
	ina_vec best = ina_vec_all(f, ina_float_sign(f)), nan = {}, padded;
	ina_vec negate = group->op == INA_WORD_MIN ? best : nan;

	for (u32 m = 0; m < group->members; m++) {
		const void *from =
			ina_vec_pad(&padded, group->member[m] + at, bytes);
		ina_vec x = ina_vec_load(ina_vec, from);

		nan |= ina_vec_exceeds(f, x, ina_float_infinity(f));
		x = ina_vec_order(f, x ^ negate);
		best = ina_vec_select(ina_vec_above(f, x, best), x, best);
	}
	ina_vec_store(ina_vec, to,
		      ina_vec_select(nan, ina_vec_all(f, ina_float_nan(f)),
				     ina_vec_order(f, best) ^ negate));
}

INA_PER_FORMAT bool ina_vec_adds(const struct ina_float_group *group)
{
	return group->op == INA_WORD_SUM || group->op == INA_WORD_MEAN;
}

INA_VECTOR_INLINE void ina_vec_one_as(enum ina_float f, void *to,
				      const struct ina_float_group *group,
				      size_t at, size_t bytes)
{
	if (ina_vec_adds(group))
		ina_vec_sum(f, to, group, at, bytes);
	else
		ina_vec_extreme(f, to, group, at, bytes);
}

/*
 * The slow path, which handles NaNs and overflow. Stores at @to one whole vector,
 * the result for byte @at of the members. Reads no more than @bytes of each.
 */
INA_VECTOR static void ina_vec_one(void *to,
				   const struct ina_float_group *group,
				   size_t at, size_t bytes)
{
	ina_float_dispatch(ina_float_of(group), ina_vec_one_as, to, group, at,
			   bytes);
}

/* Combines @bytes, a multiple of the vector's. */
INA_VECTOR_INLINE void
ina_vec_whole(void *to, const struct ina_float_group *group, size_t bytes)
{
	size_t at = 0, end;

	while (at < bytes) {
		if (ina_vec_adds(group))
			at = ina_float_dispatch(ina_float_of(group),
						ina_vec_tiles, to, *group, at,
						bytes);
		for (end = ina_min(at + INA_TILE_BYTES, bytes); at < end;
		     at += INA_VECTOR_BYTES)
			ina_vec_one(to + at, group, at, INA_VECTOR_BYTES);
	}
}

/**
 * ina_vec_combine() - combine a group's floats, with vector instructions
 * @to: receives the result
 * @given: the operands, their type and the operation
 * @bytes: the length of each operand
 *
 * Runs in the default floating-point mode, and restores the caller's.
 */
INA_VECTOR static void
ina_vec_combine(void *to, const struct ina_float_group *given, size_t bytes)
{
	bool mean = given->op == INA_WORD_MEAN;
	/* From here on a sum has no weights and the divisor 1. */
	const struct ina_float_group group = {
		.member = given->member,
		.shift = mean ? given->shift : NULL,
		.members = given->members,
		.divisor = mean ? given->divisor : 1,
		.type = given->type,
		.width = given->width,
		.op = given->op,
	};
	size_t rest = bytes % INA_VECTOR_BYTES,
	       last = ina_min(bytes, INA_VECTOR_BYTES);
	u32 mode = ina_fp_enter();
	u8 tail[INA_VECTOR_BYTES];

	/* The last vector overlaps the one before, so read it first. */
	if (rest)
		ina_vec_one(tail, &group, bytes - last, last);
	ina_vec_whole(to, &group, bytes - rest);
	if (rest)
		__builtin_memcpy(to + bytes - last, tail, last);
	ina_fp_leave(mode);
}

#endif /* INA_CORE_FLOATS_COMBINE_VECTOR_H */
