// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

#include <stdlib.h>

#include <tools/sim/net/events.h>
#include <tools/sim/net/network.h>
#include <tools/sim/net/random.h>
#include <util/must.h>

#include "endpoint.h"
#include "headers.h"
#include "overrides.h"
#include "usage.h"

static struct ina_served_job *find(struct ina_switch *sw, u64 token)
{
	struct sim_endpoint *endpoint = (struct sim_endpoint *)sw;
	struct sim *sim = endpoint->sim;

	for (u32 job = 0; job < sim->scenario.jobs; job++)
		if (sim->job[job].token == token)
			return &endpoint->table[job].served;
	return NULL;
}

static void transmit(struct ina_switch *sw, struct ina_served_job *job,
		     int neighbour, const struct ina_packet *packet, u32 size)
{
	struct sim_endpoint *endpoint = (struct sim_endpoint *)sw;
	struct sim_table *table = (struct sim_table *)job;
	u32 to = neighbour == INA_SENDER ? endpoint->sender :
					   table->node[neighbour];

	if (endpoint->sim->study)
		sim_send_floats(endpoint, to, packet->hdr);
	else
		sim_send(endpoint->sim, endpoint->node, to, packet, size);
}

static struct ina_held *hold(struct ina_switch *sw,
			     const struct ina_packet *packet, u32 size)
{
	struct ina_held *held =
		must(reallocarray(NULL, 1, sizeof(*held) + size));

	if (!sw->room) {
		fputs("the switch holds a packet without room for it\n",
		      stderr);
		abort();
	}
	held->packet = memcpy(held + 1, packet, size);
	ina_switch_use_room(sw);
	return held;
}

static void release(struct ina_switch *sw, struct ina_held *held)
{
	ina_switch_add_room(sw, 1);
	free(held);
}

static struct ina_packet *new_result(struct ina_switch *sw,
				     struct ina_served_job *job, u32 size)
{
	struct sim_endpoint *endpoint = (struct sim_endpoint *)sw;

	return &endpoint->results[endpoint->made++ %
				  endpoint->sim->scenario.results];
}

static void send_result(struct ina_switch *sw, struct ina_served_job *job,
			const struct ina_ranks *neighbours,
			const struct ina_packet *packet, u32 size)
{
	struct ina_ranks left = *neighbours;

	while (!ina_ranks_empty(&left))
		transmit(sw, job, ina_ranks_pop(&left), packet, size);
}

static const struct ina_switch_ops ops = {
	.find = find,
	.send = transmit,
	.hold = hold,
	.release = release,
	.new_result = new_result,
	.send_result = send_result,
};

static void allocate_switch(struct sim_endpoint *endpoint)
{
	const struct sim *sim = endpoint->sim;
	u32 slots = sim->scenario.slots;
	u32 traces = sim->scenario.traces_per_slot ?:
						     ina_traces_per_slot(slots);

	endpoint->memory = must_alloc(1, ina_switch_bytes(slots, traces));
	ina_switch_init(&endpoint->sw, &ops, endpoint->memory, slots, traces,
			&endpoint->tenants);
	ina_switch_add_room(&endpoint->sw, sim->scenario.room ?: ~0U);
	endpoint->results = must(reallocarray(NULL, sim->scenario.results,
					      sizeof(*endpoint->results)));
}

static void restart(struct sim *sim, u32 node, u64 span)
{
	struct sim_endpoint *endpoint = sim->node[node].endpoint;

	sim_wipe_endpoint(endpoint);
	endpoint->down_until = sim->now + span;
	sim->restarts++;
}

void sim_restart_endpoints(struct sim *sim, u64 span)
{
	for (u32 node = sim->hosts; node < sim->nodes; node++)
		if (sim->node[node].endpoint)
			restart(sim, node, span);
}

static void restart_by_chance(struct sim *sim, u32 node,
			      struct sim_packet *packet)
{
	/* The gap grows with time, or a slow run would be nothing but restarts. */
	u64 gap = sim->scenario.restart_gap + (sim->now - SIM_EPOCH) / 32;

	restart(sim, node, sim_random(sim, gap >> sim_random(sim, 8)));
	sim_schedule(sim, sim->now + 1 + sim_random(sim, 2 * gap),
		     restart_by_chance, node, NULL);
}

static void take_packet(struct sim_endpoint *endpoint,
			struct sim_packet *packet)
{
	sim_watch(endpoint->sim, endpoint->node, packet);
	endpoint->sender = packet->from;
	ina_switch_input(&endpoint->sw, &packet->data, packet->size, packet->ce,
			 endpoint->sim->now);
	for (u32 job = 0; job < endpoint->sim->scenario.jobs; job++)
		sim_count_slots(endpoint, job);
}

static void receive(struct sim *sim, u32 node, struct sim_packet *packet)
{
	struct sim_endpoint *endpoint = sim->node[node].endpoint;

	/* Background traffic has no type. */
	if (sim->study && packet->data.hdr.type)
		sim_take_header(endpoint, packet);
	else if (!sim->study && sim->now >= endpoint->down_until)
		take_packet(endpoint, packet);
	sim_packet_free(sim, packet);
}

void sim_endpoint_new(struct sim *sim, u32 node)
{
	struct sim_endpoint *endpoint = must_alloc(1, sizeof(*endpoint));
	u64 gap = sim->scenario.restart_gap;

	endpoint->sim = sim;
	endpoint->node = node;
	endpoint->table =
		must_alloc(sim->scenario.jobs, sizeof(*endpoint->table));
	allocate_switch(endpoint);
	sim->node[node].endpoint = endpoint;
	sim->node[node].receive = receive;
	if (gap)
		sim_schedule(sim, sim->now + sim_random(sim, gap),
			     restart_by_chance, node, NULL);
}

void sim_endpoint_free(struct sim_endpoint *endpoint)
{
	for (u32 i = 0; i < endpoint->sw.slots; i++)
		ina_switch_release(&endpoint->sw, &endpoint->sw.slot[i]);
	for (u32 job = 0; job < endpoint->sim->scenario.jobs; job++)
		free(endpoint->table[job].planned);
	free(endpoint->results);
	free(endpoint->memory);
	free(endpoint->table);
	free(endpoint);
}
