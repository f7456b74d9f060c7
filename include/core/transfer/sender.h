/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A rank as sender: messages are cut into fragments, and results come back. */
#ifndef INA_CORE_SENDER_H
#define INA_CORE_SENDER_H

#include "entry.h"
#include "overdue.h"

/*
 * A message without a priority gets one that falls by a step each time the
 * service that its job has had doubles: who has had least is likely to end
 * soonest. Ranks post the same messages, so they agree on it.
 */
INA_INLINE u32 ina_default_priority(u64 attained)
{
	u32 priority = INA_PRIORITY_FRESH;

	for (u64 mib = attained >> 20; mib && priority > 4; mib /= 2)
		priority -= 4;
	return priority;
}

/*
 * So many @fragments are about to be posted. The first to fill more than a burst
 * are paced. Where many ranks send to one at once, a queue that overflows takes
 * long to repair, so such a flow goes on to probe for its rate from below.
 */
INA_INLINE void ina_sender_start(struct ina_flow *flow, u32 fragments, u64 now)
{
	bool probe = flow->terms.blocks.direct &&
		     ina_reducing_ranks(flow) > INA_INCAST_HARMLESS;
	u32 first = ina_first_burst(&flow->tune);

	if (flow->pacer.mode == INA_PACE_NOT_YET && !flow->windows.plain &&
	    flow->posted - flow->una + fragments > first) {
		ina_pacer_begin(&flow->pacer, flow->terms.payload,
				probe ? 0 : first);
		flow->windows.went_direct = flow->terms.blocks.direct;
	}
	if (flow->una == flow->posted && fragments > 1)
		ina_flow_stagger(flow, now);
}

/*
 * Contributes a message. Its place stays as it is until later messages of
 * @following bytes have completed.
 */
INA_INLINE int ina_sender_post(struct ina_flow *flow,
			       const struct ina_message *message, u64 following,
			       u64 now)
{
	struct ina_posted *posted =
		ina_wrap(flow->message, flow->messages_posted);
	u32 payload = ina_divisor(flow->terms.payload), fragments;
	u32 parts = ina_divisor(ina_message_parts(flow, message));
	u32 part_bytes = message->bytes / parts;
	int err;

	if (ina_message_misfit(flow, message, &err))
		return err;
	fragments = ina_max((part_bytes + payload - 1) / payload * parts, 1);
	/* The last window's fragments must still lead to their messages. */
	if (flow->messages_posted - flow->messages_taken >= INA_MESSAGES_MAX ||
	    (u64)(flow->posted - flow->una) + fragments >
		    INA_POSTED_MAX - INA_WINDOW_MAX)
		return -EAGAIN;
	ina_sender_start(flow, fragments, now);
	if (flow->una == flow->posted) {
		flow->busy += flow->progress_at - flow->busy_since;
		flow->busy_since = now;
		flow->progress_at = now;
		flow->windows.round_at = now;
		flow->acked = flow->una - 1;
		flow->pacer.was_idle = true;
	}
	*posted = (struct ina_posted){
		.tag = message->tag,
		.shape = ina_message_shape(message),
		.offset = message->offset,
		.first = flow->posted,
		.end = flow->posted + fragments,
		.following = (u32)ina_min(following, INA_RING_MAX) / payload,
		.part_bytes = part_bytes,
		.parts = parts,
		.root = message->root,
		.priority = message->priority ?:
				    ina_default_priority(flow->attained),
	};
	ina_message_cut(flow, posted);
	flow->attained += message->bytes;
	while (fragments--)
		*ina_wrap(flow->message_of, flow->posted++) =
			flow->messages_posted;
	flow->messages_posted++;
	return 0;
}

/* The oldest message, if it is complete. messages_taken++ gives it up. */
INA_INLINE bool ina_sender_result(struct ina_flow *flow,
				  struct ina_message *message)
{
	const struct ina_posted *posted =
		ina_wrap(flow->message, flow->messages_taken);

	if (flow->messages_taken == flow->messages_done)
		return false;
	*message = ina_message_from(ina_identity_of(posted));
	message->offset = posted->offset;
	message->priority = posted->priority;
	return true;
}

/* Fragments that a staggered flow sends beyond one block for each reducer. */
#define INA_STAGGER_SLACK 4

/*
 * How many new fragments the windows and the posted messages allow now. A
 * reducer sends a result to one rank after another, so ranks that wait for the
 * result one turn of the reducers back stay staggered.
 */
INA_INLINE u32 ina_sender_room(const struct ina_flow *flow)
{
	u32 window = flow->windows.link / INA_ONE;
	u32 room = window - ina_min(window, flow->on_link);
	u32 sent = flow->next - flow->una;

	if (ina_flow_staggered(flow) && flow->on_link) {
		u32 lead = ina_reducing_ranks(flow) * flow->windows.block +
			   INA_STAGGER_SLACK;
		u32 ahead = ina_min(flow->next - flow->acked, sent);

		room = ina_min(room, lead - ina_min(lead, ahead));
	}
	return ina_min(room, ina_span(flow) - sent);
}

INA_INLINE void ina_sender_cut(struct ina_flow *flow, u32 seq,
			       struct ina_out *out)
{
	struct ina_posted *message = ina_message_of(flow, seq);
	u32 column = ina_column(flow, seq);
	u8 reducer = ina_reducer_in(flow, seq, column);

	ina_out_begin(out, flow, INA_PKT_CONTRIBUTION, seq, reducer);
	out->column = column;
	out->hdr.reducer = reducer;
	out->hdr.priority = message->priority;
	if (ina_is_pipelined(message->shape))
		out->hdr.root = message->root;
	out->hdr.shape = message->shape;
	out->hdr.tag = message->tag;
	ina_ranks_add(&out->hdr.ranks, flow->rank);
	out->at = ina_ring_at(flow, seq, &out->len);
	out->len *=
		ina_sends_payload(message->shape, message->root == flow->rank);
}

/* As ina_route_choose(). A pipelined message has nothing to gain from a switch. */
INA_INLINE u32 ina_sender_way(struct ina_flow *flow, u32 shape, u32 column,
			      u8 reducer)
{
	if (ina_is_pipelined(shape))
		return 0;
	return ina_route_choose(flow, shape, column, reducer);
}

INA_INLINE bool ina_out_is_staged(const struct ina_out *out)
{
	return !out->way && ina_is_ordered(out->hdr.shape);
}

/* Flags the new fragment @out. False if it must wait for a reducer's buffer. */
INA_INLINE bool ina_sender_admit(const struct ina_flow *flow,
				 struct ina_out *out)
{
	u32 staged = flow->staged_at[out->hdr.reducer] + 1;

	out->hdr.flags = 0;
	/* While collisions have not cut it, the link window is the one limit. */
	if (out->way && flow->windows.aggregator < flow->windows.link &&
	    flow->may_slot >= flow->windows.aggregator / INA_ONE)
		out->hdr.flags = INA_F_BYPASS;
	return !ina_out_is_staged(out) ||
	       staged * ina_sending_ranks(flow) <= flow->stage.size;
}

INA_INLINE bool ina_sender_peek_new(struct ina_flow *flow, struct ina_out *out)
{
	ina_sender_cut(flow, flow->next, out);
	out->way = ina_sender_way(flow, out->hdr.shape, out->column, out->rank);
	return ina_sender_admit(flow, out);
}

INA_INLINE void ina_sender_commit_new(struct ina_flow *flow,
				      const struct ina_out *out, u64 now)
{
	bool bypass = out->hdr.flags & INA_F_BYPASS;
	bool may_slot = out->way && !bypass;
	bool staged = ina_out_is_staged(out);

	*ina_fragment(flow, flow->next) = (struct ina_fragment){
		.sent_at = now,
		.tried_at = now,
		.flags = INA_FRAG_SENT | INA_FRAG_ON_LINK |
			 may_slot * INA_FRAG_MAY_SLOT |
			 staged * INA_FRAG_STAGED,
		.reducer = out->rank,
		.way = out->way,
		.column = out->column,
	};
	flow->staged_at[out->hdr.reducer] += staged;
	flow->next++;
	flow->windows.sent++;
	flow->windows.direct += !out->way;
	flow->pacer.fragments++;
	ina_pacer_sent(&flow->pacer, INA_PACED_CONTRIBUTION, out->len, now);
	flow->may_slot += may_slot;
	flow->count.bypassed += bypass;
	if (++flow->on_link + flow->windows.block >
	    flow->windows.link / INA_ONE)
		flow->windows.filled = true;
}

/*
 * A reducer whose switch has not answered asks a rank that it has not heard
 * from. That rank either has the switch's result, or will resend by itself.
 */
INA_INLINE u8 ina_sender_whom_to_ask(struct ina_flow *flow, u32 seq)
{
	const struct ina_entry *entry = ina_entry(flow, seq);
	struct ina_ranks missing = flow->senders;

	if (ina_entry_state(entry, seq) == INA_ENTRY_PARTIAL)
		ina_ranks_drop(&missing, &entry->ranks);
	return ina_ranks_first(&missing);
}

INA_INLINE void ina_sender_peek_repair(struct ina_flow *flow,
				       struct ina_out *out, u64 now)
{
	u32 seq = ina_queue_head(&flow->repairs)->seq;
	struct ina_fragment *fragment = ina_fragment(flow, seq);

	ina_sender_cut(flow, seq, out);
	out->way = ina_repair_way(flow, fragment);
	if (!out->way && fragment->reducer == flow->rank) {
		out->rank = ina_sender_whom_to_ask(flow, seq);
	} else if (fragment->flags & INA_FRAG_RESEND_DUE) {
		out->hdr.flags = INA_F_REPEAT;
		if (fragment->flags & INA_FRAG_IN_SLOT)
			out->hdr.flags |= INA_F_BYPASS;
		return;
	}
	out->hdr.type = INA_PKT_QUERY;
	out->hdr.flags = ina_is_ordered(out->hdr.shape) * INA_F_ORDERED;
	/* A slow reducer's result may be on its way, and must not come twice. */
	if (!(fragment->flags & INA_FRAG_MADE))
		out->hdr.flags |= INA_F_NO_PAYLOAD;
	out->hdr.rank = flow->rank;
	out->hdr.shape = ina_stamp(now);
	out->len = 0;
}

/*
 * Moves the frontier past fragment @seq, whose result has come by @reducer. That
 * shows that all ranks but the reducer have sent the fragments before it; the
 * next result of another reducer shows it of that one too.
 */
INA_INLINE void ina_sender_advance(struct ina_flow *flow, u32 seq, u8 reducer,
				   bool of_all, u64 now)
{
	if (seq != flow->frontier)
		ina_repair_look_by(flow, now + ina_rtt_patience(&flow->rtt));
	if (of_all)
		flow->all_sent = seq;
	else if (reducer != flow->frontier_reducer)
		flow->all_sent = flow->frontier - 1;
	flow->frontier = seq + 1;
	flow->frontier_reducer = reducer;
}

/* Fragment @seq's result is in the ring, or will be before the lock drops. */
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
	/* After a silence, all in flight has waited for something. */
	if (now > flow->progress_at + ina_rto(&flow->rtt, &flow->tune, 0))
		flow->disturbed_at = now;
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
 * Learns from the unrepaired result of fragment @seq. One that was overtaken on
 * its own path has waited for a repair, and its round trip is not the path's.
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
	if (fragment->sent_at <= flow->disturbed_at)
		return;
	ina_rtt_sample(&flow->rtt, sample, 2 * rto, now);
	ina_windows_sample(&flow->windows, &flow->tune, &flow->rtt, sample);
}

INA_INLINE void ina_sender_round(struct ina_flow *flow, u64 now)
{
	struct ina_windows *windows = &flow->windows;
	struct ina_pacer *pacer = &flow->pacer;
	bool more = flow->next != flow->posted;
	u32 window;

	/* The first window is what the pacer has let out of it. */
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
	/* A window that has grown for a long path does not fit a queue at once. */
	ina_pacer_stop(pacer);
	if (window > windows->ample * 3 / 2)
		ina_pacer_bursts(pacer, windows->ample * flow->terms.payload,
				 (u64)window * flow->terms.payload,
				 flow->rtt.smooth);
}

/* As ina_sender_done(), for a fragment that this rank has sent. */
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
	gets = ina_gets_payload(message->shape, message->root == flow->rank);
	if ((len && (!gets || len != move->len)) ||
	    hdr->shape != message->shape || hdr->tag != message->tag) {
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

/* Moves una over one fragment, if it can. */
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
		flow->news = true;
	}
	return true;
}

#endif /* INA_CORE_SENDER_H */
