/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A sender's repairs. A missing result may be this rank's loss, another's, or a
 * straggler, so a rank resends only when a switch or reducer says that it lacks
 * the contribution: unasked (nack.h), or in answer to a query (overdue.h).
 */
#ifndef INA_CORE_REPAIR_H
#define INA_CORE_REPAIR_H

#include "route.h"

/* Further resends go direct. */
#define INA_RESENDS_BY_ENDPOINT 3

/* Fragment @seq, if this rank has sent it and lacks its result. */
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

/* Has the owner look at the fragments again by @at. */
INA_INLINE void ina_repair_look_by(struct ina_flow *flow, u64 at)
{
	flow->due_at = ina_min(flow->due_at, at);
}

/* A switch gets a few resends, and queries for as long as it answers them. */
INA_INLINE u32 ina_repair_way(struct ina_flow *flow,
			      const struct ina_fragment *fragment)
{
	if (fragment->flags & INA_FRAG_DIRECT ||
	    fragment->sent_at <= flow->unheard_at)
		return 0;
	return ina_route_usable(flow, fragment->way, fragment->reducer);
}

/* Drops the first repair if it is no longer needed. */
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

INA_INLINE void ina_repair_commit(struct ina_flow *flow,
				  const struct ina_out *out, u64 now)
{
	struct ina_fragment *fragment = ina_fragment(flow, out->hdr.seq);

	flow->repairs.head++;
	fragment->tried_at = now;
	fragment->flags &= ~INA_FRAG_DUE;
	ina_repair_look_by(flow, now + ina_rtt_patience(&flow->rtt));
	if (out->hdr.type == INA_PKT_QUERY) {
		fragment->flags |= INA_FRAG_ASKED;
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

/* No straggler explains what is missing: look at all that is overdue. */
INA_INLINE void ina_repair_doubt_all(struct ina_flow *flow, u64 now)
{
	flow->doubted_at = now;
	flow->news = true;
}

/*
 * @fragment's result has come, with @flags. Two in a row that an endpoint has
 * held up and not merged are no straggler's doing, and more are likely to follow.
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
		ina_repair_doubt_all(flow, now);
	endpoint->stalled = stalled;
}

/* How many ranks take turns as the reducer of an allreduce. */
INA_INLINE u32 ina_reducing_ranks(const struct ina_flow *flow)
{
	return flow->terms.dedicated ?: flow->terms.size;
}

/*
 * Ranks that are in step all send to the same reducer at once, which a short
 * queue cannot take. So a flow that goes direct is staggered when it is paced.
 */
INA_INLINE bool ina_flow_staggered(const struct ina_flow *flow)
{
	return ina_pacer_singly(&flow->pacer) && flow->windows.went_direct;
}

/* Has each rank go on one block's time after the rank before it. */
INA_INLINE void ina_flow_stagger(struct ina_flow *flow, u64 now)
{
	struct ina_pacer *pacer = &flow->pacer;
	u32 each = ina_pacer_bytes(flow->terms.payload) * flow->windows.block;

	if (ina_flow_staggered(flow))
		pacer->next_at[INA_PACED_CONTRIBUTION] =
			now + ina_pacer_time(pacer, each * flow->rank);
}

/*
 * Slows the flow for the loss of @fragment, if that shows congestion. Heavy loss
 * that a small window does not end shows a shallow queue.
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
			  (u64)windows->link / INA_ONE * flow->terms.payload,
			  flow->rtt.smooth);
	ina_flow_stagger(flow, now);
}

/*
 * Whether a loss counts against the fragment's endpoint. One that reports it is
 * alive, and gets another try: a full queue loses many fragments in a row.
 */
INA_INLINE bool ina_repair_blames_way(struct ina_fragment *fragment, u8 flags)
{
	if (fragment->flags & INA_FRAG_BLAMED ||
	    (flags & INA_F_VIA && !fragment->resends))
		return false;
	fragment->flags |= INA_FRAG_BLAMED;
	return true;
}

/*
 * This rank's contribution to @seq, or its copy of the result, was lost. A
 * packet with @flags has shown that.
 */
INA_INLINE void ina_repair_own_loss(struct ina_flow *flow, u32 seq, u8 flags,
				    u64 now)
{
	struct ina_fragment *fragment = ina_fragment(flow, seq);

	flow->count.lost++;
	if (ina_repair_blames_way(fragment, flags) &&
	    ina_route_failed(flow, fragment, now)) {
		ina_flow_forget_congestion(flow);
		ina_repair_doubt_all(flow, now);
	}
	if (ina_route_usable(flow, fragment->way, fragment->reducer) ==
	    fragment->way)
		ina_repair_slow_down(flow, fragment, now);
	if (fragment->flags & INA_FRAG_STALLED)
		ina_repair_doubt_all(flow, now);
	/* Its queries by the endpoint vanished as the fragment did. */
	if (fragment->flags & INA_FRAG_STALLED &&
	    fragment->flags & INA_FRAG_DIRECT)
		flow->unheard_at = now;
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
 * Fragment @seq's contribution has not reached the switch or reducer in its
 * turn, or, with INA_FRAG_MADE in @made, its result has not reached this rank.
 */
INA_INLINE void ina_repair_missing(struct ina_flow *flow, u32 seq, u16 made,
				   u64 now)
{
	struct ina_fragment *fragment = ina_outstanding(flow, seq);

	/* A repair that is under way has crossed it. */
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

/* A switch's @result names the two that it has sent before. */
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
 * Fragment @seq's contribution or result has arrived twice. If it was repaired,
 * that was too early, and the wait before such a repair grows.
 */
INA_INLINE void ina_repair_was_needless(struct ina_flow *flow, u32 seq, u64 now)
{
	struct ina_fragment *fragment = ina_fragment(flow, seq);
	struct ina_rtt *rtt = &flow->rtt;
	u64 *window = fragment->presumed == INA_PRESUMED_LOST ? &rtt->reorder :
								&rtt->lateness;
	u64 since = now - fragment->tried_at;

	/* A query that only crossed its result brings a duplicate too. */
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

/*
 * Whether a slot has held fragment @seq for longer than another rank takes to
 * repair a loss. Floats get longer: to empty their slot costs the
 * reducer a packet from every rank.
 */
INA_INLINE bool ina_repair_held_too_long(struct ina_flow *flow, u32 seq,
					 u64 now)
{
	const struct ina_fragment *fragment = ina_fragment(flow, seq);
	bool floats = ina_is_ordered(ina_message_of(flow, seq)->shape);
	u64 least = 2 * ina_rto(&flow->rtt, &flow->tune, 0);

	if (ina_before(seq, flow->acked))
		least = 2 * ina_rtt_patience(&flow->rtt);
	if (ina_endpoint(flow, fragment->way)->on_trial)
		return fragment->backoff >= 2;
	if (floats)
		least = 2 * least + flow->terms.size * flow->rtt.gap;
	return fragment->backoff >= 2 + floats &&
	       now - fragment->sent_at > least;
}

/*
 * A slot may wait for a rank that went another way. So if it goes on holding the
 * fragment, a resend takes its contents to the reducer.
 */
INA_INLINE void ina_repair_held_by_slot(struct ina_flow *flow, u32 seq,
					bool forgotten, u64 now)
{
	if (forgotten)
		ina_repair_doubt_all(flow, now);
	if (forgotten || ina_repair_held_too_long(flow, seq, now))
		ina_repair_queue(flow, seq, INA_FRAG_RESEND_DUE);
	ina_fragment(flow, seq)->flags |= INA_FRAG_IN_SLOT;
}

/* After so many time-outs, another's loss no longer explains who is awaited. */
#define INA_LONG_WAIT 6

INA_INLINE void ina_repair_take_status(struct ina_flow *flow,
				       const struct ina_hdr *hdr, u64 now)
{
	struct ina_fragment *fragment = ina_outstanding(flow, hdr->seq);

	if (hdr->flags & INA_F_NO_WAY) {
		ina_route_narrow(
			flow, ina_route_of_sent(flow, hdr->seq, hdr->reducer),
			&hdr->ranks);
		ina_repair_doubt_all(flow, now);
		return;
	}
	if (hdr->flags & INA_F_MISSING) {
		/* An endpoint also misses what has gone direct. */
		if (fragment && (fragment->way || !(hdr->flags & INA_F_VIA)))
			ina_repair_missing(flow, hdr->seq, 0, now);
		return;
	}
	if (hdr->flags & INA_F_DUPLICATE) {
		ina_repair_was_needless(flow, hdr->seq, now);
		return;
	}
	ina_rtt_answer(&flow->rtt, hdr->shape, flow->windows.went_direct, now);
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
		/* The path answers, so only a second loss is cause to slow. */
		fragment->backoff = fragment->resends;
		ina_repair_queue(flow, hdr->seq, INA_FRAG_RESEND_DUE);
		return;
	}
	if (!ina_endpoint(flow, fragment->way)->on_trial)
		ina_fragment_leave_link(flow, fragment);
	ina_repair_look_by(flow, now + flow->tune.rto_min_us * INA_US);
	/* All in flight waits for another rank, and would time that wait. */
	if (!ina_before(hdr->seq, flow->frontier))
		flow->disturbed_at = now;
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

#endif /* INA_CORE_REPAIR_H */
