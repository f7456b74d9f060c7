// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The floats that ranks contribute, and what they must come to. The model
 * recurses over the ranks' labels in C's own arithmetic, and shares nothing with
 * the core's layouts or with its vector sums.
 */

#include <math.h>
#include <stdlib.h>

#include <tools/sim/net/random.h>
#include <util/must.h>

#include "floats.h"
#include "integers.h"

/* A format of 2 bytes: its fraction bits, and its exponent's bias. */
struct half {
	int fraction, bias;
};

static struct half half_of(const struct ina_message *message)
{
	return message->type == INA_WORD_BFLOAT ? (struct half){ 7, 127 } :
						  (struct half){ 10, 15 };
}

/* @value is below the format's largest, or is not finite. */
static u16 half_bits(struct half half, double value)
{
	u16 sign = signbit(value) ? 0x8000 : 0;
	u16 infinity = (2 * half.bias + 1) << half.fraction;
	int exponent = 1 - half.bias;

	if (isnan(value))
		return infinity | 1 << (half.fraction - 1);
	if (isinf(value))
		return sign | infinity;
	if (value && ilogb(value) > exponent)
		exponent = ilogb(value);
	/* The leading bit, and a carry from rounding, add to the exponent. */
	return sign | (((exponent + half.bias - 1) << half.fraction) +
		       (int)rint(ldexp(fabs(value), half.fraction - exponent)));
}

static double half_value(struct half half, u16 bits)
{
	int exponent = (bits & 0x7fff) >> half.fraction;
	int fraction = bits % (1 << half.fraction);
	double size = ldexp(fraction + (exponent ? 1 << half.fraction : 0),
			    (exponent ?: 1) - half.bias - half.fraction);

	if (exponent == 2 * half.bias + 1)
		size = fraction ? NAN : INFINITY;
	return bits & 0x8000 ? -size : size;
}

static double rounded(const struct ina_message *message, double value)
{
	if (message->width == 2)
		return half_value(half_of(message),
				  half_bits(half_of(message), value));
	return message->width == 4 ? (float)value : value;
}

static void store(void *to, const struct ina_message *message, u32 i,
		  double value)
{
	if (isnan(value))
		value = NAN;
	if (message->width == 2)
		((u16 *)to)[i] = half_bits(half_of(message), value);
	else if (message->width == 4)
		((float *)to)[i] = value;
	else
		((double *)to)[i] = value;
}

/* Magnitudes differ, so that a sum in another order has other bits. */
static double word_at(const struct sim_floats *floats, u32 rank, u32 i)
{
	static const double rare[] = { 0.0, -0.0, INFINITY, -INFINITY, NAN };
	u64 bits = sim_mix(floats->seed + ((u64)rank << 32) + i);
	int spread = floats->message->type == INA_WORD_BFLOAT ? 32 : 16;

	if (sim_is_zero(floats->seed, rank, i * floats->message->width))
		return 0;
	if (floats->exact)
		return (int)(bits % 3) - 1;
	if (bits % (256 * floats->ranks) < 5)
		return rare[bits % (256 * floats->ranks)];
	return rounded(floats->message, (s64)(bits * 0x9e3779b97f4a7c15) *
						0x1p-57 /
						(1U << (bits >> 40) % spread));
}

void sim_floats_of(void *to, const struct sim_floats *floats, u32 rank)
{
	const struct ina_message *message = floats->message;

	for (u32 i = 0; i < message->bytes / message->width; i++)
		store(to, message, i, word_at(floats, rank, i));
}

static double combine(const struct ina_message *message, double a, double b)
{
	bool below = a < b || (a == b && signbit(a));

	if (message->op == INA_WORD_SUM || message->op == INA_WORD_MEAN)
		return message->width == 8 ? a + b : (float)a + (float)b;
	if (isnan(a) || isnan(b))
		return NAN;
	return below == (message->op == INA_WORD_MIN) ? a : b;
}

/* What a mean of @count ranks has been divided by. */
static u32 divisor(const struct sim_floats *floats, u32 count)
{
	u32 power = 1;

	if (floats->message->op != INA_WORD_MEAN)
		return 1;
	while (power < count)
		power *= 2;
	return count == floats->ranks ? count : power;
}

/* Takes from @left its lowest rank, and all with the same label at @depth. */
static struct ina_ranks next_member(const struct sim_floats *floats,
				    struct ina_ranks *left, u32 depth)
{
	u32 lowest = ina_ranks_pop(left);
	u32 label =
		depth < INA_GROUP_LEVELS ? floats->labels[lowest].of[depth] : 0;
	struct ina_ranks member = {};

	for (u32 rank = lowest; label && rank < floats->ranks; rank++)
		if (ina_ranks_has(left, rank) &&
		    floats->labels[rank].of[depth] == label)
			ina_ranks_add(&member, rank);
	ina_ranks_drop(left, &member);
	ina_ranks_add(&member, lowest);
	return member;
}

/* Sets @sum to the words of @group, whose ranks share @depth labels. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void add_group(double *sum, const struct sim_floats *floats,
		      struct ina_ranks group, u32 depth)
{
	const struct ina_message *message = floats->message;
	u32 words = message->bytes / message->width;
	u32 count = ina_ranks_count(&group), members = 0;
	double *part;

	if (count == 1) {
		for (u32 i = 0; i < words; i++)
			sum[i] = word_at(floats, ina_ranks_first(&group), i);
		return;
	}
	part = must(reallocarray(NULL, words + 1, sizeof(*part)));
	for (; !ina_ranks_empty(&group); members++) {
		struct ina_ranks member = next_member(floats, &group, depth);
		u32 weight = divisor(floats, ina_ranks_count(&member));

		add_group(members ? part : sum, floats, member, depth + 1);
		if (ina_ranks_count(&member) == count)
			break;
		for (u32 i = 0; i < words; i++)
			sum[i] = members ? combine(message, sum[i],
						   part[i] * weight) :
					   sum[i] * weight;
	}
	free(part);
	count = divisor(floats, count);
	for (u32 i = 0; members && i < words; i++)
		sum[i] = rounded(message, message->width == 8 ?
						  sum[i] / count :
						  (float)sum[i] / (float)count);
}

void sim_floats_result(void *to, const struct sim_floats *floats)
{
	u32 words = floats->message->bytes / floats->message->width;
	double *sum = must_alloc(words + 1, sizeof(*sum));
	struct ina_ranks all;

	ina_ranks_fill(&all, floats->ranks);
	add_group(sum, floats, all, 0);
	for (u32 i = 0; i < words; i++)
		store(to, floats->message, i, sum[i]);
	free(sum);
}

bool sim_is_group(const struct ina_labels *labels, u32 ranks,
		  const struct ina_ranks *set)
{
	const struct ina_labels *first = &labels[ina_ranks_first(set)];
	struct ina_ranks group;

	if (ina_ranks_count(set) == 1)
		return true;
	ina_ranks_fill(&group, ranks);
	for (u32 depth = 0; memcmp(&group, set, sizeof(group)); depth++) {
		if (depth == INA_GROUP_LEVELS || !first->of[depth])
			return false;
		for (u32 rank = 0; rank < ranks; rank++)
			if (labels[rank].of[depth] != first->of[depth])
				ina_ranks_remove(&group, rank);
	}
	return true;
}
