// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Without INA_LANES, the lanes follow link speeds and idle CPUs, here made up. */
#include <lib/api/comm.h>
#include <lib/bootstrap/lane_count.h>
#include <lib/transport/lanes.h>
#include <util/capacity.h>

#include "kselftest_harness.h"
#include "exchange.h"

/* These four stand in for util/capacity.c. */
static u32 fastest_mbps, flow_mbps, allowed_cpus, idle_cpus, watches;

u32 ina_cpus_allowed(cpu_set_t *cpus)
{
	return allowed_cpus;
}

u32 ina_cpus_idle(const cpu_set_t *cpus)
{
	watches++;
	return idle_cpus;
}

u32 ina_link_mbps(const char *ifname)
{
	return flow_mbps;
}

u32 ina_link_mbps_at(const struct ina_addr *addr)
{
	return addr ? flow_mbps : fastest_mbps;
}

TEST(a_lane_for_each_25_gbit_as_far_as_cpus_go)
{
	static const u32 cases[][3] = {
		{ 0, 64, 1 },	    { 25000, 64, 1 },  { 40000, 64, 2 },
		{ 100000, 64, 4 },  { 200000, 64, 8 }, { 400000, 64, 16 },
		{ 800000, 64, 16 }, { 400000, 7, 4 },  { 400000, 1, 1 },
		{ 400000, 0, 1 },
	};

	for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++)
		EXPECT_EQ(cases[i][2], ina_lanes_for(cases[i][0], cases[i][1]));
}

static struct ina_lane_offer offer(u32 rank, char machine, u32 address, u32 cpu)
{
	struct ina_lane_offer made = { .mbps = 400000,
				       .cpus = 18,
				       .ranks = 1,
				       .rank = rank,
				       .netns = { { machine }, 1 },
				       .addr.ip[3] = address };

	CPU_SET(cpu, &made.allowed);
	return made;
}

TEST(the_weakest_host_decides_and_is_named)
{
	struct ina_lane_offer offers[] = { offer(0, 'a', 1, 0),
					   offer(8, 'b', 2, 0) };
	struct ina_lane_count count;

	ina_lanes_choose(offers, 2, &count);
	EXPECT_EQ(16, count.lanes);
	offers[1].ranks = 8;
	ina_lanes_choose(offers, 2, &count);
	EXPECT_EQ(8, count.lanes);
	EXPECT_STREQ("rank 8 has 400000 Mbit/s and 10 idle CPUs", count.why);
	offers[0].mbps = 0;
	ina_lanes_choose(offers, 2, &count);
	EXPECT_EQ(1, count.lanes);
	EXPECT_STREQ("rank 0 has a link of unknown speed", count.why);
}

TEST(flows_of_one_machine_divide_only_what_they_share)
{
	struct ina_lane_offer offers[] = { offer(0, 'a', 1, 0),
					   offer(1, 'a', 2, 1) };
	struct ina_lane_count count;

	ina_lanes_choose(offers, 2, &count);
	EXPECT_EQ(16, count.lanes);
	offers[1] = offer(1, 'a', 1, 1);
	ina_lanes_choose(offers, 2, &count);
	EXPECT_STREQ("rank 0 has 200000 Mbit/s and 17 idle CPUs", count.why);
	offers[1] = offer(1, 'a', 2, 0);
	ina_lanes_choose(offers, 2, &count);
	EXPECT_STREQ("rank 0 has 400000 Mbit/s and 8 idle CPUs", count.why);
}

static const char *layout, *why, *setting = "auto";
static u32 expected;

static void sum_on_lanes(int rank)
{
	/* More messages than 4 lanes have in flight. */
	struct tensor t = { INA_INT32, INA_SUM, .count = 2300001 };
	struct ina_owner *owner;
	struct ina_comm *comm;

	if (layout)
		move_to_host(layout, rank);
	if (rank == 1)
		flow_mbps /= 2;
	comm = layout ? join_with(rank) : join();
	owner = comm->channel.owner;
	CHECK((owner->lanes ?: 1) == expected);
	CHECK(rank || matches(owner->why_lanes, why));
	CHECK(expected > 1 || !watches);
	reduce_and_judge(comm, t, 0, true);
	ina_destroy(comm);
	CHECK(!ina_extra_lanes());
}

static bool job_has(u32 lanes, const char *reason)
{
	expected = lanes;
	why = reason;
	if (layout)
		prepare_exchange(4);
	else
		CHECK(describe_job("127.0.0.1", 2));
	setenv("INA_SHM", layout ? "on" : "off", 1);
	setenv("INA_LANES", setting, 1);
	return run_ranks(layout ? 4 : 2, sum_on_lanes);
}

/* All flows have one interface, which rank 1 finds half as fast. */
TEST(a_job_agrees_on_its_lanes)
{
	allowed_cpus = 64;
	idle_cpus = 64;
	fastest_mbps = 400000;
	flow_mbps = 400000;
	EXPECT_TRUE(job_has(4, "^rank 1 has 100000 Mbit/s and 63 idle"));
	idle_cpus = 3;
	EXPECT_TRUE(job_has(2, "^rank 0 .* and 2 idle"));
	flow_mbps = 1000;
	EXPECT_TRUE(job_has(1, "^rank 0 has 500 Mbit/s"));
	fastest_mbps = 0;
	EXPECT_TRUE(job_has(1, "no link"));
}

TEST(two_cpus_keep_to_one_lane_unless_more_are_asked_for)
{
	allowed_cpus = 2;
	fastest_mbps = 400000;
	flow_mbps = 400000;
	EXPECT_TRUE(job_has(1, "no CPUs"));
	setting = "2";
	EXPECT_TRUE(job_has(2, "INA_LANES"));
}

TEST(ranks_that_share_hosts_follow_their_leaders)
{
	if (!can_make_hosts())
		SKIP(return, "needs user namespaces");
	allowed_cpus = 64;
	idle_cpus = 64;
	fastest_mbps = 400000;
	flow_mbps = 400000;
	layout = "abab";
	EXPECT_TRUE(job_has(4, "^rank 1 has 100000 Mbit/s and 62 idle"));
}

TEST_HARNESS_MAIN
