// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The order in which ranks try the ports of the range. */

#include <core/tunables.h>

#include "kselftest_harness.h"

#define RANGE_MAX 1000

typedef u16 (*pick_fn)(const struct ina_tunables *tune, u32 seed, u32 attempt);

static const u32 seeds[] = { 0, 1, 123, 374, 0xffffffff };

/* Whether attempts from @attempt on give each port from @first to @last once. */
static bool gives(pick_fn pick, const struct ina_tunables *tune, u32 seed,
		  u32 attempt, u32 first, u32 last)
{
	bool seen[RANGE_MAX] = {};

	for (u32 i = 0; i < last + 1 - first; i++) {
		u32 port = pick(tune, seed, attempt + i);

		if (port < first || port > last || seen[port - first])
			return false;
		seen[port - first] = true;
	}
	return true;
}

TEST(the_default_range_is_divided_as_documented)
{
	const struct ina_tunables tune = INA_TUNABLES_DEFAULT;

	EXPECT_EQ(23002, ina_root_port(&tune, 499));
	EXPECT_EQ(23500, ina_root_port(&tune, 498));
	for (u32 i = 0; i < sizeof(seeds) / sizeof(*seeds); i++) {
		u32 seed = seeds[i];

		EXPECT_TRUE(gives(ina_pick_rank_port, &tune, seed, 0, 23501,
				  23875));
		EXPECT_TRUE(gives(ina_pick_rank_port, &tune, seed, 375, 23876,
				  23999));
		EXPECT_TRUE(gives(ina_pick_root_port, &tune, seed, 0, 23876,
				  23999));
		EXPECT_TRUE(gives(ina_pick_root_port, &tune, seed, 124, 23002,
				  23500));
		EXPECT_EQ(0, ina_pick_root_port(&tune, seed, 124 + 499));
	}
}

TEST(ranks_can_have_the_upper_half_of_any_range)
{
	for (u32 size = INA_PORTS_LEAST; size <= RANGE_MAX; size++) {
		struct ina_tunables tune = { .port_min = 65536 - size,
					     .port_max = 65535 };
		u32 first = ina_first_rank_port(&tune),
		    seed = size * 2654435761U;

		ASSERT_TRUE(gives(ina_pick_rank_port, &tune, seed, 0, first,
				  65535));
		ASSERT_EQ(0, ina_pick_rank_port(&tune, seed, 65536 - first));
	}
}

TEST(the_least_range_has_a_port_for_rank_0)
{
	const struct ina_tunables tune = { .port_min = 2000, .port_max = 2007 };

	EXPECT_TRUE(gives(ina_pick_root_port, &tune, 5, 0, 2002, 2004));
	EXPECT_EQ(0, ina_pick_root_port(&tune, 5, 3));
}

TEST_HARNESS_MAIN
