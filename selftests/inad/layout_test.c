// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The groups that a plan's tree makes of a reducer's floats. */
#include <kselftest_harness.h>

#include <core/layout.h>
#include <inad/joins/plan_layout.h>

#define HOSTS 6
#define NODES (HOSTS + INA_GROUP_LEVELS + 1)

static u16 next[NODES];
static bool merges[NODES];
static const struct plan_tree tree = { .next = next, .merges = merges };
static const u16 in_order[HOSTS] = { 0, 1, 2, 3, 4, 5 };
static struct ina_layout layout;

static bool is_group(u64 ranks)
{
	struct ina_positions positions;

	return ina_layout_find(&layout, HOSTS, &(struct ina_ranks){ { ranks } },
			       &positions);
}

static bool is_flat(void)
{
	for (u32 at = 0; at < HOSTS; at++)
		if (layout.position[at] != at || ina_layout_shared(&layout, at))
			return false;
	return true;
}

/*
 * Host 0 reduces, and host 5 sends direct. Switch 7 only relays.
 *
 *	1, 3 -> 6 -> 7 -> 8 -> 0
 *	             2    4
 */
static void make_tree(void)
{
	static const u16 hops[] = { PLAN_NONE, 6, 7, 6, 8, 0, 7, 8, 0 };

	memcpy(next, hops, sizeof(hops));
	merges[6] = true;
	merges[8] = true;
}

TEST(each_merging_switch_makes_a_group)
{
	make_tree();
	ASSERT_TRUE(plan_layout(&tree, in_order, HOSTS, &layout));
	EXPECT_TRUE(ina_layout_valid(&layout, HOSTS));
	EXPECT_TRUE(is_group(0x0a));
	EXPECT_TRUE(is_group(0x1e));
	EXPECT_FALSE(is_group(0x0e));
	EXPECT_FALSE(is_group(0x1f));
	EXPECT_FALSE(is_group(0x3e));
}

TEST(groups_follow_the_hosts_and_not_the_ranks)
{
	static const u16 host[HOSTS] = { 3, 0, 0, 4, 5, 3 };

	make_tree();
	ASSERT_TRUE(plan_layout(&tree, host, HOSTS, &layout));
	EXPECT_TRUE(is_group(0x21));
	EXPECT_TRUE(is_group(0x29));
	EXPECT_FALSE(is_group(0x06));
}

TEST(no_tree_is_flat)
{
	memset(&layout, 0xff, sizeof(layout));
	EXPECT_FALSE(plan_layout(NULL, in_order, HOSTS, &layout));
	EXPECT_TRUE(is_flat());
}

TEST(a_tree_of_too_many_levels_is_flat)
{
	static const u16 hops[HOSTS] = { PLAN_NONE, HOSTS, 0, HOSTS, 0, 0 };

	memcpy(next, hops, sizeof(hops));
	for (u32 node = HOSTS; node < NODES; node++) {
		next[node] = (node + 1) % NODES;
		merges[node] = true;
	}
	EXPECT_FALSE(plan_layout(&tree, in_order, HOSTS, &layout));
	EXPECT_TRUE(is_flat());
	merges[HOSTS] = false;
	ASSERT_TRUE(plan_layout(&tree, in_order, HOSTS, &layout));
	EXPECT_TRUE(is_group(0x0a));
}

TEST_HARNESS_MAIN
