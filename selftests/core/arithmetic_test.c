// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The core's sums, checksum and fixed point, against plain arithmetic. */

#include <core/transfer/congestion.h>
#include <core/owner/spread/spread.h>
#include <math.h>
#include <stdint.h>

#include "kselftest_harness.h"

#define DEFINE_CHECK(type, utype)                                          \
	static bool merges_##type(u32 op, type a, type b)                  \
	{                                                                  \
		const type want[] = { (utype)a + (utype)b, a < b ? a : b,  \
				      a < b ? b : a, a | b };              \
		union {                                                    \
			u64 align;                                         \
			type word[2 * INA_GRANULE / sizeof(type)];         \
		} x, y;                                                    \
		u32 words = ARRAY_SIZE(x.word);                            \
		for (u32 i = 0; i < words; i++) {                          \
			x.word[i] = a;                                     \
			y.word[i] = b;                                     \
		}                                                          \
		ina_payload_merge(&x.align, &x.word[words / 2], &y.align,  \
				  INA_DESC(0, op, sizeof(type)));         \
		for (u32 i = 0; i < words; i++)                            \
			if (y.word[i] != (i < words / 2 ? want[op] : b))   \
				return false;                              \
		return true;                                               \
	}

DEFINE_CHECK(s16, u16)
DEFINE_CHECK(s32, u32)
DEFINE_CHECK(s64, u64)

TEST(extreme_words_wrap_and_leave_their_neighbours_alone)
{
	static const s64 edges[] = { 0,	 1,	    -1,	       2,
				     -2, INT64_MAX, INT64_MIN, INT64_MIN / 2 };

	for (u32 i = 0; i < 4 * 8 * 8; i++) {
		s64 a = edges[i / 8 % 8], b = edges[i % 8];
		u32 op = i / 64;

		EXPECT_TRUE(merges_s64(op, a, b));
		EXPECT_TRUE(merges_s32(op, a, b));
		EXPECT_TRUE(merges_s32(op, a >> 32, b >> 32));
		EXPECT_TRUE(merges_s16(op, a, b));
		EXPECT_TRUE(merges_s16(op, a >> 48, b >> 48));
	}
}

static void flip(struct ina_packet *packet, u32 bit)
{
	((u8 *)packet)[bit / 8] ^= 1 << bit % 8;
}

TEST(the_checksum_sees_every_one_or_two_flipped_bits)
{
	static struct ina_packet packet = { .hdr.type = INA_PKT_RESULT };
	u32 size = ina_packet_set_check(&packet, 2 * INA_GRANULE), unseen = 0;

	ASSERT_TRUE(ina_packet_intact(&packet, size));
	for (u32 a = 0; a < 8 * size; a++) {
		flip(&packet, a);
		unseen += ina_packet_intact(&packet, size);
		for (u32 b = 0; b < a; b++) {
			flip(&packet, b);
			unseen += ina_packet_intact(&packet, size);
			flip(&packet, b);
		}
		flip(&packet, a);
	}
	EXPECT_EQ(0, unseen);
}

/* A bit rises in two rows, and the next bit falls in the row midway between. */
TEST(the_checksum_sees_three_flipped_bits_that_balance)
{
	static struct ina_packet packet = { .hdr.type = INA_PKT_RESULT };
	u64 *row = packet.payload;
	u32 unseen = 0;

	for (u32 bit = 0; bit < 63; bit++) {
		u32 size;

		row[0] = row[2 * INA_QUADS] = 0;
		row[INA_QUADS] = 2ULL << bit;
		size = ina_packet_set_check(&packet, 3 * INA_GRANULE);
		row[0] = row[2 * INA_QUADS] = 1ULL << bit;
		row[INA_QUADS] = 0;
		unseen += ina_packet_intact(&packet, size);
	}
	EXPECT_EQ(0, unseen);
}

TEST(the_checksum_sees_moved_words_and_lost_zeros)
{
	static struct ina_packet packet = { .hdr.type = INA_PKT_RESULT };
	u32 size;

	packet.payload[0] = 1;
	size = ina_packet_set_check(&packet, 1408);
	EXPECT_FALSE(ina_packet_intact(&packet, size - INA_GRANULE));
	for (u32 i = 1; i < 1408 / 8; i++) {
		packet.payload[i - 1] = 0;
		packet.payload[i] = 1;
		EXPECT_FALSE(ina_packet_intact(&packet, size));
	}
}

TEST(the_power_is_close_over_its_whole_range)
{
	double worst = 0;

	for (u32 x = 1; x <= INA_ONE; x++) {
		for (u32 y = x % 4099; y < INA_ONE + 4099; y += 4099) {
			u32 power = ina_min(y, INA_ONE);
			double want = pow((double)x / INA_ONE,
					  (double)power / INA_ONE);

			worst = fmax(worst, fabs((double)ina_power(x, power) /
							 INA_ONE -
						 want));
		}
	}
	EXPECT_LT(worst, 1e-4);
}

/* What a round leaves of the window when half of all results collide. */
static double kept_by_collisions(double progress)
{
	struct ina_tunables tune = INA_TUNABLES_DEFAULT;
	struct ina_windows windows = { .results = 10, .collided = 5 };

	ina_windows_init(&windows, &tune);
	windows.collision_share = INA_ONE / 2;
	windows.progress = progress * INA_ONE;
	ina_aggregator_round(&windows, &tune, windows.progress, true);
	return (double)windows.aggregator / windows.link;
}

TEST(a_straggling_job_backs_off_harder)
{
	EXPECT_LT(fabs(kept_by_collisions(1) - (1 - 0.4 / 1.9)), 1e-3);
	EXPECT_LT(fabs(kept_by_collisions(0.1) - (1 - pow(0.4, 0.1) / 1.9)),
		  1e-3);
}

/* Of 50 fragments in flight, all come back marked and few in order. */
static u32 aggregator_after(u32 round_trips, u32 ecn, bool plain)
{
	struct ina_tunables tune = INA_TUNABLES_DEFAULT;
	struct ina_rtt rtt = { .base = 10 * INA_US };
	struct ina_windows windows = { .results = 50,
				       .collided = 50,
				       .in_order = 5,
				       .marked = ecn,
				       .collision_share = INA_ONE,
				       .baseline = plain };

	ina_windows_init(&windows, &tune);
	ina_windows_round(&windows, &tune, &rtt, round_trips * rtt.base);
	return windows.aggregator / INA_ONE;
}

TEST(only_a_job_that_straggles_on_free_links_gives_up_slots)
{
	EXPECT_LT(aggregator_after(10, 0, false), 30);
	EXPECT_GT(aggregator_after(2, 0, false), 45);
	EXPECT_GT(aggregator_after(10, 1, false), 45);
	EXPECT_LT(aggregator_after(2, 0, true), 30);
}

TEST(the_first_rank_of_every_set_of_one_or_two)
{
	for (u32 a = 0; a < INA_RANKS_MAX; a++) {
		for (u32 b = a; b < INA_RANKS_MAX; b++) {
			struct ina_ranks set = {};

			ina_ranks_add(&set, b);
			ina_ranks_add(&set, a);
			ASSERT_EQ(a, ina_ranks_first(&set));
			ASSERT_EQ(1 + (a != b), ina_ranks_count(&set));
		}
	}
}

TEST(routes_follow_capacities)
{
	const u32 capacity[] = { 1000, 3000 }, in_path = INA_CAPACITY_IN_PATH;
	u32 by_way[3] = {}, by_reducer[8] = {};
	u8 route[INA_COLUMNS_MAX];

	/* Four links' worth for 8 ranks: 7/11 merged, or 20 columns in 32. */
	ina_spread(8, 256, capacity, 2, route);
	for (u32 column = 0; column < 256; column++) {
		by_way[route[column]]++;
		by_reducer[column % 8] += !!route[column];
	}
	EXPECT_EQ(40, by_way[1]);
	EXPECT_EQ(120, by_way[2]);
	for (u32 rank = 0; rank < 8; rank++)
		EXPECT_EQ(20, by_reducer[rank]);

	ina_spread(256, 256, &in_path, 1, route);
	EXPECT_EQ(NULL, memchr(route, 0, sizeof(route)));
}

TEST_HARNESS_MAIN
