// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

#include "runs.h"

static u32 pick(u64 *state, u32 choices)
{
	*state = ina_stir(*state, 0x9e3779b97f4a7c15);
	return ina_fold(*state) % choices;
}

static double pick_chance(u64 *state)
{
	static const double chances[] = { 0, 0, 0.001, 0.01, 0.05, 0.1 };

	return chances[pick(state, sizeof(chances) / sizeof(*chances))];
}

static void pick_network(struct sim_scenario *scenario, u64 *state)
{
	static const u32 slots[] = { 0, 1, 4, 32, 256 };
	static const u32 mtus[] = { 576, 576, 1500, 9000 };

	scenario->slots = slots[pick(state, 5)];
	scenario->mtu = mtus[pick(state, 4)];
	if (!pick(state, 3))
		scenario->racks = 2 + pick(state, 3);
	else if (!pick(state, 3))
		scenario->one_armed = 1 + pick(state, 8);
	scenario->queue = 16 << pick(state, 6);
	scenario->ecn_queue = pick(state, 2) * 8;
	scenario->faults.loss = pick_chance(state);
	scenario->faults.duplication = pick_chance(state);
	scenario->faults.reordering = pick_chance(state);
	scenario->faults.corruption = pick_chance(state) / 4;
	if (!pick(state, 3))
		scenario->restart_gap = INA_MS << pick(state, 6);
}

static void pick_sharing(struct sim_scenario *scenario, u64 *state)
{
	static const u32 caps[] = { 0, 9, 255, 255 };

	scenario->policy = pick(state, 2) ? STUDY_DEFAULT :
					    pick(state, STUDY_POLICIES);
	for (u32 i = 0; i < SIM_TENANCIES; i++) {
		struct ina_tenancy *tenancy = &scenario->tenancy[i];

		tenancy->weight = pick(state, 2) ? 0 : 1 + pick(state, 400);
		tenancy->quota = pick(state, 3) ? 0 : 1 + pick(state, 8);
		tenancy->priority_max = caps[pick(state, 4)];
	}
}

struct sim_scenario mixed_faults(u64 seed)
{
	struct sim_scenario scenario = sim_default(seed);
	u64 state = seed;

	pick_network(&scenario, &state);
	scenario.jobs = pick(&state, 4) ? 1 : 3;
	scenario.ranks = 1 + pick(&state, pick(&state, 16) ? 8 : 24);
	scenario.dedicated = pick(&state, 4) ? 0 : pick(&state, scenario.ranks);
	scenario.fast_share = pick(&state, 3) / 2.0;
	scenario.wake_delay = INA_US << pick(&state, 10);
	scenario.tune.window_init = 1 << pick(&state, 8);
	scenario.tune.window_min = 1 << pick(&state, 4);
	scenario.wrap = pick(&state, 2);
	scenario.window = 1 << pick(&state, 11);
	scenario.messages = 1 + pick(&state, 12);
	scenario.in_flight = 1 + pick(&state, 4);
	scenario.least_bytes = 0;
	scenario.most_bytes = 64 << pick(&state, 10);
	scenario.jitter = pick(&state, 2) * (INA_US << pick(&state, 15));
	pick_sharing(&scenario, &state);
	scenario.kinds = pick(&state, 3) ? pick(&state, ALL_KINDS + 1) : 0;
	scenario.share_gap =
		pick(&state, 2) * (100 * INA_US << pick(&state, 8));
	return scenario;
}

static void add_up(struct totals *totals, const struct sim_outcome *outcome)
{
#define ADD(name, text) totals->count.name += outcome->info.counters.name;
	INA_COUNTERS(ADD)
	totals->payload_received =
		ina_max(totals->payload_received, outcome->payload_received);
	totals->payload_sent =
		ina_max(totals->payload_sent, outcome->payload_sent);
}

bool finish_exact(struct sim *sim, const struct sim_scenario *scenario,
		  struct totals *totals)
{
	u64 first = INA_NEVER, last = 0;
	bool exact = sim_run(sim, 300 * SECOND);

	*totals = (struct totals){ .switched = sim_switch_counters(sim),
				   .uplink_bytes = sim_uplink_bytes(sim) };
	for (u32 host = 0; host < scenario->jobs * scenario->ranks; host++) {
		struct sim_outcome outcome;
		u32 quota =
			scenario->tenancy[host / scenario->ranks % SIM_TENANCIES]
				.quota;

		sim_outcome(sim, host, &outcome);
		if (quota && outcome.most_slots > quota) {
			printf("# seed %llu, host %u: its job held %u slots, over its quota of %u\n",
			       scenario->seed, host, outcome.most_slots, quota);
			exact = false;
		}
		add_up(totals, &outcome);
		first = ina_min(first, outcome.opened_at);
		last = ina_max(last, outcome.received_at);
		if (outcome.received == sim_messages(scenario, host) &&
		    !outcome.wrong && outcome.info.state == INA_STATE_CLOSED)
			continue;
		printf("# seed %llu, host %u: state %u, %u of %u messages, %u wrong; %s\n",
		       scenario->seed, host, outcome.info.state,
		       outcome.received, scenario->messages, outcome.wrong,
		       outcome.error);
		exact = false;
	}
	totals->time = last - first;
	sim_free(sim);
	return exact;
}

bool run_exact(const struct sim_scenario *scenario, struct totals *totals)
{
	return finish_exact(sim_new(scenario), scenario, totals);
}
