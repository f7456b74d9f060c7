// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "exact.h"

/* A mean takes twice the bytes, so that its sum does not wrap. */
size_t ina_exact_bytes(enum ina_type type, enum ina_op op)
{
	return ina_formats[type].bytes * (op == INA_AVG ? 2 : 1);
}

size_t ina_exact_width(enum ina_type type, enum ina_op op)
{
	return op == INA_AVG ? sizeof(s64) : (size_t)ina_formats[type].bytes;
}

/* Converts a float to its key, or back: the signed integer that orders as it does. */
INA_SPECIALIZE u64 flip(const struct ina_format *f, u64 bits)
{
	return bits & ina_sign_bit(f) ? bits ^ (ina_sign_bit(f) - 1) : bits;
}

/* A NaN gets the key that wins the min or max. That key decodes to a NaN again. */
INA_SPECIALIZE void to_keys(const struct ina_format *f, enum ina_op op,
			    void *restrict words, const void *restrict values,
			    size_t count)
{
	u64 winner = ina_sign_bit(f) - (op == INA_MAX);

	for (size_t i = 0; i < count; i++) {
		u64 bits = ina_get(values, i, f->bytes);
		bool nan = ina_magnitude(f, bits) > ina_infinity(f);

		ina_put(words, i, f->bytes, nan ? winner : flip(f, bits));
	}
}

INA_SPECIALIZE void from_keys(const struct ina_format *f, void *restrict values,
			      const void *restrict words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		ina_put(values, i, f->bytes,
			flip(f, ina_get(words, i, f->bytes)));
}

static void to_shares(enum ina_type type, int ranks, s64 *words,
		      const void *values, size_t count)
{
	if (type == INA_INT32) {
		for (size_t i = 0; i < count; i++)
			words[i] = ina_get_signed(values, i, 4);
		return;
	}
	for (size_t i = 0; i < count; i++) {
		s64 value = ina_get_signed(values, i, 8);

		words[2 * i] = value / ranks;
		words[2 * i + 1] = value % ranks;
	}
}

/* quotients + remainders / ranks, toward zero. */
static s64 mean(s64 quotients, s64 remainders, int ranks)
{
	s64 whole = (u64)quotients + remainders / ranks;
	s64 part = remainders % ranks;

	return whole - (whole > 0 && part < 0) + (whole < 0 && part > 0);
}

static void from_shares(enum ina_type type, int ranks, void *values,
			const s64 *words, size_t count)
{
	if (type == INA_INT32) {
		for (size_t i = 0; i < count; i++)
			ina_put(values, i, 4, words[i] / ranks);
		return;
	}
	for (size_t i = 0; i < count; i++)
		ina_put(values, i, 8,
			mean(words[2 * i], words[2 * i + 1], ranks));
}

void ina_exact_encode(enum ina_type type, enum ina_op op, int ranks,
		      void *words, const void *values, size_t count)
{
	if (ina_formats[type].fraction_bits)
		ina_for_float(type, to_keys, op, words, values, count);
	else if (op == INA_AVG)
		to_shares(type, ranks, words, values, count);
	else
		memcpy(words, values, count * ina_formats[type].bytes);
}

void ina_exact_decode(enum ina_type type, enum ina_op op, int ranks,
		      void *values, const void *words, size_t count)
{
	if (ina_formats[type].fraction_bits)
		ina_for_float(type, from_keys, values, words, count);
	else if (op == INA_AVG)
		from_shares(type, ranks, values, words, count);
	else
		memcpy(values, words, count * ina_formats[type].bytes);
}
