/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A rank as sender: it cuts posted messages into fragments, and picks the next one
 * to send or to repair. result.h handles what comes back.
 */
#ifndef INA_CORE_TRANSFER_SENDER_H
#define INA_CORE_TRANSFER_SENDER_H

#include "entry.h"
#include "repair.h"

/**
 * ina_sender_post() - queue a message for sending
 * @flow: the flow, locked by the caller
 * @message: its place in the ring, and what to do with it
 * @following: its memory stays unchanged until later messages of this many bytes have
 *	completed
 * @now: the monotonic time in ns
 *
 * Return: 0, -EAGAIN if too much is in flight, or ina_message_error_in_flow()'s errno.
 */
int ina_sender_post(struct ina_flow *flow, const struct ina_message *message,
		    u64 following, u64 now);

/**
 * ina_sender_result() - look at the oldest message, if it is complete
 * @flow: the flow, locked by the caller
 * @message: gets its description
 *
 * Return: false if no message is complete.
 */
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

/**
 * ina_sender_forget_result() - drop the message that ina_sender_result() has shown
 * @flow: the flow, locked by the caller
 */
INA_INLINE void ina_sender_forget_result(struct ina_flow *flow)
{
	flow->messages_taken++;
}

/* Fragments that a staggered flow sends beyond one block for each reducer. */
#define INA_STAGGER_SLACK 4

/**
 * ina_sender_room() - how many new fragments may be sent now
 * @flow: the flow, locked by the caller
 *
 * A staggered flow runs at most one block for each reducer ahead of its results.
 * Reducers send a result to one rank after another, so that keeps it staggered.
 *
 * Return: what the link window, the agreed window and the posted messages allow.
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

/* Describes fragment @seq in @out, as a contribution that goes direct. */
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
	if (ina_is_pipelined(message->desc))
		out->hdr.root = message->root;
	out->hdr.desc = message->desc;
	out->hdr.tag = message->tag;
	ina_ranks_add(&out->hdr.ranks, flow->rank);
	out->at = ina_ring_at(flow, seq, &out->len);
	out->len *=
		ina_sends_payload(message->desc, message->root == flow->rank);
}

/* As ina_route_choose(). A pipelined message has nothing to gain from a switch. */
INA_INLINE u32 ina_sender_way(struct ina_flow *flow, u32 desc, u32 column,
			      u8 reducer)
{
	if (ina_is_pipelined(desc))
		return 0;
	return ina_route_choose(flow, desc, column, reducer);
}

/* Whether @out is a float contribution that will take one of its reducer's buffers. */
INA_INLINE bool ina_out_is_staged(const struct ina_out *out)
{
	return !out->way && ina_is_ordered(out->hdr.desc);
}

/**
 * ina_sender_admit() - apply the aggregator window and the reducer's buffer limit
 * @flow: the flow, locked by the caller
 * @out: a new fragment with its way; gets INA_F_BYPASS if it may take no slot
 *
 * Return: false if it must wait for a buffer at its reducer.
 */
INA_INLINE bool ina_sender_admit(const struct ina_flow *flow,
				 struct ina_out *out)
{
	u32 staged = flow->staged_at[out->hdr.reducer] + 1;

	out->hdr.flags = 0;
	/* The aggregator window applies only once collisions have shrunk it. */
	if (out->way && flow->windows.aggregator < flow->windows.link &&
	    flow->may_slot >= flow->windows.aggregator / INA_ONE)
		out->hdr.flags = INA_F_BYPASS;
	return !ina_out_is_staged(out) ||
	       staged * ina_sending_ranks(flow) <= flow->stage.size;
}

INA_INLINE bool ina_sender_peek_new(struct ina_flow *flow, struct ina_out *out)
{
	ina_sender_cut(flow, flow->next, out);
	out->way = ina_sender_way(flow, out->hdr.desc, out->column, out->rank);
	return ina_sender_admit(flow, out);
}

/**
 * ina_sender_commit_new() - note that the fragment at flow->next has been sent
 * @flow: the flow, locked by the caller
 * @out: that fragment
 * @now: the monotonic time in ns
 */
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
 * The rank that a reducer queries when its switch does not answer: one whose
 * contribution it lacks. That rank either has the switch's result, or will resend.
 * The lowest may be unable to do either, so a stuck fragment tries two in turn.
 */
INA_INLINE u8 ina_sender_whom_to_ask(struct ina_flow *flow, u32 seq, u64 now)
{
	const struct ina_fragment *fragment = ina_fragment(flow, seq);
	const struct ina_entry *entry = ina_entry(flow, seq);
	struct ina_ranks missing = flow->senders;
	u8 lowest;

	if (ina_entry_state(entry, seq) == INA_ENTRY_PARTIAL)
		ina_ranks_drop(&missing, &entry->ranks);
	lowest = ina_ranks_pop(&missing);
	if (fragment->unanswered % 2 && !ina_ranks_empty(&missing) &&
	    ina_repair_is_stuck(fragment, now))
		return ina_ranks_first(&missing);
	return lowest;
}

/* Describes the first queued repair in @out: a resend, or a query. */
INA_INLINE void ina_sender_peek_repair(struct ina_flow *flow,
				       struct ina_out *out, u64 now)
{
	u32 seq = ina_queue_head(&flow->repairs)->seq;
	struct ina_fragment *fragment = ina_fragment(flow, seq);

	ina_sender_cut(flow, seq, out);
	out->way = ina_repair_way(flow, fragment);
	if (!out->way && fragment->reducer == flow->rank) {
		out->rank = ina_sender_whom_to_ask(flow, seq, now);
	} else if (fragment->flags & INA_FRAG_RESEND_DUE) {
		out->hdr.flags = INA_F_REPEAT;
		if (fragment->flags & INA_FRAG_IN_SLOT)
			out->hdr.flags |= INA_F_BYPASS;
		return;
	}
	out->hdr.type = INA_PKT_QUERY;
	out->hdr.flags = ina_is_ordered(out->hdr.desc) * INA_F_ORDERED;
	/* Ask only for a status, as the result may already be on its way. */
	if (!(fragment->flags & INA_FRAG_MADE))
		out->hdr.flags |= INA_F_NO_PAYLOAD;
	out->hdr.rank = flow->rank;
	out->hdr.desc = ina_stamp(now);
	out->len = 0;
}

#endif /* INA_CORE_TRANSFER_SENDER_H */
