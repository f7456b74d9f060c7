/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Floats in plain C arithmetic, sharing no code with what is tested against it. */
#ifndef INA_SELFTESTS_FLOATS_ORACLE_H
#define INA_SELFTESTS_FLOATS_ORACLE_H

#include <core/floats/floats.h>

struct oracle_type {
	const char *name;
	u8 word_type, width;
	int fraction_bits, bias;
};

#define ORACLE_TYPES 4
extern const struct oracle_type oracle_types[ORACLE_TYPES];

/* The next of a seeded sequence. */
u64 oracle_random(u64 *state);

double oracle_value(const struct oracle_type *type, const void *word);

/* Stores the nearest word, ties to even, or the one NaN. */
void oracle_store(const struct oracle_type *type, void *word, double value);

enum oracle_mix {
	MIX_CLOSE, /* near 1: every addition rounds, and many cancel */
	MIX_TIES, /* few digits, so that ties are common */
	MIX_TINY, /* denormals and the smallest normal numbers */
	MIX_ZEROS,
	MIX_HUGE, /* near the largest, of either sign */
	MIX_LARGEST,
	MIX_APART, /* near 2^50 or 2^-50, or as far as the type goes */
	MIX_BITS, /* any bits */
	MIX_SPECIAL, /* infinities and NaNs among large numbers */
	MIXES
};

void oracle_draw(const struct oracle_type *type, void *word,
		 enum oracle_mix mix, u64 *state);

/* What ina_floats_combine() must give. */
void oracle_combine(const struct oracle_type *type, void *to,
		    const struct ina_float_group *group, size_t bytes);

#endif /* INA_SELFTESTS_FLOATS_ORACLE_H */
