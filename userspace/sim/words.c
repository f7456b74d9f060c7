// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * What ranks contribute, and what it must come to, by plain arithmetic that
 * shares nothing with the core's payload loops.
 */

#include "world.h"

static u64 quad_at(u64 seed, u32 rank, u32 i)
{
	u64 quad = (seed + ((u64)rank << 32) + i) * 0x9e3779b97f4a7c15;

	return (quad ^ quad >> 31) * 0xd6e8feb86659fd93;
}

void sim_words(u64 *to, u32 bytes, u64 seed, u32 rank)
{
	for (u32 i = 0; i < (bytes + 7) / 8; i++)
		to[i] = quad_at(seed, rank, i);
}

bool sim_words_are(const u8 *data, u32 from, u32 bytes, u64 seed, u32 rank)
{
	u32 end = from + bytes;
	u64 last = quad_at(seed, rank, end / 8), differ = 0;

	for (u32 i = from / 8; i < end / 8; i++)
		differ |= ((const u64 *)data)[i] ^ quad_at(seed, rank, i);
	return !differ && !memcmp(data + end - end % 8, &last, end % 8);
}

static s64 combine(u32 op, s64 a, s64 b)
{
	if (op == INA_WORD_SUM)
		return (u64)a + (u64)b;
	if (op == INA_WORD_OR)
		return a | b;
	return (a < b) == (op == INA_WORD_MIN) ? a : b;
}

#define COMBINE_AS(type)                                                     \
	for (u32 i = 0; i < (message->bytes + 7) / 8; i++) {                 \
		u64 quad = quad_at(seed, rank, i);                           \
		type *word = (type *)&to[i];                                 \
		for (u32 k = 0; k < 8 / sizeof(type); k++)                   \
			word[k] = combine(op, word[k],                       \
					  (type)(quad >> 8 * sizeof(type) * k)); \
	}

void sim_words_combine(u64 *to, const struct ina_message *message, u64 seed,
		       u32 rank)
{
	u32 op = message->op;

	if (message->width == 2)
		COMBINE_AS(s16)
	else if (message->width == 4)
		COMBINE_AS(s32)
	else
		COMBINE_AS(s64)
}
