// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The application: it posts seeded messages and checks every result. */

#include <stdlib.h>

#include <tools/sim/net/random.h>
#include <util/must.h>

#include "application.h"
#include "messages.h"
#include "results.h"

#define POISON 0xa5

static bool same(const struct ina_message *a, const struct ina_message *b)
{
	return a->tag == b->tag && a->bytes == b->bytes && a->op == b->op &&
	       a->width == b->width && a->type == b->type &&
	       a->kind == b->kind && a->root == b->root;
}

/* Zeroes memory before freeing it, so that a use after free gives a wrong result. */
static void discard(u8 *memory, const struct sim_buffers *buffers)
{
	if (memory)
		explicit_bzero(memory, buffers->skew + buffers->bytes);
	free(memory);
}

void sim_buffers_free(struct sim_buffers *buffers)
{
	if (buffers->send != buffers->recv)
		discard(buffers->send, buffers);
	discard(buffers->recv, buffers);
	*buffers = (struct sim_buffers){};
}

static bool gets_result(const struct ina_message *message, u32 rank)
{
	if (message->kind == INA_KIND_ALLREDUCE)
		return true;
	return (message->kind == INA_KIND_REDUCE) == (rank == message->root);
}

static bool is_poison(const u8 *memory, u32 bytes)
{
	while (bytes && memory[bytes - 1] == POISON)
		bytes--;
	return !bytes;
}

/* Checks the next result, and frees all buffers that the core may no longer read. */
static bool take(struct sim *sim, u32 node, const struct ina_message *got)
{
	struct sim_host *host = sim->node[node].host;
	struct ina_message sent = sim_message(sim, node, host->received);
	struct sim_buffers *buffers = &host->buffers[host->received];
	u8 *place = host->host.memory->ring + sent.offset;
	bool right = same(got, &sent) &&
		     got->offset == (buffers->recv ? 0 : sent.offset);

	if (buffers->recv && gets_result(&sent, host->host.hs.rank)) {
		memcpy(place, buffers->recv + buffers->skew, sent.bytes);
	} else if (buffers->recv) {
		memcpy(place, buffers->send + buffers->skew, sent.bytes);
		right &= buffers->recv == buffers->send ||
			 is_poison(buffers->recv, buffers->skew + sent.bytes);
	}
	right &= !buffers->recv || is_poison(buffers->recv, buffers->skew);
	right &= sim_result_right(sim, node, host->received++, &sent, place);
	memset(place, POISON, sent.bytes);
	if (buffers->send != buffers->recv)
		discard(buffers->send, buffers);
	buffers->send = NULL;
	for (u32 i = 0; i < host->received; i++)
		if (host->buffers[i].until == host->received)
			sim_buffers_free(&host->buffers[i]);
	return right;
}

static bool receive(struct sim *sim, u32 node)
{
	struct sim_host *host = sim->node[node].host;
	struct ina_message message;

	if (!host->host.memory ||
	    !ina_sender_result(&host->host.memory->flow, &message))
		return false;
	host->wrong += !take(sim, node, &message);
	host->received_at = sim->now;
	ina_sender_forget_result(&host->host.memory->flow);
	return true;
}

static u8 *poisoned(const struct sim_buffers *buffers)
{
	size_t bytes = buffers->skew + buffers->bytes ?: 1;

	return memset(must(reallocarray(NULL, 1, bytes)), POISON, bytes);
}

/* Moves the next message out of the ring, to buffers that end where it does. */
static struct ina_buffers move_out(struct sim *sim, u32 node,
				   struct ina_message *message)
{
	struct sim_host *host = sim->node[node].host;
	struct sim_buffers *buffers = &host->buffers[host->posted];
	u8 *place = host->host.memory->ring + message->offset;
	size_t following = 0;

	buffers->skew = sim_random(sim, 8);
	buffers->bytes = message->bytes;
	buffers->until = host->posted + 1 +
			 sim_random(sim, sim->scenario.messages - host->posted);
	for (u32 i = host->posted + 1; i < buffers->until; i++)
		following += sim_message(sim, node, i).bytes;
	buffers->send = poisoned(buffers);
	buffers->recv = sim_random(sim, 2) ? buffers->send : poisoned(buffers);
	memcpy(buffers->send + buffers->skew, place, message->bytes);
	memset(place, POISON, message->bytes);
	message->offset = 0;
	return (struct ina_buffers){ buffers->send + buffers->skew,
				     buffers->recv + buffers->skew, following };
}

static bool post(struct sim *sim, u32 node)
{
	struct sim_host *host = sim->node[node].host;
	struct ina_buffers buffers = {};
	struct ina_message message;

	if (host->posted == sim->scenario.messages ||
	    sim->now < host->post_at ||
	    host->posted - host->received == sim->scenario.in_flight)
		return false;
	message = sim_message(sim, node, host->posted);
	/* The padding is sent too, and must not depend on an earlier run. */
	memset(host->host.memory->ring + message.offset + message.bytes, 0,
	       ina_pad(message.bytes) - message.bytes);
	sim_contribution(sim, (u64 *)(host->host.memory->ring + message.offset),
			 &message, sim_message_seed(sim, node, host->posted),
			 host->host.hs.rank);
	if (!host->fast && !ina_kind_in_blocks(message.kind) &&
	    sim_chance(sim, sim->scenario.buffer_share))
		buffers = move_out(sim, node, &message);
	if (ina_host_post(&host->host, &message, buffers.recv ? &buffers : NULL,
			  sim->now)) {
		sim_buffers_free(&host->buffers[host->posted]);
		return false;
	}
	host->posted++;
	host->post_at = sim->now + sim_random(sim, sim->scenario.jitter);
	return true;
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
