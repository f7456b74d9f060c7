/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Floats as words that can be summed. All ranks scale a block of values by one
 * exponent, the least e with every finite |value| < 2^e on any rank. A word
 * counts quanta of 2^(e - word bits + 1 + headroom).
 */
#ifndef INA_LIB_CODING_H
#define INA_LIB_CODING_H

#include "format.h"

/* Part of the protocol: the bits of a result depend on it. */
#define INA_BLOCK_VALUES 256
/* What a struct ina_vector_ops takes at a time. */
#define INA_VECTOR_VALUES 16

/* Inner loops on a vector unit, which give the bits of the scalar ones. */
struct ina_vector_ops {
	/* Sets IEEE's default mode, and returns what leave() restores. */
	u32 (*enter)(void);
	void (*leave)(u32 mode);
	u64 (*largest)(enum ina_type type, const void *values, size_t count);
	void (*encode)(enum ina_type type, void *words, const void *values,
		       size_t count, int quantum);
	/* The values cannot overflow. False leaves them to the scalar loop. */
	bool (*decode)(enum ina_type type, void *values, const void *words,
		       size_t count, int quantum, u32 divisor);
};

/* NULL if this processor has none that we use. */
const struct ina_vector_ops *ina_vector_ops(void);

struct ina_coder {
	const struct ina_vector_ops *vector; /* or NULL */
	enum ina_type type;
	u32 ranks;
	u32 divisor;
	int digits; /* bits in a word below its sign and the headroom */
};

/* @op is INA_SUM or INA_AVG. */
struct ina_coder ina_coder(enum ina_type type, enum ina_op op, u32 ranks,
			   const struct ina_vector_ops *vector);

static inline size_t ina_blocks(size_t count)
{
	return (count + INA_BLOCK_VALUES - 1) / INA_BLOCK_VALUES;
}

/* One exponent for each block. True if there is an Inf or a NaN. */
bool ina_find_exponents(const struct ina_coder *coder, s16 *exponents,
			const void *values, size_t count);
/* Inf and NaN become 0. @exponents are at least this rank's own. */
void ina_encode(const struct ina_coder *coder, void *words, const void *values,
		size_t count, const s16 *exponents);
void ina_decode(const struct ina_coder *coder, void *values, const void *words,
		size_t count, const s16 *exponents);

/* Inf and NaN travel apart, as marks of two bits that are combined by OR. */
static inline size_t ina_marks_bytes(size_t count)
{
	return (count + 31) / 32 * 8;
}

void ina_mark_specials(enum ina_type type, u8 *marks, const void *values,
		       size_t count);
void ina_restore_specials(enum ina_type type, void *values, const u8 *marks,
			  size_t count);

/* Sums @count values of each rank, which lie rank after rank in @gathered. */
void ina_add_gathered(const struct ina_coder *coder, void *values,
		      const void *gathered, size_t count);

#endif /* INA_LIB_CODING_H */
