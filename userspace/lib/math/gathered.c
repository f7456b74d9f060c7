// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The sum of a few floats that were gathered, in rank order. */
#include "coding.h"
#include "real.h"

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
		      const void *gathered, size_t count, size_t stride)
{
	int bytes = ina_formats[coder->type].bytes;

	for (size_t i = 0; i < count; i++)
		ina_put(values, i, bytes,
			add_column(coder, gathered + i * bytes, stride));
}
