// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Which endpoint a lost fragment counts against. */
#include <kselftest_harness.h>

#include <core/owner/route_table.h>

static struct ina_flow flow = { .rank = 1, .by_reducer = true };

/* New routes, with one working endpoint that leads to @reducer. */
static void route_to(u8 reducer)
{
	u8 route[INA_COLUMNS_MAX] = {};

	route[reducer] = 1;
	ina_route_set(&flow, 1, 0, route);
	ina_ranks_fill(&ina_endpoint(&flow, 1)->reach, 3);
}

static bool losses_end_the_way(void)
{
	const struct ina_fragment lost = { .way = 1, .reducer = 0 };
	bool given_up = false;

	for (u32 i = 0; i < INA_FAILURES_MAX; i++) {
		given_up |= ina_route_failed(&flow, &lost, 0);
		flow.count.fragments++;
	}
	return given_up;
}

/* An endpoint that carries only this rank's results would never reset the count. */
TEST(a_loss_on_an_old_route_is_not_the_new_endpoints)
{
	route_to(flow.rank);
	EXPECT_FALSE(losses_end_the_way());
	EXPECT_FALSE(ina_endpoint(&flow, 1)->retrying);
	route_to(0);
	EXPECT_TRUE(losses_end_the_way());
	EXPECT_TRUE(ina_endpoint(&flow, 1)->retrying);
}

TEST_HARNESS_MAIN
