/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A whole switch endpoint on one thread, for inad's workers and the simulator.
 * slot.h has its rules for integers, and answer.h those for floats.
 */
#ifndef INA_CORE_SWITCH_ENDPOINT_H
#define INA_CORE_SWITCH_ENDPOINT_H

#include "answer.h"
#include "sparse.h"

/* For a routable contribution of integers, or a query about one. */
INA_INLINE void ina_switch_visit_slot(struct ina_switch *sw,
				      struct ina_arrival *in)
{
	struct ina_visit *visit = &in->visit;
	u64 *payload = in->packet->payload;
	struct ina_held *sum;
	u32 verdict;

	if (!sw->room && visit->hdr.type == INA_PKT_CONTRIBUTION)
		visit->hdr.flags |= INA_F_BYPASS;
	verdict = ina_slot_visit(&in->at, visit);
	sum = *ina_switch_held(sw, in->at.slot);
	if (visit->op == INA_SLOT_STORE || visit->op == INA_SLOT_SWAP)
		ina_switch_occupy(sw, in);
	if (visit->op == INA_SLOT_MERGE || visit->op == INA_SLOT_MERGE_LOAD)
		ina_payload_merge(payload, payload + visit->len / 8,
				  sum->packet->payload, visit->hdr.desc);
	if (visit->op == INA_SLOT_LOAD || visit->op == INA_SLOT_MERGE_LOAD)
		ina_switch_pass_on(sw, in->at.slot, &visit->hdr, visit->len);
	if (visit->op == INA_SLOT_MERGE_LOAD && !visit->awaited)
		ina_switch_nack_before(sw, in->job, &visit->hdr);
	if (visit->op == INA_SLOT_KEEP && verdict == INA_SWITCH_FORWARD)
		ina_switch_relay(sw, in);
}

/*
 * Copies a result made elsewhere to the neighbours, and frees its fragment's float
 * slot.
 */
INA_INLINE void ina_switch_copy(struct ina_switch *sw, struct ina_arrival *in)
{
	u32 len = in->visit.len, size = sizeof(struct ina_hdr) + len;
	struct ina_packet *copy = sw->ops->new_result(sw, in->job, size);

	if (ina_slot_holds(in->at.slot, &in->visit.hdr) &&
	    ina_is_ordered(in->at.slot->hdr.desc)) {
		ina_slot_free(&in->at);
		ina_switch_release(sw, in->at.slot);
	}
	memcpy(copy->payload, in->packet->payload, len);
	copy->hdr = in->visit.hdr;
	ina_hdr_set_check(&copy->hdr, len, ina_switch_digest(in->packet, len));
	ina_answer_publish(sw, in, copy, size);
}

/* Sends @in's packet back, with the header and the length of its visit. */
INA_INLINE void ina_switch_reply(struct ina_switch *sw, struct ina_arrival *in)
{
	in->packet->hdr = in->visit.hdr;
	sw->ops->send(sw, in->job, INA_SENDER, in->packet,
		      ina_packet_set_check(in->packet, in->visit.len));
}

/*
 * Stores a layout and sends it to the parent. A header-only one is the parent's
 * request.
 */
INA_INLINE void ina_switch_take_layout(struct ina_switch *sw,
				       struct ina_arrival *in)
{
	struct ina_served_job *job = in->job;

	if (in->visit.len ?
		    !ina_served_take_layout(job, in->packet, in->visit.len) :
		    !job->has_layout)
		return;
	if (!job->parent)
		return;
	sw->scratch.hdr = (struct ina_hdr){ .type = INA_PKT_LAYOUT,
					    .token = in->visit.hdr.token,
					    .desc = job->ranks };
	sw->scratch.layout = job->layout;
	ina_switch_send_scratch(sw, job, job->parent - 1, sizeof(job->layout));
}

/* Handles a routable contribution or query; @floats says which rules apply. */
INA_INLINE void ina_switch_visit(struct ina_switch *sw, struct ina_arrival *in,
				 bool floats)
{
	struct ina_held *zeros = ina_sparse_match(sw, in);

	if (!floats)
		ina_switch_visit_slot(sw, in);
	else if (in->visit.hdr.type == INA_PKT_QUERY)
		ina_answer_query(sw, in);
	else
		ina_answer_contribution(sw, in);
	if (zeros)
		sw->ops->release(sw, zeros);
}

INA_INLINE void ina_switch_route(struct ina_switch *sw, struct ina_arrival *in)
{
	struct ina_hdr *hdr = &in->visit.hdr;
	bool floats = ina_needs_worker(hdr);
	u32 verdict;

	ina_switch_locate(sw, in);
	if (floats ? !ina_served_routable(in->job, hdr) :
		     !ina_switch_routable(in->at.job, hdr)) {
		verdict = ina_switch_refuse(in->at.job, &in->visit, &sw->count);
	} else if (!ina_switch_uses_slot(hdr)) {
		verdict = ina_switch_transit(in->at.job, hdr, &sw->count);
	} else {
		ina_switch_visit(sw, in, floats);
		return;
	}
	if (hdr->type == INA_PKT_PROBE)
		hdr->flags |= INA_F_SPARSE;
	if (verdict == INA_SWITCH_FORWARD)
		ina_switch_relay(sw, in);
	else if (verdict == INA_SWITCH_COPY)
		ina_switch_copy(sw, in);
	else if (verdict == INA_SWITCH_REPLY)
		ina_switch_reply(sw, in);
}

#define INA_PREFETCH_AHEAD 3

/*
 * Prefetches the slot of a fragment that should follow @hdr's soon. It must be
 * inlined, because gcc drops a call to a function that has no visible effect.
 */
static inline __attribute__((__always_inline__)) void
ina_switch_prefetch(const struct ina_switch *sw,
		    const struct ina_switch_job *job, const struct ina_hdr *hdr)
{
	const struct ina_hdr later = { .token = hdr->token,
				       .seq = hdr->seq + INA_PREFETCH_AHEAD };
	u32 index =
		ina_trace_index(job, &later, sw->slots, sw->traces_per_slot);
	u32 slot = index / sw->traces_per_slot;

	__builtin_prefetch(&sw->slot[slot].hdr);
	__builtin_prefetch(&sw->slot[slot].touched_at);
	__builtin_prefetch(&sw->held[slot]);
	__builtin_prefetch(&sw->trace[index].ranks);
	__builtin_prefetch(&sw->trace[index].token);
}

/**
 * ina_switch_input() - take one datagram
 * @sw: the switch, which the caller has to itself
 * @packet: the datagram; the switch may write it, and send or hold it
 * @size: its bytes
 * @ce: the IP header's congestion mark
 * @now: the time
 */
INA_INLINE void ina_switch_input(struct ina_switch *sw,
				 struct ina_packet *packet, u32 size, bool ce,
				 u64 now)
{
	struct ina_arrival in;

	if (!ina_packet_intact(packet, size)) {
		sw->count.malformed++;
		return;
	}
	if (!sw->room)
		ina_switch_sweep(sw, now);
	in.job = sw->ops->find(sw, packet->hdr.token);
	if (!in.job) {
		sw->count.foreign++;
		return;
	}
	ina_switch_prefetch(sw, &in.job->tables, &packet->hdr);
	in.packet = packet;
	in.visit = (struct ina_visit){ .hdr = packet->hdr,
				       .len = size - sizeof(packet->hdr),
				       .now = now };
	in.visit.hdr.flags |= ce ? INA_F_ECN : 0;
	if (packet->hdr.type == INA_PKT_LAYOUT)
		ina_switch_take_layout(sw, &in);
	else
		ina_switch_route(sw, &in);
}

#endif /* INA_CORE_SWITCH_ENDPOINT_H */
