/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A sender's repairs. A missing result may be due to this rank's loss, another
 * rank's, or a straggler. So a rank resends only when a switch or a reducer says
 * that it lacks the contribution: in a NACK (nack.h), or in answer to a query
 * (overdue.h).
 */
#ifndef INA_CORE_TRANSFER_REPAIR_H
#define INA_CORE_TRANSFER_REPAIR_H

#include "route.h"

/* After this many resends by an endpoint, a fragment goes direct. */
#define INA_RESENDS_BY_ENDPOINT 3

/**
 * ina_outstanding() - look up a fragment in flight
 * @flow: the flow, locked by the caller
 * @seq: the fragment's sequence number
 *
 * Return: the fragment, or NULL unless this rank has sent it and lacks its result.
 */
INA_INLINE struct ina_fragment *ina_outstanding(struct ina_flow *flow, u32 seq)
{
	struct ina_fragment *fragment = ina_fragment(flow, seq);

	if (flow->state != INA_STATE_OPEN ||
	    seq - flow->una >= flow->next - flow->una ||
	    !(fragment->flags & INA_FRAG_SENT))
		return NULL;
	return fragment;
}

INA_INLINE void ina_fragment_leave_link(struct ina_flow *flow,
					struct ina_fragment *fragment)
{
	flow->on_link -= !!(fragment->flags & INA_FRAG_ON_LINK);
	fragment->flags &= ~INA_FRAG_ON_LINK;
}

/* Queues a query or a resend of fragment @seq, as the INA_FRAG_*_DUE flag @due says. */
INA_INLINE void ina_repair_queue(struct ina_flow *flow, u32 seq, u16 due)
{
	struct ina_fragment *fragment = ina_fragment(flow, seq);
	struct ina_queued repair = { .seq = seq };

	if (fragment->flags & INA_FRAG_DUE ||
	    ina_queue_push(&flow->repairs, repair))
		fragment->flags |= due | INA_FRAG_SUSPECT;
}

/* Whether all that is posted has been sent, and packets have been lost of late. */
INA_INLINE bool ina_flow_at_lossy_tail(const struct ina_flow *flow)
{
	return flow->next == flow->posted && flow->windows.loss_share;
}

/* Makes sure that the owner checks for overdue fragments no later than @at. */
INA_INLINE void ina_repair_look_by(struct ina_flow *flow, u64 at)
{
	flow->due_at = ina_min(flow->due_at, at);
}

/* The way for @fragment's next repair: its endpoint while that works, else direct. */
INA_INLINE u32 ina_repair_way(struct ina_flow *flow,
			      const struct ina_fragment *fragment)
{
	if (fragment->flags & INA_FRAG_DIRECT ||
	    fragment->sent_at <= flow->direct_before)
		return 0;
	return ina_route_usable(flow, fragment->way, fragment->reducer);
}

/**
 * ina_repair_skip() - drop the first queued repair if it is no longer needed
 * @flow: the flow
 *
 * Return: true if one was dropped.
 */
INA_INLINE bool ina_repair_skip(struct ina_flow *flow)
{
	struct ina_fragment *fragment;

	if (!ina_queue_len(&flow->repairs))
		return false;
	fragment = ina_outstanding(flow, ina_queue_head(&flow->repairs)->seq);
	if (fragment && fragment->flags & INA_FRAG_DUE)
		return false;
	flow->repairs.head++;
	return true;
}

/* Whether @fragment has waited for so long that a duplicate is the lesser evil. */
INA_INLINE bool ina_repair_is_stuck(const struct ina_fragment *fragment,
				    u64 now)
{
	return now > fragment->sent_at + INA_ANSWER_MAX;
}

INA_INLINE void ina_repair_commit(struct ina_flow *flow,
				  const struct ina_out *out, u64 now)
{
	struct ina_fragment *fragment = ina_fragment(flow, out->hdr.seq);

	flow->repairs.head++;
	fragment->tried_at = now;
	fragment->flags &= ~INA_FRAG_DUE;
	ina_repair_look_by(flow, now + ina_rtt_resend_wait(&flow->rtt));
	if (out->hdr.type == INA_PKT_QUERY) {
		fragment->flags |= INA_FRAG_ASKED;
		/* Asking for a status first takes two round trips without a loss. */
		if (!ina_repair_is_stuck(fragment, now))
			fragment->flags &= ~INA_FRAG_MADE;
		fragment->unanswered += fragment->unanswered < 255;
		flow->count.queries++;
		/* A reducer that has turned to the ranks is done with the switch. */
		if (!out->way && fragment->reducer == flow->rank)
			fragment->flags |= INA_FRAG_DIRECT;
		return;
	}
	fragment->flags &=
		~(INA_FRAG_ASKED | INA_FRAG_IN_SLOT | INA_FRAG_MISSING);
	if (fragment->resends)
		fragment->presumed = INA_PRESUMED_NOTHING;
	fragment->resends += fragment->resends < 255;
	if (!out->way || fragment->resends >= INA_RESENDS_BY_ENDPOINT)
		fragment->flags |= INA_FRAG_DIRECT;
	flow->count.resent++;
}

/*
 * Starts the time-out of every fragment in flight, after a loss that a straggler
 * cannot explain.
 */
INA_INLINE void ina_repair_recheck_all(struct ina_flow *flow, u64 now)
{
	flow->recheck_before = now;
	flow->events_pending = true;
}

/*
 * Checks @fragment's result, which has @flags, for a failing endpoint. If two
 * results in a row needed a tail loss probe and came unmerged, the cause is no
 * straggler, and more are likely to be stuck.
 */
INA_INLINE void ina_repair_note_stall(struct ina_flow *flow,
				      const struct ina_fragment *fragment,
				      u8 flags, u64 now)
{
	struct ina_endpoint *endpoint = ina_endpoint(flow, fragment->way);
	bool stalled = fragment->way && fragment->flags & INA_FRAG_STALLED &&
		       (flags & (INA_F_MERGED | INA_F_VIA)) !=
			       (INA_F_MERGED | INA_F_VIA);

	if (stalled && endpoint->stalled)
		ina_repair_recheck_all(flow, now);
	endpoint->stalled = stalled;
}

/* How many ranks take turns as the reducer of an allreduce. */
INA_INLINE u32 ina_reducing_ranks(const struct ina_flow *flow)
{
	return flow->params.dedicated ?: flow->params.size;
}

/*
 * Whether ranks send at staggered times. In lockstep they would all send to the
 * same reducer at once and overflow a short queue. So a flow is staggered if it
 * goes direct and is paced packet by packet.
 */
INA_INLINE bool ina_flow_staggered(const struct ina_flow *flow)
{
	return ina_pacer_singly(&flow->pacer) && flow->windows.went_direct;
}

/* Delays this rank's next contribution by one block's time for each lower rank. */
INA_INLINE void ina_flow_stagger(struct ina_flow *flow, u64 now)
{
	struct ina_pacer *pacer = &flow->pacer;
	u32 each = ina_pacer_bytes(flow->params.payload) * flow->windows.block;

	if (ina_flow_staggered(flow))
		pacer->next_at[INA_PACED_CONTRIBUTION] =
			now + ina_pacer_time(pacer, each * flow->rank);
}

/*
 * Shrinks the window for the loss of @fragment, if that shows congestion. Heavy
 * loss despite a small window shows a shallow queue, and starts the pacer.
 */
INA_INLINE void ina_repair_slow_down(struct ina_flow *flow,
				     const struct ina_fragment *fragment,
				     u64 now)
{
	bool shallow = flow->pacer.mode == INA_PACE_SHALLOW;
	struct ina_windows *windows = &flow->windows;

	flow->pacer.lost++;
	if (!ina_windows_loss(windows, &flow->tune, &flow->rtt, shallow,
			      fragment->sent_at, now) ||
	    shallow || windows->link > 2 * windows->backlog * INA_ONE)
		return;
	ina_pacer_shallow(&flow->pacer,
			  (u64)windows->link / INA_ONE * flow->params.payload,
			  flow->rtt.smooth);
	ina_flow_stagger(flow, now);
}

/*
 * Whether a loss counts as a failure of the fragment's endpoint, which it does once
 * at most. A first loss that the endpoint itself reports does not: the endpoint is
 * alive, and a full queue drops many fragments in a row.
 */
INA_INLINE bool ina_repair_counts_loss(struct ina_fragment *fragment, u8 flags)
{
	if (fragment->flags & INA_FRAG_LOSS_COUNTED ||
	    (flags & INA_F_VIA && !fragment->resends))
		return false;
	fragment->flags |= INA_FRAG_LOSS_COUNTED;
	return true;
}

/*
 * Handles the loss of this rank's contribution to @seq, or of its copy of the
 * result. @flags are those of the packet that showed the loss.
 */
INA_INLINE void ina_repair_own_loss(struct ina_flow *flow, u32 seq, u8 flags,
				    u64 now)
{
	struct ina_fragment *fragment = ina_fragment(flow, seq);

	flow->count.lost++;
	if (ina_repair_counts_loss(fragment, flags) &&
	    ina_route_failed(flow, fragment, now)) {
		ina_flow_forget_congestion(flow);
		ina_repair_recheck_all(flow, now);
	}
	if (ina_route_usable(flow, fragment->way, fragment->reducer) ==
	    fragment->way)
		ina_repair_slow_down(flow, fragment, now);
	if (fragment->flags & INA_FRAG_STALLED)
		ina_repair_recheck_all(flow, now);
	/* The endpoint lost the queries too, so repair older fragments direct. */
	if (fragment->flags & INA_FRAG_STALLED &&
	    fragment->flags & INA_FRAG_DIRECT)
		flow->direct_before = now;
	fragment->flags &= ~INA_FRAG_STALLED;
}

/* Repairs fragment @seq, which is missing for longer than reordering explains. */
INA_INLINE void ina_repair_presume_lost(struct ina_flow *flow, u32 seq, u64 now)
{
	struct ina_fragment *fragment = ina_fragment(flow, seq);

	fragment->flags &= ~INA_FRAG_MISSING;
	fragment->presumed = INA_PRESUMED_LOST;
	if (fragment->flags & INA_FRAG_MADE) {
		ina_repair_queue(flow, seq, INA_FRAG_QUERY_DUE);
		return;
	}
	ina_repair_own_loss(flow, seq, INA_F_VIA, now);
	ina_repair_queue(flow, seq, INA_FRAG_RESEND_DUE);
}

/*
 * Handles a gap: later packets have arrived, but not fragment @seq's contribution
 * or, with INA_FRAG_MADE in @made, its result. It is repaired once reordering can
 * no longer explain that.
 */
INA_INLINE void ina_repair_missing(struct ina_flow *flow, u32 seq, u16 made,
				   u64 now)
{
	struct ina_fragment *fragment = ina_outstanding(flow, seq);

	/* Ignore it if a repair is already under way. */
	if (!fragment || fragment->resends ||
	    fragment->flags &
		    (INA_FRAG_ASKED | INA_FRAG_DUE | INA_FRAG_MISSING))
		return;
	fragment->tried_at = now;
	fragment->flags |= INA_FRAG_MISSING | made;
	if (flow->rtt.reorder)
		ina_repair_look_by(flow, now + flow->rtt.reorder);
	else
		ina_repair_presume_lost(flow, seq, now);
}

/* A switch's @result names the two that it sent before. Repairs those if missing. */
INA_INLINE void ina_repair_sent_before(struct ina_flow *flow,
				       const struct ina_hdr *result, u64 now)
{
	for (u32 shift = 0; shift < 64; shift += 32) {
		u32 seq = result->ranks.word[0] >> shift;

		if (seq != result->seq)
			ina_repair_missing(flow, seq, INA_FRAG_MADE, now);
	}
}

/*
 * Handles a duplicate of fragment @seq's contribution or result. If the fragment
 * was repaired, the repair was spurious, and the wait before such a repair grows.
 */
INA_INLINE void ina_repair_was_needless(struct ina_flow *flow, u32 seq, u64 now)
{
	struct ina_fragment *fragment = ina_fragment(flow, seq);
	struct ina_rtt *rtt = &flow->rtt;
	u64 *window = fragment->presumed == INA_PRESUMED_LOST ? &rtt->reorder :
								&rtt->lateness;
	u64 since = now - fragment->tried_at;

	/* Discount a round trip: a query that crossed its result also duplicates it. */
	since -= ina_min(since / 2, rtt->smooth);
	if (flow->next - seq - 1 >= INA_WINDOW_MAX || !fragment->presumed)
		return;
	fragment->presumed = INA_PRESUMED_NOTHING;
	/* Repairs that were in flight together count once. */
	ina_rtt_reordered(rtt, window,
			  since + *window * (fragment->tried_at >
					     rtt->reordered_at),
			  now);
}

#endif /* INA_CORE_TRANSFER_REPAIR_H */
