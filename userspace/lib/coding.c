// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "coding.h"
#include "real.h"

struct ina_coder ina_coder(enum ina_type type, enum ina_op op, u32 ranks,
			   const struct ina_vector_ops *vector)
{
	const struct ina_format *f = &ina_formats[type];
	int digits = 8 * f->word_bytes - 1 - ina_bit_length(ranks - 1);

	/*
	 * With fewer digits than the float has, a value can round up to
	 * 2^digits, and a power of two of those would overflow the word.
	 */
	if (digits <= f->fraction_bits && !(ranks & (ranks - 1)))
		digits--;
	return (struct ina_coder){
		.vector = vector,
		.type = type,
		.ranks = ranks,
		.divisor = op == INA_AVG ? ranks : 1,
		.digits = digits,
	};
}

/* How many of a block's values go to the vector unit. */
static size_t vector_share(const struct ina_coder *coder, size_t count)
{
	return coder->vector ? count - count % INA_VECTOR_VALUES : 0;
}

/* Of the magnitudes below @limit. */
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

/* The exponent came over the network, so may be anything. */
INA_SPECIALIZE int block_quantum(const struct ina_format *f,
				 const struct ina_coder *coder, int exponent)
{
	if (exponent > ina_most_exponent(f))
		exponent = ina_most_exponent(f);
	if (exponent < ina_least_exponent(f))
		exponent = ina_least_exponent(f);
	return exponent - coder->digits;
}

INA_SPECIALIZE void encode_block(const struct ina_format *f,
				 const struct ina_coder *coder, void *words,
				 const void *values, size_t count, int exponent)
{
	int quantum = block_quantum(f, coder, exponent);
	size_t i = vector_share(coder, count);

	if (i)
		coder->vector->encode(coder->type, words, values, i, quantum);
	for (; i < count; i++) {
		u64 bits = ina_get(values, i, f->bytes);
		bool finite = ina_magnitude(f, bits) < ina_infinity(f);
		struct ina_real x = ina_unpack(f, finite ? bits : 0);
		u64 word = ina_round(x, quantum), sign = -(u64)x.negative;

		ina_put(words, i, f->word_bytes, (word ^ sign) - sign);
	}
}

void ina_encode(const struct ina_coder *coder, void *words, const void *values,
		size_t count, const s16 *exponents)
{
	const struct ina_format *f = &ina_formats[coder->type];
	u32 mode = coder->vector ? coder->vector->enter() : 0;

	for (size_t i = 0; i < count; i += INA_BLOCK_VALUES)
		ina_for_float(coder->type, encode_block, coder,
			      words + i * f->word_bytes, values + i * f->bytes,
			      ina_min(count - i, INA_BLOCK_VALUES),
			      *exponents++);
	if (coder->vector)
		coder->vector->leave(mode);
}

/*
 * Each rank may have rounded up by half a quantum, which must not make an
 * infinity of a sum that fits. A mean always fits.
 */
static bool really_overflows(const struct ina_format *f,
			     const struct ina_coder *coder, struct ina_real sum)
{
	u64 most = ina_round(ina_unpack(f, ina_infinity(f) - 1), sum.exponent);

	return coder->divisor == 1 && sum.digits > most + coder->ranks / 2;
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
	bool fits = quantum + 8 * f->word_bytes <= ina_most_exponent(f);
	size_t i = fits ? vector_share(coder, count) : 0;

	if (i && !coder->vector->decode(coder->type, values, words, i, quantum,
					coder->divisor))
		i = 0;
	for (; i < count; i++) {
		s64 word = ina_get_signed(words, i, f->word_bytes);

		ina_put(values, i, f->bytes,
			decode_word(f, coder, word, quantum));
	}
}

void ina_decode(const struct ina_coder *coder, void *values, const void *words,
		size_t count, const s16 *exponents)
{
	const struct ina_format *f = &ina_formats[coder->type];
	u32 mode = coder->vector ? coder->vector->enter() : 0;

	for (size_t i = 0; i < count; i += INA_BLOCK_VALUES)
		ina_for_float(coder->type, decode_block, coder,
			      values + i * f->bytes, words + i * f->word_bytes,
			      ina_min(count - i, INA_BLOCK_VALUES),
			      *exponents++);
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

/* Leaves one bit free for the carry of an addition. */
static struct ina_real normalize(struct ina_real x)
{
	int room = 62 - ina_bit_length(x.digits);

	x.digits = room < 0 ? x.digits >> 1 | (x.digits & 1) : x.digits << room;
	x.exponent -= room;
	return x;
}

/* With 62 digits, and an exponent that cannot overflow. */
static struct ina_real add(struct ina_real a, struct ina_real b)
{
	struct ina_real large, small;
	u64 aligned;
	bool swap;
	int shift;

	if (!a.digits && !b.digits)
		a.negative &= b.negative;
	if (!a.digits || !b.digits)
		return b.digits ? b : a;
	a = normalize(a);
	b = normalize(b);
	swap = a.exponent == b.exponent ? a.digits < b.digits :
					  a.exponent < b.exponent;
	large = swap ? b : a;
	small = swap ? a : b;
	shift = ina_min(large.exponent - small.exponent, 63);
	aligned = small.digits >> shift;
	aligned |= aligned << shift != small.digits;
	large.digits += large.negative == small.negative ? aligned : -aligned;
	large.negative &= large.digits != 0;
	return large;
}

static u64 add_column(const struct ina_coder *coder, const void *column,
		      size_t stride)
{
	const struct ina_format *f = &ina_formats[coder->type];
	struct ina_real sum = { .negative = true }; /* -0 changes no value */
	enum ina_special special = INA_FINITE;

	for (u32 rank = 0; rank < coder->ranks; rank++) {
		u64 bits = ina_get(column, rank * stride, f->bytes);

		special |= ina_classify(f, bits);
		if (!special)
			sum = add(sum, ina_unpack(f, bits));
	}
	if (special)
		return ina_special_bits(f, special);
	return ina_pack(f, ina_divide(sum, coder->divisor));
}

void ina_add_gathered(const struct ina_coder *coder, void *values,
		      const void *gathered, size_t count)
{
	int bytes = ina_formats[coder->type].bytes;

	for (size_t i = 0; i < count; i++)
		ina_put(values, i, bytes,
			add_column(coder, gathered + i * bytes, count));
}
