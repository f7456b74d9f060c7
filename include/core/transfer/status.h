/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A sender's handling of status packets: NACKs, reports of duplicates, and the
 * answers to its queries, which say whose contributions a switch or a reducer
 * has.
 */
#ifndef INA_CORE_TRANSFER_STATUS_H
#define INA_CORE_TRANSFER_STATUS_H

#include "repair.h"

/*
 * Whether a slot has held fragment @seq for longer than another rank takes to
 * repair a loss. Floats get longer, since flushing their slot costs the reducer a
 * packet from every rank.
 */
INA_INLINE bool ina_repair_held_too_long(struct ina_flow *flow, u32 seq,
					 u64 now)
{
	const struct ina_fragment *fragment = ina_fragment(flow, seq);
	bool floats = ina_is_ordered(ina_message_of(flow, seq)->desc);
	u64 least = 2 * ina_rto(&flow->rtt, &flow->tune, 0);

	if (ina_before(seq, flow->acked))
		least = 2 * ina_rtt_resend_wait(&flow->rtt);
	if (ina_endpoint(flow, fragment->way)->retrying)
		return fragment->backoff >= 2;
	if (floats)
		least = 2 * least + flow->params.size * flow->rtt.gap;
	return fragment->backoff >= 2 + floats &&
	       now - fragment->sent_at > least;
}

/*
 * A switch says that fragment @seq is in a slot. The slot may be waiting for a rank
 * that went another way, so after a while a resend flushes it to the reducer. That
 * happens at once if the switch awaits no rank (@forgotten).
 */
INA_INLINE void ina_repair_held_by_slot(struct ina_flow *flow, u32 seq,
					bool forgotten, u64 now)
{
	if (forgotten)
		ina_repair_recheck_all(flow, now);
	if (forgotten || ina_repair_held_too_long(flow, seq, now))
		ina_repair_queue(flow, seq, INA_FRAG_RESEND_DUE);
	ina_fragment(flow, seq)->flags |= INA_FRAG_IN_SLOT;
}

/*
 * After this many time-outs, the ranks that a fragment lacks are reported as
 * awaited.
 */
#define INA_LONG_WAIT 6

/* Takes a NACK, a report of a duplicate, or the answer to a query. */
INA_INLINE void ina_repair_take_status(struct ina_flow *flow,
				       const struct ina_hdr *hdr, u64 now)
{
	struct ina_fragment *fragment = ina_outstanding(flow, hdr->seq);

	if (hdr->flags & INA_F_NO_WAY) {
		ina_route_narrow(
			flow, ina_route_of_sent(flow, hdr->seq, hdr->reducer),
			&hdr->ranks);
		ina_repair_recheck_all(flow, now);
		return;
	}
	if (hdr->flags & INA_F_MISSING) {
		/* Ignore an endpoint's NACK for a fragment that was sent direct. */
		if (fragment && (fragment->way || !(hdr->flags & INA_F_VIA)))
			ina_repair_missing(flow, hdr->seq, 0, now);
		return;
	}
	if (hdr->flags & INA_F_DUPLICATE) {
		ina_repair_was_needless(flow, hdr->seq, now);
		return;
	}
	ina_rtt_answer(&flow->rtt, hdr->desc, flow->windows.went_direct, now);
	if (!fragment || !(fragment->flags & INA_FRAG_ASKED)) {
		flow->count.duplicates++;
		return;
	}
	fragment->flags &= ~INA_FRAG_ASKED;
	fragment->unanswered = 0;
	fragment->presumed = INA_PRESUMED_NOTHING;
	if (hdr->flags & INA_F_MADE) {
		fragment->flags |= INA_FRAG_MADE;
		fragment->backoff = 0;
		ina_repair_queue(flow, hdr->seq, INA_FRAG_QUERY_DUE);
		return;
	}
	if (!ina_ranks_has(&hdr->ranks, flow->rank)) {
		if (!(fragment->flags & INA_FRAG_IN_SLOT))
			ina_repair_own_loss(flow, hdr->seq, hdr->flags, now);
		/* The path works, so back off only if a resend was lost too. */
		fragment->backoff = fragment->resends;
		ina_repair_queue(flow, hdr->seq, INA_FRAG_RESEND_DUE);
		return;
	}
	if (!ina_endpoint(flow, fragment->way)->retrying)
		ina_fragment_leave_link(flow, fragment);
	ina_repair_look_by(flow, now + flow->tune.rto_min_us * INA_US);
	/* All in flight waits for a straggler, so take no RTT samples from it. */
	if (!ina_before(hdr->seq, flow->frontier))
		flow->untimed_before = now;
	if (!ina_before(hdr->seq, flow->frontier) ||
	    fragment->backoff >= INA_LONG_WAIT) {
		flow->awaited = flow->senders;
		ina_ranks_drop(&flow->awaited, &hdr->ranks);
	}
	if (hdr->flags & INA_F_PASSED)
		fragment->flags |= INA_FRAG_DIRECT;
	else if (hdr->flags & INA_F_VIA)
		ina_repair_held_by_slot(
			flow, hdr->seq,
			ina_ranks_within(&flow->senders, &hdr->ranks), now);
}

#endif /* INA_CORE_TRANSFER_STATUS_H */
