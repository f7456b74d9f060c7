// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The payload's digest: its versions agree, and it sees the damage that it must. */
#include <core/packet.h>
#include <lib/math/isa.h>

#include "kselftest_harness.h"

#define LEN 1408
#define WORDS (LEN / 8)

static u64 payload[INA_PAYLOAD_MAX / 8];

static void fill(u64 seed)
{
	for (u32 i = 0; i < ARRAY_SIZE(payload); i++)
		payload[i] = ina_scramble(seed << 32 | i);
}

static u32 digest(void)
{
	return ina_bytes_digest(payload, LEN);
}

TEST(all_versions_agree_at_every_length_and_copy_exactly)
{
	static u64 copy[ARRAY_SIZE(payload) + 2];
	const struct ina_isa *isas[INA_ISAS_MAX];

	for (u32 len = 0; len <= INA_PAYLOAD_MAX; len += INA_GRANULE) {
		u32 offset = 1 + len / INA_GRANULE % 64, want;
		u8 *from = malloc(offset + len);

		fill(len);
		want = ina_payload_digest(payload, payload + len / 8);
		memcpy(from + offset, payload, len);
		for (int i = ina_isas(isas) - 1; i >= 0; i--) {
			memset(copy, 0, sizeof(copy));
			EXPECT_EQ(want, isas[i]->digest(from + offset, len));
			EXPECT_EQ(want, isas[i]->copy_digest(
						copy + 1, from + offset, len));
			EXPECT_EQ(0, memcmp(copy + 1, payload, len));
			EXPECT_EQ(0, copy[0] | copy[1 + len / 8]);
		}
		EXPECT_EQ(want, ina_bytes_digest(from + offset, len));
		EXPECT_EQ(want, ina_copy_digest(copy, from + offset, len));
		free(from);
	}
}

/* Only flips of the same bit in the same column can cancel in the column's sum. */
TEST(two_flips_in_one_column_show_at_every_distance)
{
	u32 unseen = 0;

	for (u32 bit = 0; bit < 64; bit++) {
		for (u32 a = 0; a < INA_QUADS; a++) {
			u32 whole;

			memset(payload, 0, LEN);
			payload[a] = 1ULL << bit;
			whole = digest();
			payload[a] = 0;
			for (u32 b = a + INA_QUADS; b < WORDS; b += INA_QUADS) {
				payload[b] = 1ULL << bit;
				unseen += digest() == whole;
				payload[b] = 0;
			}
		}
	}
	EXPECT_EQ(0, unseen);
}

static void swap_words(u32 a, u32 b, u32 count)
{
	for (u32 i = 0; i < count; i++) {
		u64 word = payload[a + i];

		payload[a + i] = payload[b + i];
		payload[b + i] = word;
	}
}

/* Swaps every two runs of @count words that differ. */
static u32 unseen_swaps(u32 count)
{
	u32 whole = digest(), unseen = 0;

	for (u32 a = 0; a < WORDS; a += count) {
		for (u32 b = 0; b < a; b += count) {
			if (!memcmp(payload + a, payload + b, 8UL * count))
				continue;
			swap_words(a, b, count);
			unseen += digest() == whole;
			swap_words(a, b, count);
		}
	}
	return unseen;
}

TEST(swapped_words_and_rows_show)
{
	fill(1);
	EXPECT_EQ(0, unseen_swaps(1));
	EXPECT_EQ(0, unseen_swaps(INA_QUADS));
	/* Rows with equal sums: each has one 1, in another column than the last. */
	for (u32 i = 0; i < WORDS; i++)
		payload[i] = i % INA_QUADS == i / INA_QUADS % INA_QUADS;
	EXPECT_EQ(0, unseen_swaps(INA_QUADS));
}

TEST(any_signs_of_float32_flipped_in_two_rows_show)
{
	u32 whole, unseen = 0;

	fill(2);
	whole = digest();
	for (u32 step = 1; step < 1 << 16; step++) {
		/* One flip a step visits every set of the 16 signs. */
		((u32 *)payload)[__builtin_ctz(step)] ^= 1U << 31;
		unseen += digest() == whole;
	}
	EXPECT_EQ(0, unseen);
}

TEST_HARNESS_MAIN
