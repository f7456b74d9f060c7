/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Adding floats with reproducible bits. The core only declares
 * ina_floats_combine(). Userspace and the module each define it, from
 * combine_vector.h (with vector.h) where there is a vector unit and from
 * combine_integer.h where there is none. format.h describes the formats to both.
 * XDP adds no floats.
 *
 * May use: core.
 */
#ifndef INA_CORE_FLOATS_FLOATS_H
#define INA_CORE_FLOATS_FLOATS_H

#include <core/types.h>

/**
 * struct ina_float_group - what to combine, element by element
 * @member: the members' words, in the agreed order; they need no alignment
 * @shift: for a mean, member i counts 2 to the power @shift[i] times, with each
 *	from 0 to 8; NULL means all 0
 * @members: 1 to INA_RANKS_MAX
 * @divisor: for a mean, 1 to INA_RANKS_MAX
 * @type: INA_WORD_FLOAT or INA_WORD_BFLOAT
 * @width: 2, 4 or 8
 * @op: INA_WORD_SUM, INA_WORD_MEAN, INA_WORD_MIN or INA_WORD_MAX
 *
 * A sum is ((m0 + m1) + m2) + ..., each addition rounded to nearest, ties to
 * even, with denormals kept. Words of 2 bytes are added as float32 and rounded
 * to their type once, at the end. A mean is that sum of the weighted members,
 * divided before the last rounding; where all members are finite, so is it. In a
 * min or a max a NaN wins, and -0 is below +0. Every NaN that comes out is the
 * positive quiet one without a payload.
 */
struct ina_float_group {
	const void *const *member;
	const u8 *shift;
	u32 members;
	u32 divisor;
	u8 type, width, op;
};

/**
 * ina_floats_combine() - combine a group's members in one pass
 * @to: gets the result; may be one of the members, and overlaps no other
 * @group: the members and the operation
 * @bytes: of each member, a multiple of the width
 *
 * The bits depend neither on the processor nor on the caller's rounding and
 * flush-to-zero modes. It does not sleep, and may be called from a softirq.
 */
void ina_floats_combine(void *to, const struct ina_float_group *group,
			size_t bytes);

/**
 * ina_log2_up() - the base 2 logarithm, rounded up
 * @count: the number
 *
 * Return: the least k for which 2 to the power k is at least @count.
 */
INA_INLINE u32 ina_log2_up(u32 count)
{
	return count > 1 ? 32 - __builtin_clz(count - 1) : 0;
}

#endif /* INA_CORE_FLOATS_FLOATS_H */
