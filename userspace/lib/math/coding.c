// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "coding.h"
#include "real.h"

/* The thresholds rotate among the ranks, so that no rank always rounds down. */
static void set_dither(struct ina_coder *coder, u32 rank)
{
	u32 half = 1 << (INA_DITHER_BITS - 1), ranks = coder->ranks;

	for (u32 i = 0; i < INA_DITHER_PERIOD; i++) {
		u32 place = (rank + i * ranks / INA_DITHER_PERIOD) % ranks;

		coder->dither[i] = (2 * place + 1) * half / ranks;
		coder->dither[i + INA_DITHER_PERIOD] = coder->dither[i];
	}
	/* The rank with the least dither stays below 2^digits, so a sum fits. */
	coder->ceiling =
		(1 << (coder->digits + INA_DITHER_BITS)) - half / ranks - 1;
}

struct ina_coder ina_coder(enum ina_type type, enum ina_op op, int word_bytes,
			   u32 rank, u32 ranks,
			   const struct ina_vector_ops *vector)
{
	struct ina_coder coder = {
		.vector = vector,
		.type = type,
		.word_bytes = word_bytes,
		.ranks = ranks,
		.divisor = op == INA_AVG ? ranks : 1,
		.digits = 8 * word_bytes - 1 - ina_bit_length(ranks - 1),
	};
	/*
	 * With fewer digits than the float has, a value can round up to
	 * 2^digits, and a power of two of those would overflow the word.
	 */
	bool tight = coder.digits <= ina_formats[type].fraction_bits &&
		     !(ranks & (ranks - 1));

	if (word_bytes == sizeof(s16))
		set_dither(&coder, rank);
	else
		coder.digits -= tight;
	return coder;
}

/* How many of a block's values go to the vector unit. */
static size_t vector_share(const struct ina_coder *coder, size_t count)
{
	return coder->vector ? count - count % INA_VECTOR_VALUES : 0;
}

/* The largest of the magnitudes that are below @limit. */
INA_SPECIALIZE u64 largest(const struct ina_format *f, const void *values,
			   size_t from, size_t to, u64 limit)
{
	u64 most = 0;

	for (size_t i = from; i < to; i++) {
		u64 magnitude = ina_magnitude(f, ina_get(values, i, f->bytes));

		most = ina_max(most, magnitude < limit ? magnitude : 0);
	}
	return most;
}

INA_SPECIALIZE s16 block_exponent(const struct ina_format *f,
				  const struct ina_coder *coder,
				  const void *values, size_t count,
				  bool *special)
{
	size_t share = vector_share(coder, count);
	u64 most = largest(f, values, share, count, ~0ULL);
	struct ina_real x;

	if (share)
		most = ina_max(most, coder->vector->largest(coder->type, values,
							    share));
	if (most >= ina_infinity(f)) {
		*special = true;
		most = largest(f, values, 0, count, ina_infinity(f));
	}
	x = ina_unpack(f, most);
	return x.exponent + ina_bit_length(x.digits);
}

bool ina_find_exponents(const struct ina_coder *coder, s16 *exponents,
			const void *values, size_t count)
{
	size_t bytes = ina_formats[coder->type].bytes;
	bool special = false;

	for (size_t i = 0; i < count; i += INA_BLOCK_VALUES)
		*exponents++ = ina_for_float(
			coder->type, block_exponent, coder, values + i * bytes,
			ina_min(count - i, INA_BLOCK_VALUES), &special);
	return special;
}

/* The exponent of one quantum. @exponent came over the network, so clamp it first. */
INA_SPECIALIZE int block_quantum(const struct ina_format *f,
				 const struct ina_coder *coder, int exponent)
{
	if (exponent > ina_most_exponent(f))
		exponent = ina_most_exponent(f);
	if (exponent < ina_least_exponent(f))
		exponent = ina_least_exponent(f);
	return exponent - coder->digits;
}

/* How many of @count values from index @first lie in its block. */
static size_t in_block(size_t first, size_t count)
{
	return ina_min(count, INA_BLOCK_VALUES - first % INA_BLOCK_VALUES);
}

INA_SPECIALIZE s64 to_quanta(const struct ina_format *f, u64 bits, int quantum)
{
	bool finite = ina_magnitude(f, bits) < ina_infinity(f);
	struct ina_real x = ina_unpack(f, finite ? bits : 0);
	u64 sign = -(u64)x.negative;

	return (ina_round(x, quantum) ^ sign) - sign;
}

INA_SPECIALIZE void encode_block(const struct ina_format *f,
				 const struct ina_coder *coder, void *words,
				 const void *values, size_t first, size_t count,
				 int exponent)
{
	const s32 *dither = &coder->dither[first % INA_DITHER_PERIOD];
	bool dithered = coder->word_bytes == sizeof(s16);
	int quantum = block_quantum(f, coder, exponent) -
		      (dithered ? INA_DITHER_BITS : 0);
	size_t i = vector_share(coder, count);

	/*
	 * Blocks of zeros are common, and scaling by their tiny quantum would
	 * be slow.
	 */
	if (exponent <= ina_least_exponent(f)) {
		memset(words, 0, count * coder->word_bytes);
		return;
	}
	if (i &&
	    !coder->vector->encode(coder, words, values, i, quantum, dither))
		i = 0;
	for (; i < count; i++) {
		s64 word = to_quanta(f, ina_get(values, i, f->bytes), quantum);

		if (dithered) {
			if (word > coder->ceiling)
				word = coder->ceiling;
			word += dither[i % INA_DITHER_PERIOD];
			word >>= INA_DITHER_BITS;
		}
		ina_put(words, i, coder->word_bytes, word);
	}
}

void ina_encode(const struct ina_coder *coder, void *words, const void *values,
		size_t first, size_t count, const s16 *exponents)
{
	size_t bytes = ina_formats[coder->type].bytes, some;
	u64 mode = coder->vector ? coder->vector->enter() : 0;

	for (size_t i = 0; i < count; i += some) {
		some = in_block(first + i, count - i);
		ina_for_float(coder->type, encode_block, coder,
			      words + i * coder->word_bytes, values + i * bytes,
			      first + i, some, *exponents++);
	}
	if (coder->vector)
		coder->vector->leave(mode);
}

/*
 * Each rank may have rounded up by half a quantum, and the ceiling adds another
 * half. That must not make an infinity of a sum that fits. A mean always fits.
 */
static bool really_overflows(const struct ina_format *f,
			     const struct ina_coder *coder, struct ina_real sum)
{
	u64 most = ina_round(ina_unpack(f, ina_infinity(f) - 1), sum.exponent);
	u32 doubt = coder->ranks / 2 + (coder->word_bytes == sizeof(s16));

	return coder->divisor == 1 && sum.digits > most + doubt;
}

INA_SPECIALIZE u64 decode_word(const struct ina_format *f,
			       const struct ina_coder *coder, s64 word,
			       int quantum)
{
	u64 sign = -(u64)(word < 0);
	struct ina_real sum = { (word ^ sign) - sign, quantum, word < 0 };
	u64 bits = ina_pack(f, ina_divide(sum, coder->divisor));

	if (ina_magnitude(f, bits) == ina_infinity(f) &&
	    !really_overflows(f, coder, sum))
		bits--;
	return bits;
}

INA_SPECIALIZE void decode_block(const struct ina_format *f,
				 const struct ina_coder *coder, void *values,
				 const void *words, size_t count, int exponent)
{
	int quantum = block_quantum(f, coder, exponent);
	bool fits = quantum + 8 * coder->word_bytes <= ina_most_exponent(f);
	size_t i = fits ? vector_share(coder, count) : 0;

	if (exponent <= ina_least_exponent(f)) {
		memset(values, 0, count * f->bytes);
		return;
	}
	if (i && !coder->vector->decode(coder, values, words, i, quantum))
		i = 0;
	for (; i < count; i++) {
		s64 word = ina_get_signed(words, i, coder->word_bytes);

		ina_put(values, i, f->bytes,
			decode_word(f, coder, word, quantum));
	}
}

void ina_decode(const struct ina_coder *coder, void *values, const void *words,
		size_t first, size_t count, const s16 *exponents)
{
	size_t bytes = ina_formats[coder->type].bytes, some;
	u64 mode = coder->vector ? coder->vector->enter() : 0;

	for (size_t i = 0; i < count; i += some) {
		some = in_block(first + i, count - i);
		ina_for_float(coder->type, decode_block, coder,
			      values + i * bytes, words + i * coder->word_bytes,
			      some, *exponents++);
	}
	if (coder->vector)
		coder->vector->leave(mode);
}

INA_SPECIALIZE void mark(const struct ina_format *f, u8 *marks,
			 const void *values, size_t count)
{
	for (size_t i = 0; i < count; i++)
		marks[i / 4] |= ina_classify(f, ina_get(values, i, f->bytes))
				<< i % 4 * 2;
}

void ina_mark_specials(enum ina_type type, u8 *marks, const void *values,
		       size_t count)
{
	memset(marks, 0, ina_marks_bytes(count));
	ina_for_float(type, mark, marks, values, count);
}

void ina_restore_specials(enum ina_type type, void *values, const u8 *marks,
			  size_t count)
{
	const struct ina_format *f = &ina_formats[type];

	for (size_t i = 0; i < count; i++) {
		enum ina_special special = marks[i / 4] >> i % 4 * 2 & INA_NAN;

		if (special)
			ina_put(values, i, f->bytes,
				ina_special_bits(f, special));
	}
}
