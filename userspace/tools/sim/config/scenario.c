// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

#include "scenario.h"

struct sim_scenario sim_default(u64 seed)
{
	struct sim_scenario scenario = {
		.seed = seed,
		.jobs = 1,
		.ranks = 8,
		.racks = 1,
		.slots = 2048,
		.gbps = 10,
		.delay = 5 * INA_US,
		.queue = 512,
		.mtu = 1500,
		.fast_share = 1,
		.wake_delay = 10 * INA_US,
		.tune = INA_TUNABLES_DEFAULT,
		.window = INA_WINDOW_MAX,
		.messages = 8,
		.in_flight = 4,
		.least_bytes = 64 << 10,
		.most_bytes = 64 << 10,
	};

	for (u32 i = 0; i < SIM_TENANCIES; i++)
		scenario.tenancy[i].priority_max = 255;
	return scenario;
}

u32 sim_senders(const struct sim_scenario *scenario)
{
	return scenario->ranks - scenario->dedicated;
}

u32 sim_messages(const struct sim_scenario *scenario, u32 host)
{
	return host % scenario->ranks < sim_senders(scenario) ?
		       scenario->messages :
		       0;
}

u32 sim_span_bytes(const struct sim_scenario *scenario)
{
	return (scenario->most_bytes + INA_RING_ALIGN) & -INA_RING_ALIGN;
}

u32 sim_ring_bytes(const struct sim_scenario *scenario)
{
	return scenario->in_flight * sim_span_bytes(scenario);
}

u32 sim_partition_slots(const struct sim_scenario *scenario)
{
	return ina_max(scenario->slots / scenario->jobs, 1);
}
