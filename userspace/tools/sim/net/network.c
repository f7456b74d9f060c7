// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Links, with their queues and their faults. */

#include <stdlib.h>

#include <util/must.h>

#include "events.h"
#include "network.h"
#include "random.h"

#define ETHERNET_BYTES 14

struct ina_addr sim_addr(u32 node)
{
	return (struct ina_addr){ { 0, 0, 0xffff0000, node << 8 | 10 },
				  .port = SIM_PORT };
}

struct sim_packet *sim_packet(u32 from, u32 to, const void *data, u32 size)
{
	struct sim_packet *packet = must(reallocarray(
		NULL, 1, offsetof(struct sim_packet, data) + size));

	packet->from = from;
	packet->to = to;
	packet->size = size;
	packet->ce = false;
	packet->damaged = false;
	memcpy(&packet->data, data, size);
	return packet;
}

void sim_packet_free(struct sim *sim, struct sim_packet *packet)
{
	if (!sim->study) {
		free(packet);
		return;
	}
	packet->next = sim->spare;
	sim->spare = packet;
}

u32 sim_wire_bytes(u32 size)
{
	return size + ETHERNET_BYTES + ina_overhead(true) -
	       sizeof(struct ina_hdr);
}

void sim_link_init(const struct sim *sim, struct sim_link *link, double gbps)
{
	const struct sim_scenario *scenario = &sim->scenario;
	double full = 8 / gbps * (scenario->mtu + ETHERNET_BYTES);

	link->byte_time = 8 / gbps;
	link->drop_at = full * scenario->queue;
	link->mark_at = full * (scenario->ecn_queue ?: scenario->queue);
}

void sim_set_rate(struct sim *sim, u32 host, double gbps)
{
	sim_link_init(sim, &sim->node[host].up, gbps);
	sim_link_init(sim, &sim->node[host].down, gbps);
}

static void corrupt(struct sim *sim, struct sim_packet *packet)
{
	u8 *bytes = (u8 *)&packet->data;

	if (!packet->size)
		return;
	sim->corrupted++;
	packet->damaged = true;
	if (sim_chance(sim, 0.1)) {
		packet->size = sim_random(sim, packet->size);
		return;
	}
	for (u64 n = 1 + sim_random(sim, 3); n; n--)
		bytes[sim_random(sim, packet->size)] ^= 1 << sim_random(sim, 8);
}

/* A random extra delay: mostly a few packet times, sometimes many time-outs. */
static u64 detour(struct sim *sim)
{
	return sim_random(sim, sim->scenario.delay << sim_random(sim, 14));
}

static void deliver_with_faults(struct sim *sim, u64 at, u32 next,
				struct sim_packet *packet)
{
	const struct sim_faults *faults = &sim->scenario.faults;

	if (sim_chance(sim, faults->loss)) {
		sim->lost++;
		sim_packet_free(sim, packet);
		return;
	}
	if (sim_chance(sim, faults->duplication)) {
		struct sim_packet *copy = sim_packet(
			packet->from, packet->to, &packet->data, packet->size);

		copy->damaged = packet->damaged;
		sim->duplicated++;
		sim_schedule(sim, at + detour(sim), sim_arrive, next, copy);
	}
	if (sim_chance(sim, faults->corruption))
		corrupt(sim, packet);
	if (sim_chance(sim, faults->reordering)) {
		sim->reordered++;
		at += faults->lateness ?: detour(sim);
	}
	sim_schedule(sim, at, sim_arrive, next, packet);
}

static void cross(struct sim *sim, struct sim_link *link, u32 next,
		  struct sim_packet *packet)
{
	double now = (s64)sim->now;
	double start = link->free_at > now ? link->free_at : now;
	u64 at;

	if (start - now >= link->drop_at) {
		sim->drops++;
		sim_packet_free(sim, packet);
		return;
	}
	packet->ce |= start - now >= link->mark_at;
	link->free_at = start + link->byte_time * sim_wire_bytes(packet->size);
	if (packet->size > sizeof(struct ina_hdr) &&
	    ina_is_transfer(packet->data.hdr.type))
		link->payload_bytes += packet->size - sizeof(struct ina_hdr);
	at = (s64)link->free_at + sim->scenario.delay;
	if (sim->study && !sim->scenario.faults.loss)
		sim_schedule(sim, at, sim_arrive, next, packet);
	else
		deliver_with_faults(sim, at, next, packet);
}

static void forward(struct sim *sim, u32 node, struct sim_packet *packet)
{
	u32 below = packet->to;

	while (below != sim->root && sim->node[below].parent != node)
		below = sim->node[below].parent;
	if (below != sim->root)
		cross(sim, &sim->node[sim->node[below].linked_as].down, below,
		      packet);
	else
		cross(sim, &sim->node[sim->node[node].linked_as].up,
		      sim->node[node].parent, packet);
}

void sim_arrive(struct sim *sim, u32 node, struct sim_packet *packet)
{
	if (node != packet->to)
		forward(sim, node, packet);
	else if (sim->node[node].receive)
		sim->node[node].receive(sim, node, packet);
	else
		sim_packet_free(sim, packet);
}

void sim_watch(const struct sim *sim, u32 node, const struct sim_packet *packet)
{
	const struct sim_scenario *scenario = &sim->scenario;

	if (scenario->watch && !packet->damaged)
		scenario->watch(scenario->context, node, &packet->data.hdr);
}

void sim_send(struct sim *sim, u32 from, u32 to, const struct ina_packet *data,
	      u32 size)
{
	const struct sim_scenario *scenario = &sim->scenario;

	if (to >= sim->nodes || to == from)
		return;
	if (!scenario->filter ||
	    scenario->filter(scenario->context, from, to, data, size))
		forward(sim, from, sim_packet(from, to, data, size));
}

void sim_send_header(struct sim *sim, u32 from, u32 to,
		     const struct ina_hdr *hdr, u32 len)
{
	struct sim_packet *packet = sim->spare;

	if (packet)
		sim->spare = packet->next;
	else
		packet = sim_packet(from, to, hdr, sizeof(*hdr));
	packet->from = from;
	packet->to = to;
	packet->size = sizeof(*hdr) + len;
	packet->ce = false;
	packet->data.hdr = *hdr;
	forward(sim, from, packet);
}

void sim_inject(struct sim *sim, u32 from, u32 to, const void *data, u32 size)
{
	sim_schedule(sim, sim->now, sim_arrive, to,
		     sim_packet(from, to, data, size));
}

u32 sim_toward(const struct sim *sim, u32 node, u32 host)
{
	u32 below = host;

	if (sim->scenario.one_armed)
		return host;
	while (below != sim->root && sim->node[below].parent != node)
		below = sim->node[below].parent;
	return below == sim->root ? sim->node[node].parent : below;
}
