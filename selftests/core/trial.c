// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Runs one seed and judges every host's end. */

#include <tools/sim/net/events.h>

#include "trial.h"

static bool filter(void *context, u32 from, u32 to,
		   const struct ina_packet *packet, u32 size)
{
	struct trial *trial = context;

	tally_departure(trial->tally, trial->sim, from, to, &packet->hdr,
			size - sizeof(packet->hdr));
	invariants_see(trial, packet, size);
	return fate_spares(trial, from, to, size) &&
	       mishap_spares(trial, from, to, packet, size);
}

static void watch(void *context, u32 node, const struct ina_hdr *hdr)
{
	struct trial *trial = context;

	tally_arrival(trial->tally, trial->sim, node, hdr);
}

/*
 * A close ends after a quiet time, whoever still asks. It is set so that the
 * scenario's loss cannot explain such a silence; the time-out likewise.
 */
static void set_deadlines(struct trial *trial)
{
	struct sim_scenario *scenario = &trial->scenario;
	struct ina_tunables *tune = &scenario->tune;

	if (scenario->faults.loss + scenario->faults.corruption > 0.01 ||
	    scenario->ranks > 16)
		tune->linger_ms = 10000;
	if (trial->fate)
		tune->timeout_ms = 15000;
	/* Ranks call each other less often, the more pairs there are. */
	if (scenario->ranks > 32) {
		tune->linger_ms = 60000;
		tune->timeout_ms = 100000;
		tune->rto_max_us = 1000000;
	}
}

/* About as many as a run takes, on a scale on which each phase gets its turn. */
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

static u64 patience(const struct trial *trial)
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
		trial->until += patience(trial);
	}
	return true;
}

static void play(struct trial *trial)
{
	struct sim *sim = trial->sim;
	u64 fate_at = trial->fate ? pick_events(trial) : INA_NEVER;
	u64 mishap_at = pick(&trial->state, 3) ? pick_events(trial) : INA_NEVER;
	u32 mishaps = 16;

	trial->until = sim->now + patience(trial);
	while (sim->running && step(trial)) {
		tally_step(trial->tally);
		if (sim->events == fate_at)
			fate_strike(trial);
		if (sim->events == mishap_at && mishaps--) {
			mishap_strike(trial);
			mishap_at += pick_events(trial);
		}
	}
}

static const char *judge(const struct trial *trial, u32 host,
			 const struct sim_outcome *outcome)
{
	const struct sim_scenario *scenario = &trial->scenario;
	u32 job = host / scenario->ranks;
	u32 quota = scenario->tenancy[job % SIM_TENANCIES].quota;

	if (outcome->wrong)
		return "it got a wrong result";
	if (quota && outcome->most_slots > quota)
		return "its job held more slots than its quota";
	if (trial->fate == FATE_KILLED && trial->struck &&
	    host == trial->victim)
		return NULL;
	if (!outcome->finished)
		return "it hangs";
	if (trial->fate && job == trial->victim / scenario->ranks &&
	    (trial->struck || trial->fate == FATE_DISAGREES))
		return fate_judge(trial, host, outcome);
	if (outcome->info.state != INA_STATE_CLOSED ||
	    outcome->received != sim_messages(scenario, host))
		return "it failed for no cause";
	return NULL;
}

static bool judge_all(struct trial *trial)
{
	for (u32 host = 0; host < trial->sim->hosts; host++) {
		struct sim_outcome outcome;
		const char *flaw;

		sim_outcome(trial->sim, host, &outcome);
		flaw = judge(trial, host, &outcome);
		if (flaw) {
			printf("# seed %llu, host %u of %u x %u, fate %u of host %u: %s (state %u, %u of %u results) %s\n",
			       trial->scenario.seed, host, trial->scenario.jobs,
			       trial->scenario.ranks, trial->fate,
			       trial->victim, flaw, outcome.info.state,
			       outcome.received,
			       sim_messages(&trial->scenario, host),
			       outcome.error);
			return false;
		}
		tally_error(trial->tally, outcome.fault.cause);
	}
	return true;
}

bool trial_run(u64 seed, struct tally *tally)
{
	struct trial trial = { .scenario = mixed_faults(seed),
			       .tally = tally,
			       .state = ina_scramble(~seed) };
	const char *flaw;
	bool passed;

	trial.scenario.filter = filter;
	trial.scenario.watch = watch;
	trial.scenario.edit = fate_edit;
	trial.scenario.context = &trial;
	fate_pick(&trial);
	set_deadlines(&trial);
	trial.sim = sim_new(&trial.scenario);
	play(&trial);
	passed = judge_all(&trial);
	tally_run(tally, trial.sim);
	flaw = invariants_judge(&trial);
	if (flaw)
		printf("# seed %llu: %s\n", seed, flaw);
	passed &= !flaw;
	tally->failed += !passed;
	sim_free(trial.sim);
	return passed;
}
