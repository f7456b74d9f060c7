/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A whole switch endpoint on one thread, for inad and the simulator. */
#ifndef INA_CORE_ENDPOINT_H
#define INA_CORE_ENDPOINT_H

#include <core/slot.h>

struct ina_switch {
	/* The driver allocates both as zeros. */
	struct ina_slot *slot; /* @slots of them */
	struct ina_trace *trace; /* @traces_per_slot times as many */
	u32 slots;
	u32 traces_per_slot; /* 0 means ina_traces_per_slot() */
	struct ina_tenants tenants;
	struct ina_switch_counters count;
	/* The job with this token, or NULL. */
	struct ina_switch_job *(*find)(struct ina_switch *sw, u64 token);
	/* Sends to a neighbour, or back to the sender for INA_SENDER. */
	void (*send)(struct ina_switch *sw, struct ina_switch_job *job,
		     int neighbour, const struct ina_packet *packet, u32 size);
};

#define INA_SENDER (-1)

INA_INLINE u32 ina_switch_visit_slot(struct ina_switch *sw,
				     struct ina_switch_job *job,
				     struct ina_visit *visit, u64 *payload)
{
	u32 per_slot = sw->traces_per_slot ?: ina_traces_per_slot(sw->slots);
	u32 index = ina_trace_index(job, &visit->hdr, sw->slots, per_slot);
	struct ina_slot *slot = &sw->slot[index / per_slot];
	u64 *end = payload + visit->len / 8;
	const struct ina_place at = { job, slot, &sw->trace[index],
				      &sw->tenants, &sw->count };
	u32 verdict = ina_slot_visit(&at, visit);

	if (visit->op == INA_SLOT_STORE)
		memcpy(slot->payload, payload, visit->len);
	if (visit->op == INA_SLOT_MERGE || visit->op == INA_SLOT_MERGE_LOAD)
		ina_payload_merge(payload, end, slot->payload,
				  visit->hdr.shape);
	if (visit->op == INA_SLOT_LOAD || visit->op == INA_SLOT_MERGE_LOAD)
		memcpy(payload, slot->payload, visit->len);
	if (visit->op == INA_SLOT_SWAP) {
		ina_payload_swap(payload, end, slot->payload);
		index = ina_trace_index(job, &visit->hdr, sw->slots, per_slot);
		ina_trace_note(&sw->trace[index], &visit->hdr);
	}
	return verdict;
}

INA_INLINE void ina_switch_output(struct ina_switch *sw, u32 verdict,
				  const struct ina_packet *packet, u32 size)
{
	const struct ina_hdr *hdr = &packet->hdr;
	struct ina_switch_job *job = sw->find(sw, hdr->token);

	/* What was evicted may have outlived its job, or its reducer's lease. */
	if (!job || (verdict == INA_SWITCH_FORWARD &&
		     !ina_ranks_has(&job->members, hdr->reducer)))
		return;
	if (verdict == INA_SWITCH_REPLY)
		sw->send(sw, job, INA_SENDER, packet, size);
	else if (verdict == INA_SWITCH_FORWARD)
		sw->send(sw, job, ina_switch_next_hop(job, hdr), packet, size);
	else
		for (u32 i = 0; i < job->neighbours; i++)
			if (ina_switch_copies_to(job, hdr, i))
				sw->send(sw, job, i, packet, size);
}

/* Takes a datagram of @size bytes; @ce is the IP header's congestion mark. */
INA_INLINE void ina_switch_input(struct ina_switch *sw,
				 struct ina_packet *packet, u32 size, bool ce,
				 u64 now)
{
	struct ina_visit visit = { .len = size - sizeof(packet->hdr),
				   .now = now };
	struct ina_switch_job *job;
	u32 verdict, digest;

	if (!ina_packet_intact(packet, size)) {
		sw->count.malformed++;
		return;
	}
	visit.hdr = packet->hdr;
	job = sw->find(sw, visit.hdr.token);
	if (!job) {
		sw->count.foreign++;
		return;
	}
	visit.hdr.flags |= ce ? INA_F_ECN : 0;
	if (!ina_switch_routable(job, &visit.hdr))
		verdict = ina_switch_refuse(job, &visit, &sw->count);
	else if (ina_switch_uses_slot(&visit.hdr))
		verdict =
			ina_switch_visit_slot(sw, job, &visit, packet->payload);
	else
		verdict = ina_switch_transit(job, &visit.hdr, &sw->count);
	if (verdict == INA_SWITCH_DROP)
		return;
	if (visit.op == INA_SLOT_KEEP && size == sizeof(visit.hdr) + visit.len)
		digest = packet->hdr.check ^
			 ina_hdr_digest(&packet->hdr, visit.len);
	else
		digest = ina_packet_digest(packet, visit.len);
	packet->hdr = visit.hdr;
	ina_hdr_seal(&packet->hdr, visit.len, digest);
	ina_switch_output(sw, verdict, packet, sizeof(visit.hdr) + visit.len);
}

#endif /* INA_CORE_ENDPOINT_H */
