/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A sender's handling of results. A result is stored in its fragment's place,
 * and is also that fragment's acknowledgement: it yields a round-trip sample,
 * updates the congestion windows and lets una advance.
 */
#ifndef INA_CORE_TRANSFER_RESULT_H
#define INA_CORE_TRANSFER_RESULT_H

#include "entry.h"
#include "overdue.h"

/*
 * Moves the frontier past fragment @seq, whose result @reducer has made. That shows
 * that all ranks but the reducer have sent the earlier fragments. It is known of
 * the reducer too with @of_all, or once another reducer's result follows.
 */
INA_INLINE void ina_sender_advance(struct ina_flow *flow, u32 seq, u8 reducer,
				   bool of_all, u64 now)
{
	if (seq != flow->frontier)
		ina_repair_look_by(flow, now + ina_rtt_resend_wait(&flow->rtt));
	if (of_all)
		flow->all_sent = seq;
	else if (reducer != flow->frontier_reducer)
		flow->all_sent = flow->frontier - 1;
	flow->frontier = seq + 1;
	flow->frontier_reducer = reducer;
}

/**
 * ina_sender_done() - mark a fragment complete, and count it
 * @flow: the flow, locked by the caller
 * @seq: the fragment's sequence number
 * @len: the result's length
 * @flags: the result's INA_F_* flags
 * @now: the monotonic time in ns
 *
 * The caller must have stored the result before it drops the lock.
 */
INA_INLINE void ina_sender_done(struct ina_flow *flow, u32 seq, u32 len,
				u8 flags, u64 now)
{
	struct ina_fragment *fragment = ina_fragment(flow, seq);
	bool sent = fragment->flags & INA_FRAG_SENT;
	bool in_order = !ina_before(seq, flow->frontier);

	fragment->flags = INA_FRAG_DONE;
	ina_windows_count(&flow->windows, flags, in_order);
	if (in_order)
		ina_sender_advance(flow, seq,
				   sent ? fragment->reducer : flow->rank,
				   !sent || flags & INA_F_ANSWERED, now);
	/* After a stall, the fragments in flight would give inflated RTT samples. */
	if (now > flow->progress_at + ina_rto(&flow->rtt, &flow->tune, 0))
		flow->untimed_before = now;
	flow->progress_at = now;
	flow->count.bytes += len;
	flow->count.fragments++;
	flow->count.merged += !!(flags & INA_F_MERGED);
	flow->count.ecn += !!(flags & INA_F_ECN);
	flow->count.collided += !!(flags & INA_F_COLLIDED);
}

/* Whether @fragment's result may have waited for another rank's time-out. */
INA_INLINE bool ina_may_have_waited(const struct ina_flow *flow,
				    const struct ina_fragment *fragment)
{
	return !(fragment->flags & INA_FRAG_ON_LINK) ||
	       ina_flow_at_lossy_tail(flow) ||
	       flow->windows.loss_share > INA_LOSS_HEAVY;
}

/*
 * Takes an RTT sample from the result of fragment @seq, which needed no repair by
 * this rank. A result that was overtaken on its own path is skipped, as it has
 * waited for another rank's repair.
 */
INA_INLINE void ina_sender_time(struct ina_flow *flow, u32 seq, u8 flags,
				u64 now)
{
	const struct ina_fragment *fragment = ina_fragment(flow, seq);
	struct ina_endpoint *way = ina_endpoint(flow, fragment->way);
	u32 *newest = &flow->newest[fragment->reducer];
	u32 ahead = *newest - seq;
	u64 rto = ina_rto(&flow->rtt, &flow->tune, 0);
	u64 sample = now - fragment->sent_at;

	if (fragment->flags & INA_FRAG_MISSING)
		ina_rtt_reordered(&flow->rtt, &flow->rtt.reorder,
				  now - fragment->tried_at, now);
	if (!ina_may_have_waited(flow, fragment))
		ina_rtt_arrival(&flow->rtt, &flow->tune,
				now - flow->progress_at);
	if (ina_sent_before_acked(flow, seq) &&
	    (flags & INA_F_ANSWERED || ahead - 1 < INA_WINDOW_MAX))
		return;
	*newest = seq;
	if (ina_before(flow->acked, seq))
		flow->acked = seq;
	if (!ina_sent_before_acked(flow, seq)) {
		way->acked = seq;
		way->acked_sent_at = fragment->sent_at;
		way->acked_at = now;
	}
	if (fragment->sent_at <= flow->untimed_before)
		return;
	ina_rtt_sample(&flow->rtt, sample, 2 * rto, now);
	ina_windows_sample(&flow->windows, &flow->tune, &flow->rtt, sample);
}

/* Ends a round trip: updates the windows and the pacer. */
INA_INLINE void ina_sender_round(struct ina_flow *flow, u64 now)
{
	struct ina_windows *windows = &flow->windows;
	struct ina_pacer *pacer = &flow->pacer;
	bool more = flow->next != flow->posted;
	u32 window;

	/* After the paced first round, the window is what was really sent in it. */
	if (pacer->mode == INA_PACE_FIRST_ROUND && more) {
		u32 sent = ina_max(windows->sent, ina_first_burst(&flow->tune));

		windows->link = ina_min(windows->link, (u64)sent * INA_ONE);
		windows->filled = true;
	}
	ina_windows_set_backlog(windows, ina_reducing_ranks(flow));
	ina_pacer_round(pacer, now - windows->round_at, windows->results,
			windows->filled || more, windows->went_direct);
	ina_windows_round(windows, &flow->tune, &flow->rtt, now);
	if (pacer->mode == INA_PACE_NOT_YET || ina_pacer_singly(pacer))
		return;
	window = windows->link / INA_ONE;
	/*
	 * A window that has grown for a long path would overflow a queue as one
	 * burst.
	 */
	ina_pacer_stop(pacer);
	if (window > windows->soft_max * 3 / 2)
		ina_pacer_bursts(pacer,
				 windows->soft_max * flow->params.payload,
				 (u64)window * flow->params.payload,
				 flow->rtt.smooth);
}

/**
 * ina_sender_acknowledge() - ina_sender_done() for a fragment that this rank has sent
 * @flow: the flow, locked by the caller
 * @seq: the fragment's sequence number
 * @len: the result's length
 * @flags: the result's INA_F_* flags
 * @now: the monotonic time in ns
 *
 * Also takes an RTT sample, and removes the fragment from the windows.
 */
INA_INLINE void ina_sender_acknowledge(struct ina_flow *flow, u32 seq, u32 len,
				       u8 flags, u64 now)
{
	struct ina_fragment *fragment = ina_fragment(flow, seq);

	if (!(flags & INA_F_REPEAT) && !fragment->resends)
		ina_sender_time(flow, seq, flags, now);
	ina_repair_note_stall(flow, fragment, flags, now);
	ina_fragment_leave_link(flow, fragment);
	flow->may_slot -= !!(fragment->flags & INA_FRAG_MAY_SLOT);
	flow->staged_at[fragment->reducer] -=
		!!(fragment->flags & INA_FRAG_STAGED);
	ina_sender_done(flow, seq, len, flags, now);
	if (fragment->sent_at >= flow->windows.round_at)
		ina_sender_round(flow, now);
}

/* Takes a result packet, and sets @move to store its payload. */
INA_INLINE void ina_sender_take_result(struct ina_flow *flow,
				       const struct ina_hdr *hdr, u32 len,
				       u64 now, struct ina_move *move)
{
	struct ina_fragment *fragment = ina_outstanding(flow, hdr->seq);
	struct ina_posted *message = ina_message_of(flow, hdr->seq);
	bool gets;

	if (hdr->flags & INA_F_REPEAT)
		ina_rtt_answer(&flow->rtt, hdr->ranks.word[0],
			       flow->windows.went_direct, now);
	if (!fragment) {
		if (hdr->flags & INA_F_VIA)
			ina_route_was_late(flow, hdr);
		ina_repair_was_needless(flow, hdr->seq, now);
		flow->count.duplicates++;
		return;
	}
	move->at = ina_ring_at(flow, hdr->seq, &move->len);
	gets = ina_gets_payload(message->desc, message->root == flow->rank);
	if ((len && (!gets || len != move->len)) ||
	    hdr->desc != message->desc || hdr->tag != message->tag) {
		flow->count.malformed++;
		return;
	}
	move->op = gets && move->len ? INA_MOVE_STORE : INA_MOVE_NONE;
	move->zeros = !len;
	move->seq = hdr->seq;
	if (hdr->flags & INA_F_ANSWERED || fragment->reducer == flow->rank)
		ina_entry_keep(flow, hdr, move);
	if (hdr->flags & INA_F_REPEAT)
		ina_repair_own_loss(flow, hdr->seq, hdr->flags, now);
	if (!(hdr->flags & INA_F_REPEAT) && !fragment->resends)
		ina_route_worked(flow, fragment);
	if (hdr->flags & INA_F_ANSWERED && !(hdr->flags & INA_F_REPEAT))
		ina_repair_sent_before(flow, hdr, now);
	ina_route_hear_reducer(flow, fragment, hdr->flags);
	ina_sender_acknowledge(flow, hdr->seq, move->len, hdr->flags, now);
}

/* Advances una by one fragment if that has its result. May complete a message. */
INA_INLINE bool ina_sender_retire(struct ina_flow *flow)
{
	struct ina_fragment *fragment = ina_fragment(flow, flow->una);
	struct ina_posted *message = ina_message_of(flow, flow->una);

	if (flow->una == flow->next || !(fragment->flags & INA_FRAG_DONE))
		return false;
	fragment->flags = 0;
	ina_ranks_clear(&flow->awaited);
	if (++flow->una == message->end) {
		flow->messages_done++;
		flow->count.messages++;
		flow->events_pending = true;
	}
	return true;
}

#endif /* INA_CORE_TRANSFER_RESULT_H */
