// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Sums and conversions of floats, on each instruction set, against an oracle. */
#include <fenv.h>
#include <float.h>
#include <lib/math/convert.h>
#include <lib/math/isa.h>
#include <math.h>

#include "floats_oracle.h"
#include "kselftest_harness.h"

#define for_each_type(type) \
	for (const struct oracle_type *type = oracle_types; type < oracle_types + ORACLE_TYPES; type++)

static const u8 ops[] = { INA_WORD_SUM, INA_WORD_MEAN, INA_WORD_MIN,
			  INA_WORD_MAX };
static u64 state = 1;
/* Whether the code under test is called in hostile_mode(). */
static bool hostile;

static u32 below(u32 end)
{
	return oracle_random(&state) % end;
}

/* Rounds in another direction, flushes denormals, and traps where it can. */
static void hostile_mode(void)
{
	static const int directions[] = { FE_UPWARD, FE_DOWNWARD,
					  FE_TOWARDZERO };

	fesetround(directions[below(3)]);
#if defined(__x86_64__)
	__builtin_ia32_ldmxcsr((__builtin_ia32_stmxcsr() | 0x8040) & ~0x1fbf);
#elif defined(__aarch64__)
	/* Also the other format of float16, which has no infinity. */
	__builtin_aarch64_set_fpcr(__builtin_aarch64_get_fpcr() | 7 << 24);
#endif
}

static u32 control_bits(void)
{
#if defined(__x86_64__)
	return __builtin_ia32_stmxcsr() & ~0x3f;
#elif defined(__aarch64__)
	return __builtin_aarch64_get_fpcr();
#else
	return fegetround();
#endif
}

static u32 before_call(void)
{
	if (hostile)
		hostile_mode();
	return control_bits();
}

/* Whether the call left the mode as it was. */
static bool after_call(u32 before)
{
	bool kept = control_bits() == before;

	fesetenv(FE_DFL_ENV);
	return kept;
}

static bool same(const struct ina_isa *isa, const struct oracle_type *type,
		 const void *got, const void *want, size_t bytes)
{
	for (size_t at = 0; at < bytes; at += type->width) {
		if (!memcmp(got + at, want + at, type->width))
			continue;
		printf("# %s, %s, byte %zu of %zu: %a, not %a\n", isa->name,
		       type->name, at, bytes, oracle_value(type, got + at),
		       oracle_value(type, want + at));
		return false;
	}
	return true;
}

/* Arrays end where their allocation does, so that ASan sees any byte too many. */
struct array {
	void *allocation, *at;
};

static struct array array(size_t bytes)
{
	u32 offset = 1 + below(64);
	void *allocation = calloc(1, offset + bytes);

	return (struct array){ allocation, allocation + offset };
}

/* Members of one mix, but for a few columns of others. */
static void fill(const struct oracle_type *type, struct array *members,
		 u32 count, size_t bytes, enum oracle_mix mix)
{
	for (size_t at = 0; at < bytes; at += type->width) {
		enum oracle_mix here = below(64) ? mix : below(MIXES);

		for (u32 m = 0; m < count; m++)
			oracle_draw(type, members[m].at + at, here, &state);
	}
}

/* Draws the members, weights and divisor, and tries every instruction set. */
static bool combines(const struct oracle_type *type, u8 op, u32 count,
		     size_t bytes, enum oracle_mix mix)
{
	struct array members[INA_RANKS_MAX], want = array(bytes),
					     got = array(bytes);
	const struct ina_isa *isas[INA_ISAS_MAX];
	const void *member[INA_RANKS_MAX];
	u8 shift[INA_RANKS_MAX];
	struct ina_float_group group = { .member = member,
					 .members = count,
					 .type = type->word_type,
					 .width = type->width,
					 .op = op };
	bool right = true;

	group.shift = below(2) ? shift : NULL;
	group.divisor = below(2) ? count :
			below(2) ? 1U << below(9) :
				   1 + below(INA_RANKS_MAX);
	for (u32 m = 0; m < count; m++) {
		members[m] = array(bytes);
		member[m] = members[m].at;
		shift[m] = below(9);
	}
	fill(type, members, count, bytes, mix);
	oracle_combine(type, want.at, &group, bytes);
	for (int i = ina_isas(isas) - 1; i >= 0 && right; i--) {
		u32 own = below(count), mode;

		memset(got.at, 0xa5, bytes);
		if (below(2))
			member[own] = memcpy(got.at, member[own], bytes);
		mode = before_call();
		isas[i]->combine(got.at, &group, bytes);
		right = after_call(mode) &&
			same(isas[i], type, got.at, want.at, bytes);
		member[own] = members[own].at;
	}
	if (!right)
		printf("# op %u, %u members, divisor %u, mix %u\n", op, count,
		       group.divisor, mix);
	for (u32 m = 0; m < count; m++)
		free(members[m].allocation);
	free(want.allocation);
	free(got.allocation);
	return right;
}

static bool combines_every_mix(int rounds)
{
	for_each_type(type)
		for (int i = 0; i < rounds * 4 * MIXES; i++)
			if (!combines(type, ops[i % 4], 1 + below(9), 440,
				      i / 4 % MIXES))
				return false;
	return true;
}

TEST(every_kind_of_value)
{
	const struct ina_isa *isas[INA_ISAS_MAX];

	for (int i = ina_isas(isas) - 1; i >= 0; i--)
		printf("# testing %s\n", isas[i]->name);
	EXPECT_TRUE(combines_every_mix(12));
}

TEST(every_length_around_vectors_and_tiles)
{
	for_each_type(type)
		for (u32 bytes = 0; bytes <= 330; bytes += type->width)
			for (int i = 0; i < 4; i++)
				ASSERT_TRUE(combines(type, ops[i], 1 + below(3),
						     bytes, below(MIXES)));
}

TEST(every_number_of_members)
{
	for_each_type(type)
		for (u32 count = 1; count <= INA_RANKS_MAX; count++)
			ASSERT_TRUE(combines(
				type, ops[count % 8 ? below(2) : 2 + below(2)],
				count, 136, below(MIXES)));
}

TEST(the_heaviest_mean_of_the_largest_values_is_finite)
{
	const void *member[INA_RANKS_MAX];
	u8 shift[INA_RANKS_MAX], words[168], got[168];

	memset(shift, 8, sizeof(shift));
	for_each_type(type) {
		struct ina_float_group group = { member,	  shift,
						 INA_RANKS_MAX,	  1,
						 type->word_type, type->width,
						 INA_WORD_MEAN };

		for (u32 at = 0; at < sizeof(words); at += type->width)
			oracle_draw(type, words + at, MIX_LARGEST, &state);
		for (u32 m = 0; m < INA_RANKS_MAX; m++)
			member[m] = words;
		ina_floats_combine(got, &group, sizeof(got));
		EXPECT_EQ(0, memcmp(got, words, sizeof(got)));
	}
}

TEST(a_mean_that_overflows_leaves_its_neighbours_alone)
{
	const float a[64] = { FLT_MAX, FLT_TRUE_MIN, 5e7, 3e-4 };
	const float b[64] = { FLT_MAX / 2, 3 * FLT_TRUE_MIN, 5e7, 3e-4 };
	const float want[64] = { FLT_MAX * 0.75, 2 * FLT_TRUE_MIN, 5e7, 3e-4 };
	const void *member[] = { a, b };
	struct ina_float_group group = {
		member, NULL, 2, 2, INA_WORD_FLOAT, 4, INA_WORD_MEAN
	};
	float got[64];

	ina_floats_combine(got, &group, sizeof(got));
	for (int i = 0; i < 64; i++)
		EXPECT_TRUE(got[i] == want[i]);
}

/* Every word of 2 bytes; of the wider types, also values at and beside ties. */
static void fill_to_convert(const struct oracle_type *from,
			    const struct oracle_type *to, void *words,
			    u32 count)
{
	for (u32 i = 0; i < count; i++) {
		void *word = words + (size_t)i * from->width;
		u64 bits = i, next;

		if (from->width == 2) {
			memcpy(word, &bits, 2);
		} else if (to->width >= from->width || i % 4 == 0) {
			oracle_draw(from, word, below(MIXES), &state);
		} else {
			oracle_draw(to, &bits, below(MIXES), &state);
			next = bits + 1;
			oracle_store(from, word,
				     (oracle_value(to, &bits) +
				      oracle_value(to, &next)) /
					     2);
			memcpy(&bits, word, from->width);
			bits += i % 4 - 2ULL;
			memcpy(word, &bits, from->width);
		}
	}
}

static bool converts(const struct oracle_type *from,
		     const struct oracle_type *to, u32 count)
{
	size_t in_bytes = (size_t)count * from->width,
	       bytes = (size_t)count * to->width;
	struct array in = array(in_bytes), copy = array(in_bytes);
	struct array want = array(bytes), got = array(bytes);
	const struct ina_isa *isas[INA_ISAS_MAX];
	bool right = true;

	fill_to_convert(from, to, in.at, count);
	for (size_t i = 0; i < count; i++)
		oracle_store(to, want.at + i * to->width,
			     oracle_value(from, in.at + i * from->width));
	for (int i = ina_isas(isas) - 1; i >= 0 && right; i--) {
		void *out = to->width <= from->width && below(2) ? copy.at :
								   got.at;
		u32 mode;

		memset(got.at, 0xa5, bytes);
		memcpy(copy.at, in.at, in_bytes);
		mode = before_call();
		isas[i]->convert(out, to->fraction_bits, copy.at,
				 from->fraction_bits, count);
		right = after_call(mode) &&
			same(isas[i], to, out, want.at, bytes);
	}
	if (!right)
		printf("# from %s\n", from->name);
	free(in.allocation);
	free(copy.allocation);
	free(want.allocation);
	free(got.allocation);
	return right;
}

TEST(conversions_round_once)
{
	for_each_type(from)
		for_each_type(to) {
			ASSERT_TRUE(converts(from, to, 65536));
			for (u32 count = 0; count < 40; count++)
				ASSERT_TRUE(converts(from, to, count));
		}
}

TEST(conversions_know_libinas_types)
{
	const double third = 1 / 3.0;
	float single;
	u16 word;

	ina_floats_convert(&single, INA_FLOAT32, &third, INA_FLOAT64, 1);
	EXPECT_TRUE(single == (float)third);
	ina_floats_convert(&word, INA_BFLOAT16, &single, INA_FLOAT32, 1);
	EXPECT_EQ(0x3eab, word);
	ina_floats_convert(&word, INA_FLOAT16, &single, INA_FLOAT32, 1);
	EXPECT_EQ(0x3555, word);
}

TEST(the_callers_mode_has_no_effect_and_is_kept)
{
	hostile = true;
	EXPECT_TRUE(combines_every_mix(3));
	for_each_type(from)
		for_each_type(to)
			EXPECT_TRUE(converts(from, to,
					     from->width == 2 ? 32768 : 2000));
}

TEST_HARNESS_MAIN
