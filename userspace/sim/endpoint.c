// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Switch endpoints, and the joins that inad would make at them. */

#include <core/spread.h>
#include <stdlib.h>

#include "world.h"

static struct ina_switch_job *find(struct ina_switch *sw, u64 token)
{
	struct sim_endpoint *endpoint = (struct sim_endpoint *)sw;
	struct sim *sim = endpoint->sim;

	for (u32 job = 0; job < sim->scenario.jobs; job++)
		if (sim->job[job].token == token)
			return &endpoint->table[job].job;
	return NULL;
}

static void transmit(struct ina_switch *sw, struct ina_switch_job *job,
		     int neighbour, const struct ina_packet *packet, u32 size)
{
	struct sim_endpoint *endpoint = (struct sim_endpoint *)sw;
	struct sim_table *table = (struct sim_table *)job;

	sim_send(endpoint->sim, endpoint->node,
		 neighbour == INA_SENDER ? endpoint->sender :
					   table->node[neighbour],
		 packet, size);
}

static void forget(struct ina_switch *sw)
{
	free(sw->slot);
	free(sw->trace);
	memset(&sw->tenants, 0, sizeof(sw->tenants));
	sw->slot = sim_alloc(sw->slots, sizeof(*sw->slot));
	sw->trace =
		sim_alloc((size_t)sw->slots * ina_traces_per_slot(sw->slots),
			  sizeof(*sw->trace));
}

static void restart(struct sim *sim, u32 node, u64 span)
{
	struct sim_endpoint *endpoint = sim->node[node].endpoint;

	forget(&endpoint->sw);
	endpoint->down_until = sim->now + span;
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
	u64 gap = sim->scenario.restart_gap;

	restart(sim, node, sim_random(sim, gap >> sim_random(sim, 8)));
	sim_schedule(sim, sim->now + 1 + sim_random(sim, 2 * gap),
		     restart_by_chance, node, NULL);
}

void sim_endpoint_new(struct sim *sim, u32 node)
{
	struct sim_endpoint *endpoint = sim_alloc(1, sizeof(*endpoint));
	u64 gap = sim->scenario.restart_gap;

	endpoint->sw.slots = sim->scenario.slots;
	endpoint->sw.find = find;
	endpoint->sw.send = transmit;
	endpoint->sim = sim;
	endpoint->node = node;
	endpoint->table =
		sim_alloc(sim->scenario.jobs, sizeof(*endpoint->table));
	forget(&endpoint->sw);
	sim->node[node].endpoint = endpoint;
	if (gap)
		sim_schedule(sim, sim->now + sim_random(sim, gap),
			     restart_by_chance, node, NULL);
}

void sim_endpoint_free(struct sim_endpoint *endpoint)
{
	free(endpoint->sw.slot);
	free(endpoint->sw.trace);
	free(endpoint->table);
	free(endpoint);
}

void sim_endpoint_take(struct sim *sim, u32 node, struct sim_packet *packet)
{
	struct sim_endpoint *endpoint = sim->node[node].endpoint;

	if (endpoint && sim->now >= endpoint->down_until) {
		endpoint->sender = packet->from;
		ina_switch_input(&endpoint->sw, &packet->data, packet->size,
				 packet->ce, sim->now);
	}
	free(packet);
}

/* The neighbour of endpoint @node that @host lies behind. */
static u32 neighbour_toward(const struct sim *sim, u32 node, u32 host)
{
	u32 rack = sim->node[host].parent;

	if (sim->scenario.one_armed || rack == node)
		return host;
	return node == sim->root ? rack : sim->root;
}

static void fill_table(struct sim *sim, u32 node, u32 job)
{
	struct sim_table *table = &sim->node[node].endpoint->table[job];
	struct ina_ranks left = sim->job[job].joined;
	u32 first = job * sim->scenario.ranks;

	memset(&table->job, 0, sizeof(table->job));
	table->job.tenancy.priority_max = 255;
	table->job.tenant = job;
	for (u32 i = 1; i <= sim->scenario.dedicated; i++)
		ina_ranks_add(&table->job.dedicated, sim->scenario.ranks - i);
	while (!ina_ranks_empty(&left)) {
		u32 neighbour = neighbour_toward(
			sim, node, first + ina_ranks_first(&left));
		struct ina_ranks behind = {};

		for (u32 rank = 0; rank < sim->scenario.ranks; rank++)
			if (neighbour_toward(sim, node, first + rank) ==
			    neighbour)
				ina_ranks_add(&behind, rank);
		ina_ranks_keep(&behind, &left);
		ina_ranks_drop(&left, &behind);
		table->node[table->job.neighbours] = neighbour;
		ina_switch_add_neighbour(&table->job, &behind);
	}
}

static void set_routes(struct sim *sim, u32 node)
{
	struct ina_host *host = &sim->node[node].host->host;
	u32 count = sim->scenario.one_armed, capacity[INA_ENDPOINTS_MAX];
	struct ina_addr endpoint[INA_ENDPOINTS_MAX];
	u8 route[INA_COLUMNS_MAX];

	for (u32 i = 0; i < count; i++) {
		endpoint[i] = sim_addr(sim->hosts + i);
		capacity[i] = INA_CAPACITY_LINK;
	}
	if (!count) {
		endpoint[0] = sim_addr(sim->node[node].parent);
		capacity[count++] = INA_CAPACITY_IN_PATH;
	}
	ina_spread(host->hs.terms.size, host->hs.terms.columns, capacity, count,
		   route);
	ina_host_route(host, endpoint, count, route);
}

void sim_join(struct sim *sim, u32 node)
{
	const struct ina_handshake *hs = &sim->node[node].host->host.hs;
	struct sim_job *job = &sim->job[hs->id];

	if (!sim->scenario.slots)
		return;
	job->token = hs->terms.token;
	ina_ranks_add(&job->joined, hs->rank);
	for (u32 other = sim->hosts; other < sim->nodes; other++)
		if (sim->node[other].endpoint)
			fill_table(sim, other, hs->id);
	set_routes(sim, node);
}
