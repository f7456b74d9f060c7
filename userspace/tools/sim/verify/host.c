// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* A host: an owner, and maybe a fast path that takes the steps of bpf/host.h. */

#include <stdlib.h>

#include <tools/sim/cluster/groups.h>
#include <tools/sim/cluster/join.h>
#include <tools/sim/cluster/memory.h>
#include <tools/sim/cluster/overrides.h>
#include <tools/sim/net/events.h>
#include <tools/sim/net/network.h>
#include <tools/sim/net/random.h>
#include <util/must.h>

#include "application.h"
#include "host.h"

static u32 node_of(const struct ina_addr *addr)
{
	return addr->ip[3] >> 8;
}

static void take_timer(struct sim *sim, u32 node, struct sim_packet *packet)
{
	struct sim_host *host = sim->node[node].host;

	if (sim->now < host->armed_at)
		return;
	host->armed_at = INA_NEVER;
	sim_host_run(sim, node);
}

static void arm(struct sim *sim, u32 node, u64 at)
{
	struct sim_host *host = sim->node[node].host;

	if (at >= host->armed_at)
		return;
	host->armed_at = at;
	sim_schedule(sim, at, take_timer, node, NULL);
}

void sim_share(struct sim *sim, u32 host, const u8 reducer[INA_COLUMNS_MAX])
{
	ina_host_share(&sim->node[host].host->host, reducer);
	sim_host_run(sim, host);
}

static void reshare(struct sim *sim, u32 node, struct sim_packet *packet);

/* The gap grows with time, or a slow run would be nothing but table changes. */
static void reshare_later(struct sim *sim, u32 node)
{
	u64 gap = sim->scenario.share_gap + (sim->now - SIM_EPOCH) / 32;

	sim_schedule(sim, sim->now + sim_random(sim, 2 * gap), reshare, node,
		     NULL);
}

/* A random run of ranks gets all columns, in random shares. */
static void reshare(struct sim *sim, u32 node, struct sim_packet *packet)
{
	u32 ranks = sim->scenario.ranks;
	u32 first = sim_random(sim, ranks), count = 1 + sim_random(sim, ranks);
	u8 reducer[INA_COLUMNS_MAX];

	if (sim->node[node].host->dead)
		return;
	for (u32 i = 0; i < INA_COLUMNS_MAX; i++)
		reducer[i] = (first + sim_random(sim, count)) % ranks;
	if (sim->scenario.one_armed)
		sim_force_capacities(sim, &sim->node[node].host->host);
	sim_share(sim, node, reducer);
	reshare_later(sim, node);
}

static void start_flow(struct sim *sim, u32 node)
{
	struct ina_host *host = &sim->node[node].host->host;
	struct ina_labels labels = sim_labels(sim, node);

	sim_start_limited(sim, node);
	ina_host_label(host, &labels);
	sim_join(sim, node);
	if (sim->scenario.planned)
		sim_plan_host(sim, node, true);
	if (sim->scenario.share_gap && !host->hs.rank)
		reshare_later(sim, node);
}

static void send_output(struct sim *sim, u32 node)
{
	struct ina_host *host = &sim->node[node].host->host;
	struct ina_packet packet;
	struct ina_addr to;
	u32 size;

	while ((size = ina_host_output(host, &packet, &to, sim->now))) {
		sim_send(sim, node, node_of(&to), &packet, size);
		while (host->batches &&
		       ina_host_output_again(host, &packet, &to)) {
			sim_send(sim, node, node_of(&to), &packet, size);
			sim->sent_again++;
		}
	}
}

void sim_host_run(struct sim *sim, u32 node)
{
	struct sim_host *host = sim->node[node].host;
	bool again = !host->dead;

	while (again) {
		send_output(sim, node);
		again = host->host.hs.agreed && !host->host.memory;
		if (again)
			start_flow(sim, node);
		else
			again = sim_work(sim, node);
	}
	if (host->closed && ina_host_finished(&host->host))
		sim_kill(sim, node);
	if (host->dead)
		return;
	arm(sim, node, host->host.timer_at);
	if (host->post_at > sim->now)
		arm(sim, node, host->post_at);
}

static void owner_take(struct sim *sim, u32 node, struct sim_packet *packet)
{
	struct sim_host *host = sim->node[node].host;
	struct ina_addr from = sim_addr(packet->from);

	if (!host->dead) {
		sim_watch(sim, node, packet);
		ina_host_input(&host->host, &packet->data, packet->size, &from,
			       packet->ce, sim->now);
		sim_host_run(sim, node);
	}
	free(packet);
}

static void fast_send(struct sim *sim, u32 node, struct ina_out *out)
{
	struct ina_host *host = &sim->node[node].host->host;
	struct ina_packet packet;

	packet.hdr = out->hdr;
	ina_transfer_commit(&host->memory->flow, out, true, sim->now);
	memcpy(packet.payload, ina_memory_at(host, out->at, out->len),
	       out->len);
	sim_send(sim, node, node_of(ina_host_destination(host, out)), &packet,
		 ina_packet_set_check(&packet, out->len));
}

/* Returns whether the frame goes up as a wake-up. */
static bool fast_take(struct sim *sim, u32 node, struct sim_packet *packet)
{
	struct ina_host *host = &sim->node[node].host->host;
	u32 len = packet->size - sizeof(struct ina_hdr);
	struct ina_flow *flow = &host->memory->flow;
	struct ina_move move;
	struct ina_out out;

	sim_watch(sim, node, packet);
	packet->data.hdr.flags |= packet->ce ? INA_F_ECN : 0;
	ina_transfer_take(flow, &packet->data.hdr, len, sim->now, &move);
	ina_host_move(host, &move, packet->data.payload);
	while (ina_transfer_advance(flow, sim->now, &move))
		ina_host_move_own(host, &move);
	if (ina_transfer_needs_owner(flow, sim->now) &&
	    ina_transfer_wake(flow, sim->now))
		return true;
	if (!ina_transfer_peek(flow, &out, sim->now))
		return false;
	if (out.len > len && !sim->scenario.fast_grows)
		return !ina_transfer_can_wait(flow, &out) &&
		       ina_transfer_wake(flow, sim->now);
	fast_send(sim, node, &out);
	return false;
}

static bool fast_wants(const struct sim_host *host,
		       const struct sim_packet *packet)
{
	return host->fast && !host->dead &&
	       ina_host_state(&host->host) == INA_STATE_OPEN &&
	       ina_packet_intact(&packet->data, packet->size) &&
	       ina_transfer_takes(&packet->data.hdr) &&
	       packet->data.hdr.token == host->host.hs.params.token;
}

static bool fast_misses(struct sim *sim)
{
	bool misses = sim_chance(sim, sim->scenario.fast_misses);

	sim->fast_misses += misses;
	return misses;
}

static void receive(struct sim *sim, u32 node, struct sim_packet *packet)
{
	if (fast_wants(sim->node[node].host, packet) && !fast_misses(sim)) {
		if (!fast_take(sim, node, packet)) {
			free(packet);
			return;
		}
		packet->data.hdr.type = INA_PKT_WAKE;
	}
	sim_schedule(sim, sim->now + sim->scenario.wake_delay, owner_take, node,
		     packet);
}

void sim_host_new(struct sim *sim, u32 node)
{
	const struct sim_scenario *scenario = &sim->scenario;
	struct sim_host *host = must_alloc(1, sizeof(*host));
	u32 rank = node % scenario->ranks;
	const struct ina_job job = { .size = scenario->ranks,
				     .dedicated = scenario->dedicated,
				     .root = sim_addr(node - rank) };
	struct ina_host_entropy entropy;

	entropy.nonce = sim_random(sim, INA_NEVER);
	entropy.token = sim_random(sim, INA_NEVER);
	entropy.first_seq = scenario->wrap ? -sim_random(sim, 32) :
					     sim_random(sim, 1ULL << 32);
	ina_host_prepare(&host->host, &job, node / scenario->ranks, rank,
			 &entropy);
	ina_host_limit_mtu(&host->host, scenario->mtu);
	ina_host_connect(&host->host, &scenario->tune, sim->now);
	host->fast = sim_chance(sim, scenario->fast_share);
	host->batches = sim_chance(sim, scenario->batch_share);
	host->buffers =
		must_alloc(scenario->messages + 1, sizeof(*host->buffers));
	host->armed_at = INA_NEVER;
	sim->node[node].host = host;
	sim->node[node].receive = receive;
	sim->running++;
	arm(sim, node, sim->now + sim_random(sim, scenario->jitter));
}

void sim_host_free(struct sim *sim, struct sim_host *host)
{
	for (u32 i = 0; i < sim->scenario.messages; i++)
		sim_buffers_free(&host->buffers[i]);
	free(host->buffers);
	if (host->host.memory)
		sim_memory_put(host->host.memory);
	free(host);
}

void sim_kill(struct sim *sim, u32 host)
{
	sim->running -= !sim->node[host].host->dead;
	sim->node[host].host->dead = true;
}

void sim_stall(struct sim *sim, u32 host, u64 span)
{
	sim->node[host].host->post_at = sim->now + span;
	arm(sim, host, sim->now + span);
}

void sim_abort(struct sim *sim, u32 host)
{
	ina_host_abort(&sim->node[host].host->host, sim->now);
	sim_host_run(sim, host);
}
