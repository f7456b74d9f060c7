// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The application: it posts seeded messages and checks every result, by plain
 * arithmetic that shares nothing with the core's payload loops.
 */

#include "world.h"

static u32 span_bytes(const struct sim_scenario *scenario)
{
	return (scenario->most_bytes + INA_RING_ALIGN) & -INA_RING_ALIGN;
}

u32 sim_ring_bytes(const struct sim_scenario *scenario)
{
	return scenario->in_flight * span_bytes(scenario);
}

static u64 message_seed(const struct sim *sim, u32 node, u32 index)
{
	u64 job = node / sim->scenario.ranks;

	return sim_mix(sim_mix(sim->scenario.seed) + (job << 32) + index);
}

static struct ina_message message_at(const struct sim *sim, u32 node, u32 index)
{
	const struct sim_scenario *scenario = &sim->scenario;
	u32 choices = scenario->most_bytes - scenario->least_bytes + 1;
	u64 seed = message_seed(sim, node, index);
	struct ina_message message = {
		.tag = index,
		.offset = index % scenario->in_flight * span_bytes(scenario),
		.bytes = scenario->least_bytes + (seed >> 32) % choices,
		/* Mostly sums: only they show a word that was counted twice. */
		.op = seed % 8 < 4 ? seed % 8 : INA_WORD_SUM,
		.width = 2 << (seed >> 8) % 3,
		.priority = seed >> 16,
	};

	message.bytes -= message.bytes % message.width;
	if (scenario->edit)
		scenario->edit(scenario->context, node, index, &message);
	return message;
}

/* Word @i of @rank's message, sign-extended. */
static s64 word_at(u64 seed, u32 rank, u32 i, u32 width)
{
	u64 word = (seed + ((u64)rank << 32) + i) * 0x9e3779b97f4a7c15;

	return (s64)((word ^ word >> 31) * 0xd6e8feb86659fd93) >>
	       (64 - 8 * width);
}

static s64 combine(u32 op, s64 a, s64 b)
{
	if (op == INA_WORD_SUM)
		return (u64)a + (u64)b;
	if (op == INA_WORD_OR)
		return a | b;
	return (a < b) == (op == INA_WORD_MIN) ? a : b;
}

static bool result_right(const struct sim *sim, u32 node, u32 index,
			 const struct ina_message *got)
{
	const u8 *data = sim->node[node].host->host.memory->ring + got->offset;
	struct ina_message sent = message_at(sim, node, index);
	u64 seed = message_seed(sim, node, index);

	if (got->tag != sent.tag || got->bytes != sent.bytes)
		return false;
	for (u32 i = 0; i < sent.bytes / sent.width; i++) {
		s64 word = word_at(seed, 0, i, sent.width);

		for (u32 rank = 1;
		     rank < sim->scenario.ranks - sim->scenario.dedicated;
		     rank++)
			word = combine(sent.op, word,
				       word_at(seed, rank, i, sent.width));
		if (memcmp(data + (size_t)i * sent.width, &word, sent.width))
			return false;
	}
	return true;
}

static bool receive(struct sim *sim, u32 node)
{
	struct sim_host *host = sim->node[node].host;
	struct ina_message message;

	if (!host->host.memory ||
	    !ina_sender_result(&host->host.memory->flow, &message))
		return false;
	host->wrong += !result_right(sim, node, host->received++, &message);
	host->received_at = sim->now;
	host->host.memory->flow.messages_taken++;
	return true;
}

static bool post(struct sim *sim, u32 node)
{
	struct sim_host *host = sim->node[node].host;
	struct ina_message message;
	u64 seed;
	u8 *data;

	if (host->posted == sim->scenario.messages ||
	    sim->now < host->post_at ||
	    host->posted - host->received == sim->scenario.in_flight)
		return false;
	message = message_at(sim, node, host->posted);
	seed = message_seed(sim, node, host->posted);
	data = host->host.memory->ring + message.offset;
	for (u32 i = 0; i < message.bytes / message.width; i++) {
		s64 word = word_at(seed, host->host.hs.rank, i, message.width);

		memcpy(data + (size_t)i * message.width, &word, message.width);
	}
	if (ina_host_post(&host->host, &message, sim->now))
		return false;
	host->posted++;
	host->post_at = sim->now + sim_random(sim, sim->scenario.jitter);
	return true;
}

/* A dedicated reducer stays until the senders have gone. */
static bool serving(const struct ina_flow *flow)
{
	return ina_is_dedicated(flow, flow->rank) &&
	       !ina_ranks_within(&flow->senders, &flow->control.gone);
}

u32 sim_messages(const struct sim_scenario *scenario, u32 host)
{
	return host % scenario->ranks < scenario->ranks - scenario->dedicated ?
		       scenario->messages :
		       0;
}

bool sim_work(struct sim *sim, u32 node)
{
	struct sim_host *host = sim->node[node].host;
	u32 state = ina_host_state(&host->host);

	if (host->closed || state == INA_STATE_CONNECTING)
		return false;
	if (!host->opened_at)
		host->opened_at = sim->now;
	if (receive(sim, node))
		return true;
	if (state == INA_STATE_OPEN && serving(&host->host.memory->flow))
		return false;
	if (state == INA_STATE_OPEN &&
	    host->received < sim_messages(&sim->scenario, node))
		return post(sim, node);
	ina_host_close(&host->host, sim->now);
	host->closed = true;
	return true;
}
