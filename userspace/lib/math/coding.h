/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Block fixed point: floats as integer words that can be summed. All ranks
 * scale a block of values by one exponent, the least e with every finite
 * magnitude below 2^e on any rank. A word counts quanta of 2^(e - word bits + 1
 * + headroom).
 *
 * A 16-bit word is so coarse that rounding to nearest would erase a small value
 * that all ranks agree on. So each rank rounds up from another threshold
 * (dither). The thresholds are evenly spaced around one half: the worst error
 * is the same, but the rounding errors of similar values cancel.
 */
#ifndef INA_LIB_MATH_CODING_H
#define INA_LIB_MATH_CODING_H

#include "format.h"

/* These three are part of the protocol: the bits of a result depend on them. */
#define INA_BLOCK_VALUES 256
#define INA_DITHER_BITS 16
#define INA_DITHER_PERIOD 16
/* The vector loops take a multiple of this many values. */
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
	/* encode() and decode() return false to leave the values to the scalar loop. */
	bool (*encode)(const struct ina_coder *coder, void *words,
		       const void *values, size_t count, int quantum,
		       const s32 *dither);
	/* Only for blocks whose values cannot overflow. */
	bool (*decode)(const struct ina_coder *coder, void *values,
		       const void *words, size_t count, int quantum);
};

/**
 * ina_vector_ops() - find the vector loops for this processor
 *
 * Return: the loops, or NULL if there are none for it.
 */
const struct ina_vector_ops *ina_vector_ops(void);

/**
 * ina_coder() - set up the coding of one collective
 * @type: a float type
 * @op: INA_SUM or INA_AVG
 * @word_bytes: 2, 4 or 8
 * @rank: this rank, which picks the dither
 * @ranks: at least 2
 * @vector: from ina_vector_ops(), or NULL for scalar code
 */
struct ina_coder ina_coder(enum ina_type type, enum ina_op op, int word_bytes,
			   u32 rank, u32 ranks,
			   const struct ina_vector_ops *vector);

/**
 * ina_blocks() - how many blocks hold @count values
 * @count: the number of values
 */
static inline size_t ina_blocks(size_t count)
{
	return (count + INA_BLOCK_VALUES - 1) / INA_BLOCK_VALUES;
}

/**
 * ina_find_exponents() - find this rank's exponent for each block
 * @coder: the collective's
 * @exponents: gets ina_blocks(@count) of them
 * @values: begin at the start of a block
 * @count: the number of values
 *
 * Return: true if there is an Inf or a NaN.
 */
bool ina_find_exponents(const struct ina_coder *coder, s16 *exponents,
			const void *values, size_t count);

/**
 * ina_encode() - scale floats to integer words
 * @coder: the collective's
 * @words: the result. That of an Inf or a NaN may be anything: its mark replaces the
 *	sum
 * @values: the floats
 * @first: the index of the first in its tensor
 * @count: the number of values
 * @exponents: of the blocks that the values touch; at least this rank's own
 */
void ina_encode(const struct ina_coder *coder, void *words, const void *values,
		size_t first, size_t count, const s16 *exponents);

/**
 * ina_decode() - scale summed words back to floats, and divide for a mean
 * @coder: the collective's
 * @values: the result
 * @words: the sums
 * @first: as for ina_encode()
 * @count: as for ina_encode()
 * @exponents: as for ina_encode()
 */
void ina_decode(const struct ina_coder *coder, void *values, const void *words,
		size_t first, size_t count, const s16 *exponents);

/**
 * ina_marks_bytes() - the size of the message that marks Inf and NaN
 * @count: the number of values
 *
 * Inf and NaN travel in a message of their own: a mark of two bits for each value,
 * combined by OR.
 */
static inline size_t ina_marks_bytes(size_t count)
{
	return (count + 31) / 32 * 8;
}

/**
 * ina_mark_specials() - note which values are Inf or NaN
 * @type: a float type
 * @marks: gets ina_marks_bytes(@count) bytes
 * @values: this rank's
 * @count: the number of values
 */
void ina_mark_specials(enum ina_type type, u8 *marks, const void *values,
		       size_t count);

/**
 * ina_restore_specials() - write Inf or NaN into the results that are marked
 * @type: a float type
 * @values: the decoded results
 * @marks: the OR of all ranks' marks
 * @count: the number of values
 */
void ina_restore_specials(enum ina_type type, void *values, const u8 *marks,
			  size_t count);

#endif /* INA_LIB_MATH_CODING_H */
