// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The application: it posts seeded messages and checks every result. */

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

/* What all ranks of a job make of a message together. */
struct sim_due {
	u32 index; /* from 1; 0 before the first */
	u64 words[];
};

static bool same(const struct ina_message *a, const struct ina_message *b)
{
	return a->tag == b->tag && a->bytes == b->bytes && a->op == b->op &&
	       a->width == b->width && a->kind == b->kind && a->root == b->root;
}

/* Worked out by the first rank that receives the message. */
static struct sim_due *due_at(struct sim *sim, u32 node, u32 index,
			      const struct ina_message *sent)
{
	const struct sim_scenario *scenario = &sim->scenario;
	size_t bytes = sizeof(struct sim_due) + span_bytes(scenario);
	struct sim_job *job = &sim->job[sim->node[node].job];
	u64 seed = message_seed(sim, node, index);
	struct sim_due *due;

	if (!job->due)
		job->due = sim_alloc(scenario->in_flight, bytes);
	due = (void *)job->due + index % scenario->in_flight * bytes;
	if (due->index == index + 1)
		return due;
	due->index = index + 1;
	sim_words(due->words, sent->bytes, seed, 0);
	for (u32 rank = 1; rank < senders(scenario); rank++)
		sim_words_combine(due->words, sent, seed, rank);
	return due;
}

/* Whether the block that @home is root or owner of is right at @node. */
static bool block_right(struct sim *sim, u32 node, u32 index,
			const struct ina_message *sent, u32 home, u32 from,
			u32 bytes)
{
	const u8 *got = sim->node[node].host->host.memory->ring + sent->offset;
	u32 rank = node % sim->scenario.ranks;
	u64 seed = message_seed(sim, node, index);
	struct sim_due *due;

	if (sent->kind == INA_KIND_BROADCAST ||
	    sent->kind == INA_KIND_ALLGATHER)
		return sim_words_are(got, from, bytes, seed, home);
	if (sent->kind != INA_KIND_ALLREDUCE && rank != home)
		return sim_words_are(got, from, bytes, seed, rank);
	due = due_at(sim, node, index, sent);
	return !memcmp(got + from, (u8 *)due->words + from, bytes);
}

static bool result_right(struct sim *sim, u32 node, u32 index,
			 const struct ina_message *got)
{
	struct ina_message sent = message_at(sim, node, index);
	u32 blocks = senders(&sim->scenario), bytes = sent.bytes / blocks;

	if (!same(got, &sent) || got->offset != sent.offset)
		return false;
	if (sent.kind != INA_KIND_ALLGATHER &&
	    sent.kind != INA_KIND_REDUCE_SCATTER)
		return block_right(sim, node, index, &sent, sent.root, 0,
				   sent.bytes);
	for (u32 home = 0; home < blocks; home++)
		if (!block_right(sim, node, index, &sent, home, home * bytes,
				 bytes))
			return false;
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

	if (host->posted == sim->scenario.messages ||
	    sim->now < host->post_at ||
	    host->posted - host->received == sim->scenario.in_flight)
		return false;
	message = message_at(sim, node, host->posted);
	sim_words((u64 *)(host->host.memory->ring + message.offset),
		  message.bytes, message_seed(sim, node, host->posted),
		  host->host.hs.rank);
	if (ina_host_post(&host->host, &message, NULL, sim->now))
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
