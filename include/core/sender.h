/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A rank as sender: messages are cut into fragments, and results come back. */
#ifndef INA_CORE_SENDER_H
#define INA_CORE_SENDER_H

#include <core/entry.h>
#include <core/repair.h>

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
 * Contributes a message. Its place stays as it is until later messages of
 * @following bytes have completed.
 */
INA_INLINE int ina_sender_post(struct ina_flow *flow,
			       const struct ina_message *message, u64 following,
			       u64 now)
{
	struct ina_posted *posted =
		ina_wrap(flow->message, flow->messages_posted);
	u32 payload = flow->terms.payload, fragments;
	u32 parts = ina_message_parts(flow, message);
	u32 part_bytes = message->bytes / parts;
	int err;

	if (ina_message_misfit(flow, message, &err))
		return err;
	fragments = ina_max((part_bytes + payload - 1) / payload * parts, 1);
	/* The last window's fragments must still lead to their messages. */
	if (flow->messages_posted - flow->messages_taken >= INA_MESSAGES_MAX ||
	    flow->posted - flow->una + fragments >
		    INA_POSTED_MAX - INA_WINDOW_MAX)
		return -EAGAIN;
	if (flow->una == flow->posted) {
		flow->busy += flow->progress_at - flow->busy_since;
		flow->busy_since = now;
		flow->progress_at = now;
		flow->windows.round_at = now;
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

/* How many new fragments the windows and the posted messages allow now. */
INA_INLINE u32 ina_sender_room(const struct ina_flow *flow)
{
	u32 window = flow->windows.link / INA_ONE;

	return ina_min(window - ina_min(window, flow->on_link),
		       ina_span(flow) - (flow->next - flow->una));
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
	out->hdr.shape = message->shape;
	out->hdr.tag = message->tag;
	ina_ranks_add(&out->hdr.ranks, flow->rank);
	out->at = ina_ring_at(flow, seq, &out->len);
	out->len *= !ina_bare_contributions(message->shape);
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
	out->way =
		ina_route_choose(flow, out->hdr.shape, out->column, out->rank);
	return ina_sender_admit(flow, out);
}

INA_INLINE void ina_sender_commit_new(struct ina_flow *flow,
				      const struct ina_out *out, u64 now)
{
	struct ina_path *path = ina_path(flow, out->way, out->rank);
	bool bypass = out->hdr.flags & INA_F_BYPASS;
	bool may_slot = out->way && !bypass;
	bool staged = ina_out_is_staged(out);

	*ina_fragment(flow, flow->next) = (struct ina_fragment){
		.sent_at = now,
		.tried_at = now,
		.flags = INA_FRAG_SENT | INA_FRAG_ON_LINK |
			 may_slot * INA_FRAG_MAY_SLOT |
			 staged * INA_FRAG_STAGED,
		.behind = flow->next - path->last,
		.reducer = out->rank,
		.way = out->way,
		.column = out->column,
	};
	flow->staged_at[out->hdr.reducer] += staged;
	path->last = flow->next++;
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
		return;
	}
	out->hdr.type = INA_PKT_QUERY;
	out->hdr.flags = ina_is_ordered(out->hdr.shape) * INA_F_ORDERED;
	out->hdr.rank = flow->rank;
	out->hdr.shape = ina_stamp(now);
	out->len = 0;
}

/* Fragment @seq's result is in the ring, or will be before the lock drops. */
INA_INLINE void ina_sender_done(struct ina_flow *flow, u32 seq, u32 len,
				u8 flags, u64 now)
{
	bool in_order = !ina_before(seq, flow->frontier);

	ina_fragment(flow, seq)->flags = INA_FRAG_DONE;
	ina_windows_count(&flow->windows, flags, in_order);
	if (in_order)
		flow->frontier = seq + 1;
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

INA_INLINE void ina_sender_time(struct ina_flow *flow,
				const struct ina_fragment *fragment, u64 now)
{
	u64 rto = ina_rto(&flow->rtt, &flow->tune, 0);

	/* One long wait is a straggler; a path that is long shows by steps. */
	ina_rtt_sample(&flow->rtt,
		       now - ina_min(now - fragment->sent_at, 2 * rto), now);
}

/* As ina_sender_done(), for a fragment that this rank has sent. */
INA_INLINE void ina_sender_acknowledge(struct ina_flow *flow, u32 seq, u32 len,
				       u8 flags, u64 now)
{
	struct ina_fragment *fragment = ina_fragment(flow, seq);
	bool timed = !(flags & INA_F_REPEAT) && !fragment->resends &&
		     fragment->sent_at > flow->disturbed_at;

	ina_repair_overtaken(flow, seq, flags);
	ina_fragment_leave_link(flow, fragment);
	flow->may_slot -= !!(fragment->flags & INA_FRAG_MAY_SLOT);
	flow->staged_at[fragment->reducer] -=
		!!(fragment->flags & INA_FRAG_STAGED);
	ina_sender_done(flow, seq, len, flags, now);
	if (timed)
		ina_sender_time(flow, fragment, now);
	if (fragment->sent_at >= flow->windows.round_at)
		ina_windows_round(&flow->windows, &flow->tune, &flow->rtt, now);
}

INA_INLINE void ina_sender_take_result(struct ina_flow *flow,
				       const struct ina_hdr *hdr, u32 len,
				       u64 now, struct ina_move *move)
{
	struct ina_fragment *fragment = ina_outstanding(flow, hdr->seq);
	struct ina_posted *message = ina_message_of(flow, hdr->seq);

	if (hdr->flags & INA_F_REPEAT)
		ina_repair_answered(flow, hdr->ranks.word[0], now);
	if (!fragment) {
		if (hdr->flags & INA_F_VIA)
			ina_route_was_late(flow, hdr);
		flow->count.duplicates++;
		return;
	}
	move->at = ina_ring_at(flow, hdr->seq, &move->len);
	if (len != move->len * !ina_bare_results(message->shape) ||
	    hdr->shape != message->shape || hdr->tag != message->tag) {
		flow->count.malformed++;
		return;
	}
	move->op = len ? INA_MOVE_STORE : INA_MOVE_NONE;
	move->seq = hdr->seq;
	if (hdr->flags & INA_F_ANSWERED || fragment->reducer == flow->rank)
		ina_entry_keep(flow, hdr, move);
	if (hdr->flags & INA_F_REPEAT && ina_repair_was_lost(fragment, hdr))
		ina_repair_own_loss(flow, hdr->seq, now);
	if (!(hdr->flags & INA_F_REPEAT) && !fragment->resends)
		ina_route_worked(flow, fragment);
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
