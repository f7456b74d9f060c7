/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The packets beside the transfer: pings, aborts, shares and probes. */
#ifndef INA_CORE_CONTROL_H
#define INA_CORE_CONTROL_H

#include "fast_test.h"
#include "connectivity.h"
#include "shares.h"
#include "watch.h"

INA_INLINE void ina_control_take_goodbye(struct ina_flow *flow,
					 const struct ina_hdr *hdr, u64 now)
{
	struct ina_fault *fault =
		ina_flow_doom(flow, INA_CAUSE_CLOSED, hdr->seq, now);

	if (fault)
		ina_ranks_add(&fault->ranks, hdr->rank);
	ina_ranks_add(&flow->control.gone, hdr->rank);
	ina_ranks_remove(&flow->control.pending, hdr->rank);
}

/*
 * Answers with a full packet and a small one, so that the caller can tell a
 * narrow path from loss. Calls come far quicker than slow links carry those.
 */
INA_INLINE void ina_control_greet(struct ina_flow *flow, u8 rank, u64 now)
{
	struct ina_control *control = &flow->control;

	if (now >= control->greeted_at + ina_control_gap_max(flow)) {
		control->greeted_at = now;
		ina_ranks_clear(&control->greeted);
	}
	if (ina_ranks_has(&control->greeted, rank))
		return;
	ina_ranks_add(&control->greeted, rank);
	ina_ranks_add(&control->owe_padded, rank);
	ina_ranks_add(&control->owe_answer, rank);
	if (!control->met_at && ina_ranks_has(&control->pending, rank))
		ina_ranks_add(&control->owe_call, rank);
}

INA_INLINE void ina_control_take_ping(struct ina_flow *flow,
				      const struct ina_hdr *hdr, u32 len,
				      u64 now)
{
	struct ina_control *control = &flow->control;
	bool answer = hdr->flags & INA_F_REPEAT;
	bool sender = ina_ranks_has(&flow->senders, hdr->rank);

	if (hdr->flags & INA_F_MEETING)
		ina_control_greet(flow, hdr->rank, now);
	else if (!answer)
		ina_ranks_add(len ? &control->owe_padded : &control->owe_answer,
			      hdr->rank);
	if (flow->state == INA_STATE_OPEN)
		ina_roll_take_ping(flow, hdr, len, now);
	if (hdr->flags & INA_F_CLOSING) {
		ina_control_take_goodbye(flow, hdr, now);
	} else if (flow->state == INA_STATE_CONNECTING) {
		if (len)
			ina_ranks_remove(&control->pending, hdr->rank);
		else if (answer && control->unpadded[hdr->rank] < 255)
			control->unpadded[hdr->rank]++;
	} else if (flow->state == INA_STATE_OPEN) {
		ina_ranks_remove(&control->pending, hdr->rank);
		if (sender)
			ina_watch_take_ping(flow, hdr, now);
		/* One that waits for a result cannot be blamed for not posting. */
		if (sender && !ina_before(flow->una, hdr->tag) &&
		    hdr->seq == (u32)hdr->tag)
			ina_ranks_add(&control->late, hdr->rank);
	} else if (flow->state == INA_STATE_CLOSING) {
		if (sender && ina_before(hdr->seq, flow->una))
			flow->asked_at = now;
		else if (hdr->flags & INA_F_PARTED)
			ina_ranks_remove(&control->pending, hdr->rank);
	}
}

/* Of two ranks that cannot meet, each is to name the other, not itself. */
INA_INLINE void ina_control_own_view(struct ina_flow *flow,
				     struct ina_fault *fault)
{
	if (flow->state == INA_STATE_CONNECTING &&
	    fault->cause == INA_CAUSE_SILENT &&
	    ina_ranks_has(&fault->ranks, flow->rank) &&
	    !ina_ranks_empty(&flow->control.pending))
		fault->ranks = flow->control.pending;
}

INA_INLINE void ina_control_take_abort(struct ina_flow *flow,
				       const struct ina_packet *packet, u32 len,
				       u64 now)
{
	const struct ina_hdr *hdr = &packet->hdr;
	struct ina_control *control = &flow->control;
	struct ina_fault *fault;

	if (len < sizeof(*fault) || !packet->fault.cause) {
		flow->count.malformed++;
		return;
	}
	if (control->fault.cause == INA_CAUSE_CLOSED &&
	    hdr->seq == control->doom_seq && flow->state <= INA_STATE_OPEN)
		control->fault.cause = INA_CAUSE_NONE;
	fault = ina_flow_doom(flow, packet->fault.cause, hdr->seq, now);
	if (fault) {
		*fault = packet->fault;
		control->doom_has_message = fault->cause == INA_CAUSE_ABORTED &&
					    (u32)hdr->tag !=
						    flow->terms.first_seq;
		ina_control_own_view(flow, fault);
	}
	ina_ranks_add(&control->gone, hdr->rank);
	ina_ranks_remove(&control->pending, hdr->rank);
	/* Until then the sender must stay: it may hold results that I lack. */
	if (flow->state > INA_STATE_OPEN && !(hdr->flags & INA_F_REPEAT))
		ina_ranks_add(&control->owe_answer, hdr->rank);
}

INA_INLINE void ina_control_take(struct ina_flow *flow,
				 const struct ina_packet *packet, u32 len,
				 u64 now)
{
	const struct ina_hdr *hdr = &packet->hdr;

	if (hdr->type == INA_PKT_PROBE)
		ina_route_take_probe(flow, hdr);
	else if (!ina_ranks_has(&flow->others, hdr->rank))
		flow->count.malformed++;
	else if (hdr->type == INA_PKT_PING)
		ina_control_take_ping(flow, hdr, len, now);
	else if (hdr->type == INA_PKT_TEST)
		ina_fast_take(flow, hdr, len);
	else if (hdr->type == INA_PKT_SHARES)
		ina_shares_take(flow, packet, len, now);
	else
		ina_control_take_abort(flow, packet, len, now);
}

INA_INLINE bool ina_control_probe(struct ina_flow *flow, struct ina_out *out)
{
	u32 owed = flow->control.owe_probe;

	if (!owed)
		return false;
	flow->control.owe_probe &= owed - 1;
	ina_out_begin(out, flow, INA_PKT_PROBE, 0, 0);
	out->way = ina_count_bits(~owed & (owed - 1));
	out->hdr.reducer = out->way;
	out->len = flow->terms.payload;
	return true;
}

/*
 * The next control packet that is owed. An abort's payload is the flow's
 * fault, that of shares their table, and a ping's a greeting. The rest is zeros.
 */
INA_INLINE bool ina_control_next(struct ina_flow *flow, struct ina_out *out)
{
	struct ina_control *control = &flow->control;
	const struct {
		struct ina_ranks *ranks;
		bool padded, answer;
	} owed[] = {
		{ &control->owe_padded, true, true },
		{ &control->owe_answer, false, true },
		{ &control->owe_call, false, false },
		{ &control->owe_padded_call, true, false },
	};

	for (u32 i = 0; i < sizeof(owed) / sizeof(*owed); i++) {
		if (ina_ranks_empty(owed[i].ranks))
			continue;
		ina_out_begin(out, flow, INA_PKT_PING, flow->una,
			      ina_ranks_pop(owed[i].ranks));
		out->hdr.flags = owed[i].answer ? INA_F_REPEAT : 0;
		if (ina_ranks_has(&control->gone, out->rank))
			out->hdr.flags |= INA_F_PARTED;
		out->hdr.tag = flow->posted;
		out->len = owed[i].padded ? flow->terms.payload : 0;
		if (flow->state == INA_STATE_FAILED) {
			out->hdr.type = INA_PKT_ABORT;
			out->len = ina_pad(sizeof(control->fault));
		} else if (flow->state > INA_STATE_OPEN) {
			out->hdr.flags |= INA_F_CLOSING;
		} else if (flow->state < INA_STATE_OPEN && !owed[i].answer) {
			out->hdr.flags |= INA_F_MEETING;
		} else {
			ina_watch_describe(flow, &out->hdr);
			ina_roll_describe(flow, &out->hdr);
		}
		return true;
	}
	return ina_shares_next(flow, out) || ina_control_probe(flow, out);
}

#endif /* INA_CORE_CONTROL_H */
