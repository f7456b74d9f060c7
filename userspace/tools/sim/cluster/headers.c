// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* A switch endpoint in a study, where packets have no payload. */

#include <tools/sim/net/network.h>

#include "headers.h"
#include "usage.h"

/* A study's token ends with the job's number. */
static struct sim_table *table_of(struct sim_endpoint *endpoint,
				  const struct ina_hdr *hdr)
{
	return &endpoint->table[hdr->token % STUDY_JOBS_MAX];
}

static u32 visit_slot(struct sim_endpoint *endpoint, struct ina_switch_job *job,
		      struct ina_visit *visit)
{
	struct ina_switch *sw = &endpoint->sw;
	u32 per_slot = sw->traces_per_slot;
	u32 index = ina_trace_index(job, &visit->hdr, sw->slots, per_slot);
	struct ina_slot *slot = &sw->slot[index / per_slot];
	const struct ina_slot_context at = { job, slot, &sw->trace[index],
					     sw->tenants, &sw->count };
	u32 occupant = slot->tenant, verdict = ina_slot_visit(&at, visit);

	if (visit->op == INA_SLOT_SWAP) {
		index = ina_trace_index(job, &visit->hdr, sw->slots, per_slot);
		ina_trace_note(&sw->trace[index], &visit->hdr);
	}
	if (visit->op == INA_SLOT_MERGE_LOAD && !visit->awaited)
		ina_switch_nack_before(sw,
				       &table_of(endpoint, &visit->hdr)->served,
				       &visit->hdr);
	sim_count_slots(endpoint, occupant);
	sim_count_slots(endpoint, job->tenant);
	return verdict;
}

/* What ina_switch_input() does, less payloads and checksums. */
static void take_integers(struct sim_endpoint *endpoint,
			  const struct sim_packet *packet)
{
	struct sim *sim = endpoint->sim;
	struct ina_visit visit = { .hdr = packet->data.hdr,
				   .len = packet->size - sizeof(visit.hdr),
				   .now = sim->now };
	struct ina_hdr *hdr = &visit.hdr;
	struct sim_table *table = table_of(endpoint, hdr);
	u32 node = endpoint->node, verdict;

	if (!ina_switch_routable(&table->served.tables, hdr))
		return;
	hdr->flags |= packet->ce ? INA_F_ECN : 0;
	verdict = ina_switch_uses_slot(hdr) ?
			  visit_slot(endpoint, &table->served.tables, &visit) :
			  ina_switch_transit(&table->served.tables, hdr,
					     &endpoint->sw.count);
	table = table_of(endpoint, hdr);
	if (verdict == INA_SWITCH_REPLY)
		sim_send_header(sim, node, packet->from, hdr, visit.len);
	if (verdict == INA_SWITCH_FORWARD)
		sim_send_header(sim, node,
				table->node[ina_switch_next_hop(
					&table->served.tables, hdr)],
				hdr, visit.len);
	if (verdict != INA_SWITCH_COPY)
		return;
	for (u32 i = 0; i < table->served.tables.neighbours; i++)
		if (ina_switch_copies_to(&table->served.tables, hdr, i))
			sim_send_header(sim, node, table->node[i], hdr,
					visit.len);
}

/*
 * Floats go through ina_switch_input() itself, with a payload of one granule, or
 * of two for a message's short last fragment. Studies use no tags, so the tag
 * carries the length that the packet has on a link.
 */
static void take_floats(struct sim_endpoint *endpoint,
			const struct sim_packet *packet)
{
	struct sim *sim = endpoint->sim;
	u32 len = packet->size - sizeof(struct ina_hdr);
	struct ina_packet small;

	small.hdr = packet->data.hdr;
	small.hdr.tag = len;
	if (len)
		len = INA_GRANULE
		      << (len < ina_payload_for_mtu(sim->scenario.mtu, true));
	memset(small.payload, 0, 2 * INA_GRANULE);
	endpoint->sender = packet->from;
	ina_switch_input(&endpoint->sw, &small,
			 ina_packet_set_check(&small, len), packet->ce,
			 sim->now);
	for (u32 job = 0; job < sim->scenario.jobs; job++)
		sim_count_slots(endpoint, job);
}

void sim_send_floats(struct sim_endpoint *endpoint, u32 to, struct ina_hdr hdr)
{
	u32 len = hdr.type == INA_PKT_STATUS ? 0 : hdr.tag;

	hdr.tag = 0;
	sim_send_header(endpoint->sim, endpoint->node, to, &hdr, len);
}

void sim_take_header(struct sim_endpoint *endpoint,
		     const struct sim_packet *packet)
{
	if (endpoint->sim->study->floats)
		take_floats(endpoint, packet);
	else
		take_integers(endpoint, packet);
}
