// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Runs one seed and checks how every host ended. */

#include <tools/sim/net/events.h>

#include "trial.h"

static bool filter(void *context, u32 from, u32 to,
		   const struct ina_packet *packet, u32 size)
{
	struct trial *trial = context;

	coverage_departure(trial->coverage, trial->sim, from, to, &packet->hdr,
			   size - sizeof(packet->hdr));
	invariants_see(trial, packet, size);
	return fatal_passes(trial, from, to, size) &&
	       disruption_passes(trial, from, to, packet, size);
}

static void watch(void *context, u32 node, const struct ina_hdr *hdr)
{
	struct trial *trial = context;

	coverage_arrival(trial->coverage, trial->sim, node, hdr);
}

/*
 * Raises the linger time and the time-out, so that the scenario's loss alone cannot
 * make either run out.
 */
static void set_deadlines(struct trial *trial)
{
	struct sim_scenario *scenario = &trial->scenario;
	struct ina_tunables *tune = &scenario->tune;

	if (scenario->faults.loss + scenario->faults.corruption > 0.01 ||
	    scenario->ranks > 16)
		tune->linger_ms = 10000;
	if (trial->fatal)
		tune->timeout_ms = 15000;
	/* Ranks call each other less often, the more pairs there are. */
	if (scenario->ranks > 32) {
		tune->linger_ms = 60000;
		tune->timeout_ms = 100000;
		tune->rto_max_us = 1000000;
	}
}

/* A random number of events, on a log scale so that each phase of a run is hit. */
static u64 pick_events(struct trial *trial)
{
	u32 ranks = trial->scenario.ranks;
	u32 most = trial->scenario.jobs * ranks * (ranks + 8);

	return 1 + pick(&trial->state, most << pick(&trial->state, 7));
}

/* Changes whenever any host gets its next result. */
static u32 progress_of(const struct sim *sim)
{
	u32 sum = 0;

	for (u32 node = 0; node < sim->hosts; node++) {
		const struct ina_host *host = &sim->node[node].host->host;

		if (host->memory)
			sum += host->memory->flow.una;
	}
	return sum;
}

static u64 hang_timeout(const struct trial *trial)
{
	return 4ULL * trial->scenario.tune.timeout_ms * INA_MS;
}

/*
 * A run hangs once no result has come for four time-outs. A window of one under
 * heavy loss can take longer than that in all.
 */
static bool step(struct trial *trial)
{
	while (!sim_step(trial->sim, trial->until)) {
		u32 progress = progress_of(trial->sim);

		if (progress == trial->progress)
			return false;
		trial->progress = progress;
		trial->until += hang_timeout(trial);
	}
	return true;
}

static void play(struct trial *trial)
{
	struct sim *sim = trial->sim;
	u64 fatal_at = trial->fatal ? pick_events(trial) : INA_NEVER;
	u64 disruption_at = pick(&trial->state, 3) ? pick_events(trial) :
						     INA_NEVER;
	u32 disruptions = 16;

	trial->until = sim->now + hang_timeout(trial);
	while (sim->running && step(trial)) {
		coverage_step(trial->coverage);
		if (sim->events == fatal_at)
			fatal_inject(trial);
		if (sim->events == disruption_at && disruptions--) {
			disruption_inject(trial);
			disruption_at += pick_events(trial);
		}
	}
}

static const char *check(const struct trial *trial, u32 host,
			 const struct sim_outcome *outcome)
{
	const struct sim_scenario *scenario = &trial->scenario;
	u32 job = host / scenario->ranks;
	u32 quota = scenario->tenancy[job % SIM_TENANCIES].quota;

	if (outcome->wrong)
		return "it got a wrong result";
	if (quota && outcome->most_slots > quota)
		return "its job held more slots than its quota";
	if (trial->fatal == FATAL_KILLED && trial->injected &&
	    host == trial->victim)
		return NULL;
	if (!outcome->finished)
		return "it hangs";
	if (trial->fatal && job == trial->victim / scenario->ranks &&
	    (trial->injected || trial->fatal == FATAL_DISAGREES))
		return fatal_check(trial, host, outcome);
	if (outcome->info.state != INA_STATE_CLOSED ||
	    outcome->received != sim_messages(scenario, host))
		return "it failed for no cause";
	return NULL;
}

static bool check_all(struct trial *trial)
{
	for (u32 host = 0; host < trial->sim->hosts; host++) {
		struct sim_outcome outcome;
		const char *error;

		sim_outcome(trial->sim, host, &outcome);
		error = check(trial, host, &outcome);
		if (error) {
			printf("# seed %llu, host %u of %u x %u, fatal %u of host %u: %s (state %u, %u of %u results) %s\n",
			       trial->scenario.seed, host, trial->scenario.jobs,
			       trial->scenario.ranks, trial->fatal,
			       trial->victim, error, outcome.info.state,
			       outcome.received,
			       sim_messages(&trial->scenario, host),
			       outcome.error);
			return false;
		}
		coverage_error(trial->coverage, outcome.fault.cause);
	}
	return true;
}

bool trial_run(u64 seed, struct coverage *coverage)
{
	struct trial trial = { .scenario = mixed_faults(seed),
			       .coverage = coverage,
			       .state = ina_scramble(~seed) };
	const char *error;
	bool passed;

	trial.scenario.filter = filter;
	trial.scenario.watch = watch;
	trial.scenario.edit = fatal_edit;
	trial.scenario.context = &trial;
	fatal_pick(&trial);
	set_deadlines(&trial);
	trial.sim = sim_new(&trial.scenario);
	play(&trial);
	passed = check_all(&trial);
	coverage_run(coverage, trial.sim);
	error = invariants_check(&trial);
	if (error)
		printf("# seed %llu: %s\n", seed, error);
	passed &= !error;
	coverage->failed += !passed;
	sim_free(trial.sim);
	return passed;
}
