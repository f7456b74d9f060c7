// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What a job keeps of its links when they are bad, in simulated time. */

#include <tools/sim/sim.h>

#include "kselftest_harness.h"
#include "runs.h"

#define MESSAGE_KIB 512
/* The first call waits so long, so that the handshake is not timed. */
#define JOINED (10 * SECOND)

/* Sums floats, in calls that overlap. */
static struct sim_scenario job_on(u32 ranks, double mbit, u32 kib)
{
	struct sim_scenario scenario = sim_default(1);

	scenario.ranks = ranks;
	scenario.slots = 2048;
	scenario.results = 4096;
	scenario.gbps = mbit / 1000;
	scenario.fast_share = 0;
	scenario.batch_share = 1;
	scenario.wake_delay = 200 * INA_US;
	scenario.messages = kib / MESSAGE_KIB;
	scenario.in_flight = 8;
	scenario.least_bytes = MESSAGE_KIB * 1024;
	scenario.most_bytes = scenario.least_bytes;
	scenario.exact_floats = true;
	scenario.edit = float32_sums;
	return scenario;
}

/* In hundredths of what links of @gbps allow, from the first call on. */
static u32 share_of(struct sim *sim, const struct sim_scenario *scenario,
		    double gbps, struct totals *totals)
{
	double copies = scenario->slots ? 1 : 2 - 2.0 / scenario->ranks;
	double ns = 8.0 * scenario->messages * scenario->most_bytes * copies *
		    1514 / 1408 / gbps;

	for (u32 host = 0; host < scenario->ranks; host++)
		sim_stall(sim, host, JOINED);
	if (!finish_exact(sim, scenario, totals))
		return 0;
	ns /= totals->ended_at - SIM_EPOCH - JOINED;
	printf("# %.0f%% of the link\n", 100 * ns);
	return 100 * ns;
}

static u32 share(const struct sim_scenario *scenario, struct totals *totals)
{
	return share_of(sim_new(scenario), scenario, scenario->gbps, totals);
}

TEST(loss_costs_many_ranks_what_it_costs_a_few)
{
	for (u32 ranks = 4; ranks <= 32; ranks *= 8) {
		struct sim_scenario scenario = job_on(ranks, 25, 1024);
		struct totals totals;

		scenario.faults.loss = 0.01;
		EXPECT_LE(80, share(&scenario, &totals));
		EXPECT_LT(totals.count.resent, totals.count.fragments / 25);
	}
}

TEST(loss_without_a_switch_costs_little)
{
	struct sim_scenario scenario = job_on(8, 100, 2048);
	struct totals totals;

	scenario.slots = 0;
	scenario.faults.loss = 0.01;
	EXPECT_LE(80, share(&scenario, &totals));
}

TEST(slow_start_fills_a_long_path)
{
	struct sim_scenario scenario = job_on(2, 100, 16384);
	struct totals totals;

	scenario.delay = 25 * INA_MS;
	EXPECT_LE(65, share(&scenario, &totals));
	EXPECT_EQ(0, totals.count.resent);
}

TEST(a_round_trip_longer_than_any_time_out_draws_no_repeats)
{
	struct sim_scenario scenario = job_on(3, 10, 1024);
	struct totals totals;

	scenario.delay = 300 * INA_MS;
	ASSERT_TRUE(run_exact(&scenario, &totals));
	EXPECT_LT(totals.count.resent, totals.count.fragments / 100);
}

/* A reducer that is the last to send can finish a sum as soon as it has sent. */
TEST(no_round_trip_is_taken_for_shorter_than_the_path)
{
	struct sim_scenario scenario = job_on(4, 100, 2048);
	struct sim *sim;

	scenario.slots = 16;
	scenario.delay = INA_MS;
	scenario.faults.loss = 0.01;
	sim = sim_new(&scenario);
	while (!sim_run(sim, 10 * INA_MS) && sim->now < 300 * SECOND)
		for (u32 node = 0; node < scenario.ranks; node++) {
			struct ina_memory *memory =
				sim->node[node].host->host.memory;

			if (memory && memory->flow.rtt.timed)
				ASSERT_LE(scenario.delay,
					  memory->flow.rtt.base);
		}
	sim_free(sim);
}

TEST(late_packets_are_waited_for)
{
	struct sim_scenario scenario = job_on(4, 20, 4096);
	struct totals totals;

	scenario.faults.reordering = 0.1;
	scenario.faults.lateness = 20 * INA_MS;
	EXPECT_LE(85, share(&scenario, &totals));
	EXPECT_LT(totals.count.resent, totals.count.fragments / 50);
}

TEST(shallow_queues_are_paced_for)
{
	struct sim_scenario scenario = job_on(8, 100, 4096);
	struct totals totals;

	scenario.slots = 0;
	scenario.queue = 8;
	EXPECT_LE(65, share(&scenario, &totals));
}

TEST(a_slow_link_is_not_filled_with_repeats)
{
	struct sim_scenario scenario = job_on(4, 25, 512);
	struct sim *sim = sim_new(&scenario);
	struct totals totals;

	sim_set_rate(sim, 3, scenario.gbps / 40);
	EXPECT_LE(80, share_of(sim, &scenario, scenario.gbps / 40, &totals));
}

TEST(zeros_travel_as_headers)
{
	for (u32 slots = 0; slots <= 2048; slots += 2048) {
		struct sim_scenario scenario = job_on(4, 25, 4096);
		struct totals totals;
		u32 dense;

		scenario.slots = slots;
		dense = share(&scenario, &totals);
		scenario.zero_share = 0.9;
		scenario.zeros_alike = true;
		EXPECT_LT(80, dense);
		EXPECT_LT(4 * dense, share(&scenario, &totals));
	}
}

TEST_HARNESS_MAIN
