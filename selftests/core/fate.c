// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What ends a job, and the errors that its ranks may then get. */

#include <tools/sim/net/events.h>

#include "narrow.h"

#define CAUSE(name) (1U << INA_CAUSE_##name)
/* A rank that goes before its flow has started cannot say so. */
#define GONE (CAUSE(ABSENT) | CAUSE(SILENT))

static const u32 causes[FATES] = {
	[FATE_KILLED] = GONE,
	[FATE_ABORTS] = GONE | CAUSE(ABORTED),
	[FATE_LEAVES] = CAUSE(CLOSED),
	[FATE_STOPS] = CAUSE(LATE),
	[FATE_DISAGREES] = CAUSE(MISMATCH),
	[FATE_NARROW] = CAUSE(MTU) | CAUSE(STALLED),
};

void fate_pick(struct trial *trial)
{
	const struct sim_scenario *scenario = &trial->scenario;
	u32 senders = scenario->ranks - scenario->dedicated;
	u64 *state = &trial->state;

	if (senders < 2 || pick(state, 8))
		return;
	trial->fate = 1 + pick(state, FATES - 1);
	trial->victim = pick(state, scenario->jobs) * scenario->ranks;
	trial->victim +=
		pick(state, trial->fate == FATE_STOPS ||
					    trial->fate == FATE_DISAGREES ?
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

void fate_strike(struct trial *trial)
{
	u64 for_ever = 100ULL * trial->scenario.tune.timeout_ms * INA_MS;

	trial->struck = true;
	if (trial->fate == FATE_KILLED)
		sim_kill(trial->sim, trial->victim);
	if (trial->fate == FATE_ABORTS)
		sim_abort(trial->sim, trial->victim);
	if (trial->fate == FATE_STOPS || trial->fate == FATE_LEAVES)
		sim_stall(trial->sim, trial->victim, for_ever);
	if (trial->fate == FATE_LEAVES)
		leave(trial->sim, trial->victim, NULL);
}

/* The narrow link still carries the handshake, and a fault's report. */
bool fate_spares(const struct trial *trial, u32 from, u32 to, u32 size)
{
	return !crosses_narrow_link(trial, from, to) || narrow_by_type(trial) ||
	       size < sizeof(struct ina_hdr) + INA_PAYLOAD_MIN;
}

void fate_edit(void *context, u32 host, u32 index, struct ina_message *message)
{
	const struct trial *trial = context;
	u32 senders = trial->scenario.ranks - trial->scenario.dedicated;

	if (trial->fate != FATE_DISAGREES || host != trial->victim ||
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

static const char *judge_mismatch(const struct trial *trial,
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

static const char *judge_narrow(const struct trial *trial,
				const struct ina_fault *fault)
{
	u32 ranks = trial->scenario.ranks, victim = trial->victim % ranks;

	/* In the meeting a rank sees one direction, and may have met some. */
	for (u32 rank = 0; rank < ranks; rank++) {
		const struct ina_host *host =
			&trial->sim->node[trial->victim - victim + rank]
				 .host->host;

		if (!host->memory || !host->memory->flow.control.met_at)
			return NULL;
	}
	if (fault->cause !=
	    (narrow_by_type(trial) ? INA_CAUSE_STALLED : INA_CAUSE_MTU))
		return "its error does not say what the link loses";
	if (!ina_ranks_has(&fault->ranks, victim))
		return "its error does not name the narrow link's rank";
	if (ina_ranks_count(&fault->ranks) > 1 && !ina_fault_is_path(fault))
		return "its error names healthy ranks too";
	return NULL;
}

const char *fate_judge(const struct trial *trial, u32 host,
		       const struct sim_outcome *outcome)
{
	const struct ina_fault *fault = &outcome->fault;
	bool done = outcome->received == sim_messages(&trial->scenario, host) ||
		    (host == trial->victim && trial->fate == FATE_LEAVES);

	if (trial->fate == FATE_DISAGREES)
		return judge_mismatch(trial, outcome);
	if (outcome->info.state == INA_STATE_CLOSED)
		return done ? NULL : "it closed without its results";
	if (!(causes[trial->fate] >> fault->cause & 1))
		return "its error has the wrong cause";
	if (trial->fate == FATE_NARROW)
		return judge_narrow(trial, fault);
	if (!names_a_missing_rank(trial, fault))
		return "its error does not name the rank at fault";
	return NULL;
}
