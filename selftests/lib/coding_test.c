// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Block fixed point, with all ranks played by one thread. */
#include <fenv.h>
#include <kselftest_harness.h>
#include <lib/math/coding.h>
#include <math.h>
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include "values.h"

#define COUNT (3 * INA_BLOCK_VALUES + 2 * INA_VECTOR_VALUES + 5)
#define BLOCKS 4

static const int job_sizes[] = { 2, 3, 8, 17, 128, 255, 256 };
static u64 inputs[INA_RANKS_MAX][COUNT];

static void fill_inputs(const struct tensor *t)
{
	for (int rank = 0; rank < t->ranks; rank++)
		tensor_fill(t, rank, inputs[rank]);
}

/* Reduces @inputs, and returns a hash of the words sent, if all are finite. */
static u64 reduce(const struct tensor *t, const struct ina_vector_ops *vector,
		  u64 result[COUNT])
{
	int width = tensor_word_bits(t) / 8;
	struct ina_coder coder =
		ina_coder(t->type, t->op, width, 0, t->ranks, vector);
	u8 marks[COUNT], all_marks[COUNT] = {};
	u64 words[COUNT], sums[COUNT] = {}, hash = 0;
	s16 own[BLOCKS], exponents[BLOCKS];
	bool special = false;

	for (int rank = 0; rank < t->ranks; rank++) {
		special |=
			ina_find_exponents(&coder, own, inputs[rank], t->count);
		for (size_t i = 0; i < ina_blocks(t->count); i++)
			if (!rank || own[i] > exponents[i])
				exponents[i] = own[i];
	}
	for (int rank = 0; rank < t->ranks; rank++) {
		coder = ina_coder(t->type, t->op, width, rank, t->ranks,
				  vector);
		ina_encode(&coder, words, inputs[rank], 0, t->count, exponents);
		if (!special)
			hash = scramble(hash) +
			       hash_bytes(words, t->count * width);
		for (size_t i = 0; i < t->count; i++)
			ina_put(sums, i, width,
				ina_get(sums, i, width) +
					ina_get(words, i, width));
		ina_mark_specials(t->type, marks, inputs[rank], t->count);
		for (size_t i = 0; i < ina_marks_bytes(t->count); i++)
			all_marks[i] |= marks[i];
	}
	ina_decode(&coder, result, sums, 0, t->count, exponents);
	if (special)
		ina_restore_specials(t->type, result, all_marks, t->count);
	return hash;
}

/* The @n-th combination of operation, flavor and job size, while there is one. */
static bool nth_tensor(struct tensor *t, enum ina_type type, size_t n)
{
	size_t size = n / 2 / FLAVORS;

	if (size >= ARRAY_SIZE(job_sizes))
		return false;
	*t = (struct tensor){ .type = type,
			      .op = n % 2 ? INA_AVG : INA_SUM,
			      .count = COUNT,
			      .flavor = n / 2 % FLAVORS,
			      .ranks = job_sizes[size],
			      .seed = n,
			      .fixed = true };
	fill_inputs(t);
	return true;
}

FIXTURE(floats){};
FIXTURE_SETUP(floats)
{
}
FIXTURE_TEARDOWN(floats)
{
}

FIXTURE_VARIANT(floats)
{
	enum ina_type type;
};

FIXTURE_VARIANT_ADD(floats, float16){ INA_FLOAT16 };
FIXTURE_VARIANT_ADD(floats, bfloat16){ INA_BFLOAT16 };
FIXTURE_VARIANT_ADD(floats, float32){ INA_FLOAT32 };
FIXTURE_VARIANT_ADD(floats, float64){ INA_FLOAT64 };

TEST_F(floats, sums_keep_the_bound_with_the_same_bits_on_each_path)
{
	u64 scalar[COUNT], vector[COUNT];
	struct tensor t;

	for (size_t n = 0; nth_tensor(&t, variant->type, n); n++)
		for (t.precision = 16; t.precision <= 64; t.precision *= 2) {
			u64 words;

			/* Large jobs are slow to check, so they take turns. */
			if (t.ranks > 17 &&
			    t.precision != 16 << (n + n / 12) % 3)
				continue;
			words = reduce(&t, NULL, scalar);
			ASSERT_TRUE(tensor_is_result(&t, scalar));
			ASSERT_EQ(words, reduce(&t, ina_vector_ops(), vector));
			ASSERT_EQ(0, memcmp(scalar, vector, tensor_bytes(&t)));
		}
}

/* All ranks round the same way, and the sum needs all of the headroom. */
TEST_F(floats, equal_values_just_below_a_power_of_two_do_not_wrap)
{
	const struct ina_format *f = &ina_formats[variant->type];
	struct tensor t = { variant->type, INA_SUM, .count = 34 };
	u64 below_1 = ((u64)(ina_most_exponent(f) - 1) << f->fraction_bits) - 1;
	u64 result[COUNT];

	for (int rank = 0; rank < INA_RANKS_MAX; rank++)
		for (size_t i = 0; i < t.count; i++)
			ina_put(inputs[rank], i, f->bytes,
				below_1 | i % 2 * ina_sign_bit(f));
	for (t.ranks = 2; t.ranks <= INA_RANKS_MAX; t.ranks++)
		for (t.precision = 16; t.precision <= 64; t.precision *= 2) {
			reduce(&t, ina_vector_ops(), result);
			for (size_t i = 0; i < t.count; i++) {
				u64 bits = ina_get(result, i, f->bytes);
				double got = float_value(t.type, bits);

				ASSERT_TRUE(fabs(got / t.ranks -
						 (i % 2 ? -1 : 1)) < 0.01);
			}
		}
}

/* Rounded to nearest, most of these values would be lost on every rank. */
TEST(small_values_that_ranks_agree_on_survive_16_bit_words)
{
	struct tensor t = { INA_FLOAT32, INA_SUM, INA_BLOCK_VALUES,
			    .precision = 16 };
	u64 result[COUNT];

	for (t.ranks = 2; t.ranks <= INA_RANKS_MAX; t.ranks *= 2) {
		float quantum = ldexpf(t.ranks, -15), *values = NULL;

		for (int rank = 0; rank < t.ranks; rank++) {
			values = (float *)inputs[rank];
			values[0] = 0.75f;
			for (size_t i = 1; i < t.count; i++)
				values[i] = quantum * ((float)i - 128) / 201;
		}
		reduce(&t, ina_vector_ops(), result);
		for (size_t i = 0; i < t.count; i++)
			ASSERT_TRUE(fabsf(((float *)result)[i] -
					  t.ranks * values[i]) <=
				    0.51 * quantum);
	}
}

/* Equal values of all ones leave the least headroom. */
TEST_F(floats, the_mean_of_the_largest_value_is_finite)
{
	const struct ina_format *f = &ina_formats[variant->type];
	struct tensor t = { variant->type, INA_AVG, .count = 19,
			    .fixed = true };
	u64 most = ina_infinity(f) - 1, result[COUNT];

	for (t.ranks = 2; t.ranks <= INA_RANKS_MAX; t.ranks++) {
		for (int rank = 0; rank < t.ranks; rank++)
			for (size_t i = 0; i < t.count; i++)
				ina_put(inputs[rank], i, f->bytes,
					most | i % 2 * ina_sign_bit(f));
		reduce(&t, ina_vector_ops(), result);
		ASSERT_EQ(0, memcmp(result, inputs[0], tensor_bytes(&t)));
	}
}

TEST_F(floats, a_sum_overflows_where_ieee_says)
{
	const struct ina_format *f = &ina_formats[variant->type];
	struct tensor t = { variant->type, INA_SUM, .count = 2, .ranks = 2,
			    .fixed = true };
	u64 most = ina_infinity(f) - 1, one = 1ULL << f->fraction_bits;
	u64 half_step = ina_infinity(f) - (f->fraction_bits + 2) * one;
	u64 result[COUNT];

	ina_put(inputs[0], 0, f->bytes, most);
	ina_put(inputs[1], 0, f->bytes, half_step);
	ina_put(inputs[0], 1, f->bytes, most);
	ina_put(inputs[1], 1, f->bytes, half_step - one);
	reduce(&t, ina_vector_ops(), result);
	EXPECT_EQ(ina_infinity(f), ina_get(result, 0, f->bytes));
	EXPECT_EQ(most, ina_get(result, 1, f->bytes));
}

static void set_strange_mode(int rounding)
{
	fesetround(rounding);
	feclearexcept(FE_ALL_EXCEPT);
	feenableexcept(FE_ALL_EXCEPT);
#ifdef __x86_64__
	/* Flush to zero, and denormals are zero. */
	_mm_setcsr(_mm_getcsr() | 0x8040);
#endif
}

TEST_F(floats, the_callers_float_mode_is_ignored_and_kept)
{
	static const int modes[] = { FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO };
	u64 usual[COUNT], result[COUNT];
	fenv_t before, after;
	struct tensor t;

	for (size_t n = 0; nth_tensor(&t, variant->type, n) && t.ranks < 8;
	     n++) {
		t.precision = 16 << n / 3 % 3;
		reduce(&t, ina_vector_ops(), usual);
		set_strange_mode(modes[n % ARRAY_SIZE(modes)]);
		fegetenv(&before);
		reduce(&t, ina_vector_ops(), result);
		fegetenv(&after);
		fesetenv(FE_DFL_ENV);
		ASSERT_EQ(0, memcmp(usual, result, tensor_bytes(&t)));
		ASSERT_EQ(0, memcmp(&before, &after, sizeof(before)));
	}
}

TEST_HARNESS_MAIN
