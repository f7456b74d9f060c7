/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the soak and its ranks agree on. */
#ifndef SOAK_RANK_H
#define SOAK_RANK_H

#include <core/types.h>

/* A sanitizer exits with 1. */
enum rank_status {
	RANK_DONE,
	RANK_FAILED = 10, /* libina returned an error */
	RANK_WRONG,
};

/* The next number of the sequence that @state stands for. */
static inline u64 draw(u64 *state)
{
	u64 x = *state += 0x9e3779b97f4a7c15;

	x = (x ^ x >> 32) * 0xd6e8feb86659fd93;
	x = (x ^ x >> 32) * 0xd6e8feb86659fd93;
	return x ^ x >> 32;
}

static inline u32 draw_between(u64 *state, u32 least, u32 most)
{
	return least + draw(state) % (most - least + 1);
}

#endif /* SOAK_RANK_H */
