// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

#include <tools/sim/sim.h>

#include "runs.h"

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
	totals->ended_at = last;
	sim_free(sim);
	return exact;
}

bool run_exact(const struct sim_scenario *scenario, struct totals *totals)
{
	return finish_exact(sim_new(scenario), scenario, totals);
}

struct sim_scenario small_job(u64 seed)
{
	struct sim_scenario scenario = sim_default(seed);

	scenario.ranks = 4;
	scenario.gbps = 0.1;
	scenario.tune.timeout_ms = 3000;
	return scenario;
}

bool all_fail(struct sim *sim, u32 spared, u32 cause, const char *words)
{
	bool as_expected =
		sim_run(sim, 2 * INA_MS * sim->scenario.tune.timeout_ms);

	for (u32 host = 0; host < 4; host++) {
		struct sim_outcome outcome;

		sim_outcome(sim, host, &outcome);
		if (host == spared ||
		    (outcome.fault.cause == cause && !outcome.wrong &&
		     strstr(outcome.error, words)))
			continue;
		printf("# host %u: cause %u: %s\n", host, outcome.fault.cause,
		       outcome.error);
		as_expected = false;
	}
	sim_free(sim);
	return as_expected;
}

void float32_sums(void *context, u32 host, u32 index,
		  struct ina_message *message)
{
	message->type = INA_WORD_FLOAT;
	message->op = INA_WORD_SUM;
	message->width = 4;
	message->root = 0;
	message->priority = 0;
}
