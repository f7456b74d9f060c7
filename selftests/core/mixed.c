// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* From a seed to a network, its jobs and its faults. */

#include "runs.h"

u32 pick(u64 *state, u32 choices)
{
	*state += 0x9e3779b97f4a7c15;
	return ina_fold(*state) % choices;
}

#define pick_of(state, ...)                                            \
	({                                                             \
		static const double among[] = { __VA_ARGS__ };         \
		among[pick(state, sizeof(among) / sizeof(*among))];    \
	})

static double pick_chance(u64 *state)
{
	return pick_of(state, 0, 0, 0.001, 0.01, 0.05, 0.1);
}

/*
 * Few ranks have the richest interleavings for their cost, which grows with the
 * pairs. The seed's last digits decide, so that every range has its share.
 */
static u32 pick_ranks(u64 seed, u64 *state)
{
	if (seed % 4000 == 3999)
		return INA_RANKS_MAX;
	if (seed % 4000 == 999)
		return 65 + pick(state, INA_RANKS_MAX - 65);
	if (seed % 500 == 250)
		return 33 + pick(state, 32);
	if (seed % 100 == 25)
		return 9 + pick(state, 24);
	return pick_of(state, 1, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4, 5, 5, 6, 7, 8);
}

/* A large job has so many packets that it meets plenty of faults even so. */
static void pick_faults(struct sim_scenario *scenario, u64 *state)
{
	double scale = scenario->ranks > 64 ? 0.1 : 1;

	scenario->faults.loss = scale * pick_chance(state);
	scenario->faults.duplication = scale * pick_chance(state);
	scenario->faults.reordering = scale * pick_chance(state);
	scenario->faults.corruption = scale * pick_chance(state) / 4;
	if (!pick(state, 3))
		scenario->restart_gap = 100 * INA_US << pick(state, 9);
}

static void pick_network(struct sim_scenario *scenario, u64 *state)
{
	scenario->slots = pick_of(state, 0, 1, 3, 4, 16, 64, 64);
	scenario->traces_per_slot = pick_of(state, 2, 2, 4, 16);
	scenario->mtu = pick_of(state, 576, 576, 576, 576, 576, 1500, 9000);
	if (!pick(state, 3))
		scenario->racks = 2 + pick(state, 3 + scenario->ranks / 16);
	else if (!pick(state, 3))
		scenario->one_armed = 1 + pick(state, 8);
	if (scenario->racks > 2 && pick(state, 2))
		scenario->pods = 2;
	scenario->room = pick(state, 4) ? 0 :
					  1 + pick(state, 4 * scenario->ranks);
	scenario->results = pick_of(state, 1, 4, 64);
	scenario->queue = (4 + scenario->ranks) << pick(state, 7);
	scenario->ecn_queue = pick(state, 2) * 4;
}

static void pick_sharing(struct sim_scenario *scenario, u64 *state)
{
	scenario->policy = pick(state, 2) ? STUDY_DEFAULT :
					    pick(state, STUDY_POLICIES);
	for (u32 i = 0; i < SIM_TENANCIES; i++) {
		struct ina_tenancy *tenancy = &scenario->tenancy[i];

		tenancy->weight = pick(state, 2) ? 0 : 1 + pick(state, 400);
		tenancy->quota = pick(state, 3) ? 0 : 1 + pick(state, 8);
		tenancy->priority_max = pick_of(state, 0, 9, 255, 255);
	}
}

static void pick_hosts(struct sim_scenario *scenario, u64 *state)
{
	scenario->dedicated = pick(state, 4) ? 0 : pick(state, scenario->ranks);
	scenario->fast_share = pick(state, 3) / 2.0;
	scenario->batch_share = pick(state, 3) / 2.0;
	scenario->buffer_share = pick(state, 3) / 2.0;
	scenario->fast_misses = pick_chance(state);
	scenario->fast_grows = pick(state, 2);
	scenario->wake_delay = INA_US << pick(state, 10);
	scenario->tune.window_init = 1 << pick(state, 8);
	scenario->tune.window_min = 1 << pick(state, 4);
	scenario->wrap = pick(state, 2);
	scenario->window = pick_of(state, 1, 2, 2, 4, 4, 8, 16, 64, 1024);
}

static void pick_work(struct sim_scenario *scenario, u64 *state)
{
	u32 payload = ina_payload_for_mtu(scenario->mtu, true);
	bool large = scenario->ranks > 16;
	u32 fragments = 1 << pick(state, large || pick(state, 64) ? 5 : 8);

	scenario->messages = 1 + pick(state, large ? 3 : 6);
	scenario->in_flight = 1 + pick(state, 4);
	scenario->least_bytes = 0;
	scenario->most_bytes = fragments * payload;
	scenario->jitter = pick(state, 2) * (INA_US << pick(state, 17));
	scenario->kinds = pick(state, 2) ? pick(state, ALL_KINDS + 1) : 0;
	scenario->share_gap = pick(state, 3) ? 0 :
					       50 * INA_US << pick(state, 8);
}

static void pick_floats(struct sim_scenario *scenario, u64 *state)
{
	scenario->float_share = pick_of(state, 0, 0.5, 0.5, 1, 1, 1);
	scenario->labels = pick(state, 2) ? SIM_LABELS_TREE :
					    pick(state, SIM_LABELLINGS);
	scenario->exact_floats = !pick(state, 5);
	scenario->planned = !scenario->one_armed && scenario->ranks <= 16 &&
			    !pick(state, 6);
	scenario->staged = pick(state, 3) ? 0 :
					    scenario->ranks + pick(state, 16);
}

struct sim_scenario mixed_faults(u64 seed)
{
	struct sim_scenario scenario = sim_default(seed);
	u64 state = ina_scramble(seed);

	scenario.ranks = pick_ranks(seed, &state);
	if (scenario.ranks <= 16 && !pick(&state, 6))
		scenario.jobs = 2 + pick(&state, 2);
	pick_network(&scenario, &state);
	pick_faults(&scenario, &state);
	pick_sharing(&scenario, &state);
	pick_hosts(&scenario, &state);
	pick_work(&scenario, &state);
	pick_floats(&scenario, &state);
	scenario.zero_share = pick_of(&state, 0, 0, 0.5, 0.9);
	scenario.zeros_alike = !pick(&state, 4);
	return scenario;
}
