// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The integers that ranks contribute, and what they must come to, by plain
 * arithmetic that shares nothing with the core's payload loops.
 */

#include <tools/sim/net/random.h>

#include "integers.h"

#define RUN_BYTES 32768
#define SHORT_RUN_BYTES 2048

u64 sim_seed_with_zeros(const struct sim_scenario *scenario, u64 seed)
{
	return seed >> 8 | (u64)scenario->zeros_alike << 56 |
	       (u64)(scenario->zero_share * 127) << 57;
}

bool sim_is_zero(u64 seed, u32 rank, u32 at)
{
	u64 run = seed >> 56 & 1 ? at / RUN_BYTES :
				   (rank + 1ULL) << 32 | at / SHORT_RUN_BYTES;

	return seed >> 57 && sim_mix(~seed + run) % 127 < seed >> 57;
}

static u64 quad_at(u64 seed, u32 rank, u32 i)
{
	u64 quad = (seed + ((u64)rank << 32) + i) * 0x9e3779b97f4a7c15;

	if (sim_is_zero(seed, rank, 8 * i))
		return 0;
	return (quad ^ quad >> 31) * 0xd6e8feb86659fd93;
}

void sim_words(u64 *to, u32 bytes, u64 seed, u32 rank)
{
	for (u32 i = 0; i < (bytes + 7) / 8; i++)
		to[i] = quad_at(seed, rank, i);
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
