// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The faults that end a job, and the errors that its ranks may then get. */

#include <tools/sim/net/events.h>

#include "broken_link.h"

#define CAUSE(name) (1U << INA_CAUSE_##name)
/* A rank that goes before its flow has started cannot say so. */
#define GONE (CAUSE(ABSENT) | CAUSE(SILENT))

static const u32 causes[FATAL_FAULTS] = {
	[FATAL_KILLED] = GONE,
	[FATAL_ABORTS] = GONE | CAUSE(ABORTED),
	[FATAL_LEAVES] = CAUSE(CLOSED),
	[FATAL_STOPS] = CAUSE(LATE),
	[FATAL_DISAGREES] = CAUSE(MISMATCH),
};

void fatal_pick(struct trial *trial)
{
	const struct sim_scenario *scenario = &trial->scenario;
	u32 senders = scenario->ranks - scenario->dedicated;
	u64 *state = &trial->state;

	if (senders < 2 || pick(state, 8))
		return;
	trial->fatal = 1 + pick(state, FATAL_FAULTS - 1);
	trial->victim = pick(state, scenario->jobs) * scenario->ranks;
	trial->victim +=
		pick(state, trial->fatal == FATAL_STOPS ||
					    trial->fatal == FATAL_DISAGREES ?
				    senders :
				    scenario->ranks);
	trial->odd_message = pick(state, scenario->messages);
	trial->odd_field = pick(state, 6);
}

/* Closes as soon as the messages that it has posted are complete. */
static void leave(struct sim *sim, u32 node, struct sim_packet *packet)
{
	struct ina_host *host = &sim->node[node].host->host;

	if (ina_host_state(host) < INA_STATE_OPEN ||
	    (host->memory && ina_flow_busy(&host->memory->flow))) {
		sim_schedule(sim, sim->now + 1 + (sim->now - SIM_EPOCH) / 8,
			     leave, node, NULL);
		return;
	}
	ina_host_close(host, sim->now);
	sim_host_run(sim, node);
}

void fatal_inject(struct trial *trial)
{
	u64 for_ever = 100ULL * trial->scenario.tune.timeout_ms * INA_MS;

	trial->injected = true;
	if (trial->fatal == FATAL_KILLED)
		sim_kill(trial->sim, trial->victim);
	if (trial->fatal == FATAL_ABORTS)
		sim_abort(trial->sim, trial->victim);
	if (trial->fatal == FATAL_STOPS || trial->fatal == FATAL_LEAVES)
		sim_stall(trial->sim, trial->victim, for_ever);
	if (trial->fatal == FATAL_LEAVES)
		leave(trial->sim, trial->victim, NULL);
}

/* A link with too small an MTU still carries the handshake and aborts. */
bool fatal_passes(const struct trial *trial, u32 from, u32 to, u32 size)
{
	return !crosses_narrow_link(trial, from, to) || narrow_by_type(trial) ||
	       size < sizeof(struct ina_hdr) + INA_PAYLOAD_MIN;
}

void fatal_edit(void *context, u32 host, u32 index, struct ina_message *message)
{
	const struct trial *trial = context;
	u32 senders = trial->scenario.ranks - trial->scenario.dedicated;

	if (trial->fatal != FATAL_DISAGREES || host != trial->victim ||
	    index != trial->odd_message)
		return;
	if (trial->odd_field == 0 && message->bytes) {
		message->bytes /= 2;
		message->bytes -= message->bytes % (senders * INA_BLOCK_ALIGN);
	} else if (trial->odd_field == 1) {
		message->op = message->op == INA_WORD_MIN ? INA_WORD_SUM :
							    INA_WORD_MIN;
	} else if (trial->odd_field == 2 && ina_kind_rooted(message->kind)) {
		message->root = (message->root + 1) % senders;
	} else if (trial->odd_field == 3) {
		message->kind = message->kind ? INA_KIND_ALLREDUCE :
						INA_KIND_BROADCAST;
		message->root = 0;
	} else if (trial->odd_field == 4) {
		message->type = !message->type;
		message->op = INA_WORD_SUM;
	} else {
		message->tag = ~message->tag;
	}
}

static const char *check_mismatch(const struct trial *trial,
				  const struct sim_outcome *outcome)
{
	const struct ina_fault *fault = &outcome->fault;
	u32 victim = trial->victim % trial->scenario.ranks;

	if (outcome->received > trial->odd_message)
		return "it got a result though ranks disagreed";
	if (fault->cause != INA_CAUSE_MISMATCH)
		return "it was not told of the mismatch";
	if (fault->rank[0] != victim && fault->rank[1] != victim)
		return "its error does not name the rank that differs";
	for (u32 i = 0; i < 2; i++)
		if (fault->message[i].tag != trial->odd_message &&
		    fault->message[i].tag != ~(u64)trial->odd_message)
			return "its error gives another message's values";
	return NULL;
}

/* If rank 0 goes before it has welcomed all, the rest are missing as well. */
static bool names_a_missing_rank(const struct trial *trial,
				 const struct ina_fault *fault)
{
	u32 victim = trial->victim % trial->scenario.ranks;
	struct ina_ranks named = fault->ranks;

	if (victim || fault->cause != INA_CAUSE_SILENT)
		return ina_ranks_has(&named, victim);
	while (!ina_ranks_empty(&named)) {
		u8 rank = ina_ranks_pop(&named);

		if (!rank ||
		    !trial->sim->node[trial->victim + rank].host->host.memory)
			return true;
	}
	return false;
}

/* A victim that had all its results lingers only so long, and is then silent. */
static bool has_left(const struct trial *trial, const struct ina_fault *fault)
{
	const struct sim_host *victim = trial->sim->node[trial->victim].host;

	return fault->cause == INA_CAUSE_SILENT &&
	       ina_host_state(&victim->host) == INA_STATE_CLOSED;
}

static const char *check_narrow(const struct trial *trial,
				const struct ina_fault *fault)
{
	u32 ranks = trial->scenario.ranks, victim = trial->victim % ranks;
	u32 cause = narrow_by_type(trial) ? INA_CAUSE_STALLED : INA_CAUSE_MTU;

	/* While it connects, a rank sees one direction only, so any error will do. */
	for (u32 rank = 0; rank < ranks; rank++) {
		const struct ina_host *host =
			&trial->sim->node[trial->victim - victim + rank]
				 .host->host;

		if (!host->memory ||
		    !host->memory->flow.control.all_answered_at)
			return NULL;
	}
	if (fault->cause != cause && !has_left(trial, fault))
		return "its error does not say what the link loses";
	if (!ina_ranks_has(&fault->ranks, victim))
		return "its error does not name the narrow link's rank";
	if (ina_ranks_count(&fault->ranks) > 1 && !ina_fault_is_path(fault))
		return "its error names healthy ranks too";
	return NULL;
}

const char *fatal_check(const struct trial *trial, u32 host,
			const struct sim_outcome *outcome)
{
	const struct ina_fault *fault = &outcome->fault;
	bool done = outcome->received == sim_messages(&trial->scenario, host) ||
		    (host == trial->victim && trial->fatal == FATAL_LEAVES);

	if (trial->fatal == FATAL_DISAGREES)
		return check_mismatch(trial, outcome);
	if (outcome->info.state == INA_STATE_CLOSED)
		return done ? NULL : "it closed without its results";
	if (trial->fatal == FATAL_NARROW)
		return check_narrow(trial, fault);
	if (!(causes[trial->fatal] >> fault->cause & 1))
		return "its error has the wrong cause";
	if (!names_a_missing_rank(trial, fault))
		return "its error does not name the rank at fault";
	return NULL;
}
