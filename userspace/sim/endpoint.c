// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Switch endpoints. */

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

/* In a study a slot ends where its payload would begin. */
static size_t slot_bytes(const struct sim *sim)
{
	return sim->study ? offsetof(struct ina_slot, payload) :
			    sizeof(struct ina_slot);
}

/* A slot's payload counts for nothing while the slot is free. */
static void forget(struct sim_endpoint *endpoint)
{
	struct ina_switch *sw = &endpoint->sw;

	for (u32 i = 0; i < sw->slots; i++)
		memset(&sw->slot[i], 0, offsetof(struct ina_slot, payload));
	memset(sw->trace, 0,
	       (size_t)sw->slots * sw->traces_per_slot * sizeof(*sw->trace));
	for (u32 job = 0; job < endpoint->sim->scenario.jobs; job++)
		sw->tenants.of[job].held = 0;
}

static void equip(struct sim_endpoint *endpoint)
{
	const struct sim *sim = endpoint->sim;
	struct ina_switch *sw = &endpoint->sw;

	sw->slots = sim->scenario.slots;
	sw->traces_per_slot = sim->scenario.traces_per_slot ?:
				      ina_traces_per_slot(sw->slots);
	sw->trace = sim_alloc((size_t)sw->slots * sw->traces_per_slot,
			      sizeof(*sw->trace));
	if (sim->study) {
		sw->slot = sim_alloc(sw->slots, slot_bytes(sim));
		return;
	}
	sw->slot = sim_resize(NULL, sw->slots, slot_bytes(sim));
	forget(endpoint);
}

static void restart(struct sim *sim, u32 node, u64 span)
{
	struct sim_endpoint *endpoint = sim->node[node].endpoint;

	forget(endpoint);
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
	/* Ever less often, or a run that waits long would do little else. */
	u64 gap = sim->scenario.restart_gap + (sim->now - SIM_EPOCH) / 32;

	restart(sim, node, sim_random(sim, gap >> sim_random(sim, 8)));
	sim_schedule(sim, sim->now + 1 + sim_random(sim, 2 * gap),
		     restart_by_chance, node, NULL);
}

void sim_endpoint_new(struct sim *sim, u32 node)
{
	struct sim_endpoint *endpoint = sim_alloc(1, sizeof(*endpoint));
	u64 gap = sim->scenario.restart_gap;

	endpoint->sw.find = find;
	endpoint->sw.send = transmit;
	endpoint->sim = sim;
	endpoint->node = node;
	endpoint->table =
		sim_alloc(sim->scenario.jobs, sizeof(*endpoint->table));
	equip(endpoint);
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

double sim_held_time(const struct sim *sim, const struct sim_job *job)
{
	return job->held_time +
	       (double)job->held * (sim->now - job->held_since);
}

static void count_slots(struct sim_endpoint *endpoint, u32 index)
{
	struct sim *sim = endpoint->sim;
	struct sim_job *job = &sim->job[index];
	u32 held = endpoint->sw.tenants.of[index].held;

	if (held == endpoint->table[index].held)
		return;
	job->held_time = sim_held_time(sim, job);
	job->held_since = sim->now;
	job->held += held - endpoint->table[index].held;
	job->most_held = ina_max(job->most_held, held);
	endpoint->table[index].held = held;
}

/* A study's token ends with the job's number. */
static struct sim_table *table_of(struct sim_endpoint *endpoint,
				  const struct ina_hdr *hdr)
{
	return &endpoint->table[hdr->token % STUDY_JOBS_MAX];
}

static u32 visit_bare_slot(struct sim_endpoint *endpoint,
			   struct ina_switch_job *job, struct ina_visit *visit)
{
	struct ina_switch *sw = &endpoint->sw;
	u32 per_slot = sw->traces_per_slot;
	u32 index = ina_trace_index(job, &visit->hdr, sw->slots, per_slot);
	struct ina_slot *slot =
		(void *)sw->slot + index / per_slot * slot_bytes(endpoint->sim);
	const struct ina_place at = { job, slot, &sw->trace[index],
				      &sw->tenants, &sw->count };
	u32 occupant = slot->tenant, verdict = ina_slot_visit(&at, visit);

	if (visit->op == INA_SLOT_SWAP) {
		index = ina_trace_index(job, &visit->hdr, sw->slots, per_slot);
		ina_trace_note(&sw->trace[index], &visit->hdr);
	}
	count_slots(endpoint, occupant);
	count_slots(endpoint, job->tenant);
	return verdict;
}

/* What ina_switch_input() does, less payloads and checksums. */
static void take_header(struct sim_endpoint *endpoint,
			const struct sim_packet *packet)
{
	struct sim *sim = endpoint->sim;
	struct ina_visit visit = { .hdr = packet->data.hdr,
				   .len = packet->size - sizeof(visit.hdr),
				   .now = sim->now };
	struct ina_hdr *hdr = &visit.hdr;
	struct sim_table *table = table_of(endpoint, hdr);
	u32 node = endpoint->node, verdict;

	if (!ina_switch_routable(&table->job, hdr))
		return;
	hdr->flags |= packet->ce ? INA_F_ECN : 0;
	verdict = ina_switch_uses_slot(hdr) ?
			  visit_bare_slot(endpoint, &table->job, &visit) :
			  ina_switch_transit(&table->job, hdr,
					     &endpoint->sw.count);
	table = table_of(endpoint, hdr);
	if (verdict == INA_SWITCH_REPLY)
		sim_send_header(sim, node, packet->from, hdr, visit.len);
	if (verdict == INA_SWITCH_FORWARD)
		sim_send_header(
			sim, node,
			table->node[ina_switch_next_hop(&table->job, hdr)], hdr,
			visit.len);
	if (verdict != INA_SWITCH_COPY)
		return;
	for (u32 i = 0; i < table->job.neighbours; i++)
		if (ina_switch_copies_to(&table->job, hdr, i))
			sim_send_header(sim, node, table->node[i], hdr,
					visit.len);
}

static void take_packet(struct sim_endpoint *endpoint,
			struct sim_packet *packet)
{
	sim_watch(endpoint->sim, endpoint->node, packet);
	endpoint->sender = packet->from;
	ina_switch_input(&endpoint->sw, &packet->data, packet->size, packet->ce,
			 endpoint->sim->now);
	for (u32 job = 0; job < endpoint->sim->scenario.jobs; job++)
		count_slots(endpoint, job);
}

void sim_endpoint_take(struct sim *sim, u32 node, struct sim_packet *packet)
{
	struct sim_endpoint *endpoint = sim->node[node].endpoint;

	/* Background traffic has no type. */
	if (endpoint && sim->study && packet->data.hdr.type)
		take_header(endpoint, packet);
	else if (endpoint && !sim->study && sim->now >= endpoint->down_until)
		take_packet(endpoint, packet);
	sim_packet_free(sim, packet);
}
