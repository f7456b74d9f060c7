/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Floats as words that can be summed. All ranks scale a block of values by one
 * exponent, the least e with every finite |value| < 2^e on any rank. A word
 * counts quanta of 2^(e - word bits + 1 + headroom).
 *
 * A 16-bit word is so coarse that rounding to nearest would erase a small value
 * that all ranks agree on. So each rank rounds up from another threshold. The
 * thresholds are evenly spaced around one half: the worst error is the same,
 * but the roundings of like values cancel.
 */
#ifndef INA_LIB_CODING_H
#define INA_LIB_CODING_H

#include "format.h"

/* These three are part of the protocol: the bits of a result depend on them. */
#define INA_BLOCK_VALUES 256
#define INA_DITHER_BITS 16
#define INA_DITHER_PERIOD 16
/* What a struct ina_vector_ops takes at a time. */
#define INA_VECTOR_VALUES 16

struct ina_coder {
	const struct ina_vector_ops *vector; /* or NULL */
	enum ina_type type;
	int word_bytes;
	u32 ranks;
	u32 divisor;
	int digits; /* bits in a word below its sign and the headroom */
	/* For 16-bit words, both with INA_DITHER_BITS below the quantum. */
	s32 ceiling;
	s32 dither[2 * INA_DITHER_PERIOD]; /* twice, to be read from any start */
};

/* Inner loops on a vector unit, which give the bits of the scalar ones. */
struct ina_vector_ops {
	/* Sets IEEE's default mode, and returns what leave() restores. */
	u64 (*enter)(void);
	void (*leave)(u64 mode);
	u64 (*largest)(enum ina_type type, const void *values, size_t count);
	/* With both of these, false leaves the values to the scalar loop. */
	bool (*encode)(const struct ina_coder *coder, void *words,
		       const void *values, size_t count, int quantum,
		       const s32 *dither);
	/* The values cannot overflow. */
	bool (*decode)(const struct ina_coder *coder, void *values,
		       const void *words, size_t count, int quantum);
};

/* NULL if this processor has none that we use. */
const struct ina_vector_ops *ina_vector_ops(void);

/* @op is INA_SUM or INA_AVG, and there are at least two @ranks. */
struct ina_coder ina_coder(enum ina_type type, enum ina_op op, int word_bytes,
			   u32 rank, u32 ranks,
			   const struct ina_vector_ops *vector);

static inline size_t ina_blocks(size_t count)
{
	return (count + INA_BLOCK_VALUES - 1) / INA_BLOCK_VALUES;
}

/* One exponent for each block. True if there is an Inf or a NaN. */
bool ina_find_exponents(const struct ina_coder *coder, s16 *exponents,
			const void *values, size_t count);

/*
 * Both take the @count values that begin at index @first of their tensor, and
 * the @exponents of the blocks that those touch, which are at least this rank's
 * own. The word of an Inf or a NaN may be anything: its mark replaces the sum.
 */
void ina_encode(const struct ina_coder *coder, void *words, const void *values,
		size_t first, size_t count, const s16 *exponents);
void ina_decode(const struct ina_coder *coder, void *values, const void *words,
		size_t first, size_t count, const s16 *exponents);

/* Inf and NaN travel apart, as marks of two bits that are combined by OR. */
static inline size_t ina_marks_bytes(size_t count)
{
	return (count + 31) / 32 * 8;
}

void ina_mark_specials(enum ina_type type, u8 *marks, const void *values,
		       size_t count);
void ina_restore_specials(enum ina_type type, void *values, const u8 *marks,
			  size_t count);

#endif /* INA_LIB_CODING_H */
