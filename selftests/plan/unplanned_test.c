// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The rate that ina plan predicts without a plan, from given measurements. */
#include <kselftest_harness.h>
#include <math.h>

#include <util/display.h>
#include <plan/whole/whole.h>
#include <plan/whole/measured.h>
#include <plan/whole/unplanned.h>

#define HOSTS 8
#define LINK 10.0

static struct inventory_host hosts[HOSTS];
static struct inventory_endpoint endpoints[3];
static struct inventory inventory = { hosts, endpoints, .host_count = HOSTS };
static struct whole whole = { .inventory = &inventory, .launch.hosts = HOSTS };

/* Two racks, whose files claim 400 Gbit/s for each host. */
static void make_cluster(double uplink)
{
	static const char *const switches[] = { "left", "right", "top" };
	struct cluster *cluster = cluster_new();

	for (u32 h = 0; h < HOSTS; h++) {
		whole.workers[h] =
			cluster_add_node(cluster, ina_number_text(h, 1), false);
		hosts[h].node.gbps = LINK;
	}
	for (u32 i = 0; i < 3; i++)
		cluster_add_node(cluster, switches[i], true);
	for (u32 h = 0; h < HOSTS; h++)
		cluster_add_link(cluster, h, HOSTS + 2 * h / HOSTS, 400);
	for (u32 rack = 0; rack < 2; rack++)
		cluster_add_link(cluster, HOSTS + rack, HOSTS + 2, uplink);
	cluster_finish(cluster);
	whole.cluster = cluster;
}

/* The @count hosts from @first list it. */
static struct inventory_endpoint *add_endpoint(char *name, double gbps,
					       u32 first, u32 count)
{
	u32 index = inventory.endpoint_count++;

	endpoints[index] = (struct inventory_endpoint){
		.node = { name, .status = json_true(), .gbps = gbps },
		.parent = INVENTORY_NONE,
		.hosts = count,
		.saturated = gbps < count * LINK,
		.known_as = INVENTORY_NONE,
	};
	for (u32 h = first; h < first + count; h++)
		hosts[h].endpoint[hosts[h].endpoints++] = index;
	return &endpoints[index];
}

static bool rate_is(double gbps)
{
	whole_take_inventory(&whole);
	return whole_rate_unplanned(&whole) &&
	       fabs(route_report_gbps(&whole.unplanned) / gbps - 1) < 0.005;
}

/* By the formula of docs/guides/operating.md, for endpoints of @c host links in all. */
static double one_armed_gbps(double c)
{
	double n = HOSTS, f = 2 * (n - 1) * c / (n * (n - c) + 2 * (n - 1) * c);

	return LINK / (f + (1 - f) * 2 * (n - 1) / n);
}

TEST(hosts_are_as_fast_as_they_measure)
{
	make_cluster(INFINITY);
	EXPECT_TRUE(rate_is(LINK / 1.75));
}

TEST(endpoints_add_what_they_carry)
{
	make_cluster(INFINITY);
	add_endpoint("192.0.2.1", LINK, 0, HOSTS);
	add_endpoint("192.0.2.2", 3 * LINK, 0, HOSTS);
	add_endpoint("192.0.2.3", 0, 0, HOSTS);
	EXPECT_TRUE(rate_is(one_armed_gbps(4)));
	EXPECT_EQ(HOSTS + 2, whole.cluster->hosts);
	EXPECT_NE(NULL, whole.guessed_endpoint);
}

TEST(an_endpoint_that_one_host_lacks_is_unused)
{
	make_cluster(INFINITY);
	add_endpoint("192.0.2.1", 2 * LINK, 0, HOSTS);
	add_endpoint("192.0.2.2", 2 * LINK, 0, HOSTS - 1);
	EXPECT_TRUE(rate_is(one_armed_gbps(2)));
}

TEST(a_tree_sends_one_copy_over_each_uplink)
{
	make_cluster(0.8 * LINK);
	add_endpoint("192.0.2.1", 4 * LINK, 0, 4)->parent = 2;
	add_endpoint("192.0.2.2", 4 * LINK, 4, 4)->parent = 2;
	add_endpoint("192.0.2.3", 0, 0, 0);
	EXPECT_TRUE(rate_is(0.8 * LINK));
	EXPECT_EQ(HOSTS, whole.cluster->hosts);
}

TEST(numbers_have_no_exponent)
{
	EXPECT_STREQ("2400", ina_number_text(2400, 3));
	EXPECT_STREQ("100", ina_number_text(99.96, 3));
	EXPECT_STREQ("12.3", ina_number_text(12.34, 3));
	EXPECT_STREQ("0.000012", ina_number_text(1.2e-5, 4));
	EXPECT_STREQ("0", ina_number_text(0, 2));
}

TEST_HARNESS_MAIN
