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

static u32 senders(const struct sim_scenario *scenario)
{
	return scenario->ranks - scenario->dedicated;
}

static void pick_kind(const struct sim_scenario *scenario, u64 seed,
		      struct ina_message *message)
{
	u32 kinds = scenario->kinds ?: 1;

	for (u32 skip = seed % __builtin_popcount(kinds); skip; skip--)
		kinds &= kinds - 1;
	message->kind = __builtin_ctz(kinds);
	if (message->kind == INA_KIND_BROADCAST ||
	    message->kind == INA_KIND_REDUCE)
		message->root = (seed >> 32) % senders(scenario);
	else if (message->kind != INA_KIND_ALLREDUCE)
		message->bytes -=
			message->bytes % (senders(scenario) * INA_BLOCK_ALIGN);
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
	pick_kind(scenario, sim_mix(seed), &message);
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

/* What word @i of @sent is to be when @rank receives it. */
static s64 word_due(const struct ina_message *sent, u64 seed, u32 ranks,
		    u32 rank, u32 i)
{
	u32 home = sent->root;
	s64 word;

	if (sent->kind == INA_KIND_ALLGATHER ||
	    sent->kind == INA_KIND_REDUCE_SCATTER)
		home = i * sent->width / (sent->bytes / ranks);
	if (sent->kind == INA_KIND_BROADCAST ||
	    sent->kind == INA_KIND_ALLGATHER)
		return word_at(seed, home, i, sent->width);
	if (sent->kind != INA_KIND_ALLREDUCE && rank != home)
		return word_at(seed, rank, i, sent->width);
	word = word_at(seed, 0, i, sent->width);
	for (u32 other = 1; other < ranks; other++)
		word = combine(sent->op, word,
			       word_at(seed, other, i, sent->width));
	return word;
}

static bool result_right(const struct sim *sim, u32 node, u32 index,
			 const struct ina_message *got)
{
	const u8 *data = sim->node[node].host->host.memory->ring + got->offset;
	struct ina_message sent = message_at(sim, node, index);
	u64 seed = message_seed(sim, node, index);

	if (got->tag != sent.tag || got->bytes != sent.bytes ||
	    got->kind != sent.kind || got->root != sent.root)
		return false;
	for (u32 i = 0; i < sent.bytes / sent.width; i++) {
		s64 word = word_due(&sent, seed, senders(&sim->scenario),
				    node % sim->scenario.ranks, i);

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

u32 sim_messages(const struct sim_scenario *scenario, u32 host)
{
	return host % scenario->ranks < senders(scenario) ? scenario->messages :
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
	if (state == INA_STATE_OPEN &&
	    ina_is_dedicated(&host->host.memory->flow, host->host.hs.rank))
		return false;
	if (state == INA_STATE_OPEN &&
	    host->received < sim_messages(&sim->scenario, node))
		return post(sim, node);
	ina_host_close(&host->host, sim->now);
	host->closed = true;
	return true;
}
