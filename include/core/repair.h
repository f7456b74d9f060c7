/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Loss recovery. A missing result may be this rank's loss, another's, or a
 * straggler. So a rank first asks, with a bare header, and resends only if the
 * answer shows that its contribution is missing.
 */
#ifndef INA_CORE_REPAIR_H
#define INA_CORE_REPAIR_H

#include <core/route.h>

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

	if (fragment->flags & INA_FRAG_DUE ||
	    ina_queue_push(&flow->repairs, seq, 0, 0))
		fragment->flags |= due | INA_FRAG_SUSPECT;
}

/* One path keeps order, so the fragment before @seq on it should be back. */
INA_INLINE void ina_repair_suspect_before(struct ina_flow *flow, u32 seq)
{
	struct ina_fragment *later = ina_fragment(flow, seq);
	struct ina_fragment *fragment =
		ina_outstanding(flow, seq - later->behind);

	if (later->behind && fragment && fragment->reducer == later->reducer &&
	    !(fragment->flags & INA_FRAG_SUSPECT))
		ina_repair_queue(flow, seq - later->behind, INA_FRAG_QUERY_DUE);
}

/*
 * A switch counts as contended while it passes on more than about one float in
 * nine: each that it does adds so much to a score, and each answer takes 1 off.
 */
#define INA_PASSED_WEIGHT 8
#define INA_PASSED_CONTENDED 16
#define INA_PASSED_MAX 256

/*
 * Looks at one more fragment before @seq, whose answer from a switch has come.
 * One that went the same way @margin earlier should be back, whatever its reducer.
 */
INA_INLINE void ina_repair_sweep(struct ina_flow *flow, u32 seq, u64 margin)
{
	const struct ina_fragment *later = ina_fragment(flow, seq), *fragment;

	if (flow->swept - flow->una > flow->next - flow->una)
		flow->swept = flow->una;
	if (!ina_before(flow->swept, seq))
		return;
	fragment = ina_fragment(flow, flow->swept);
	if ((fragment->flags & (INA_FRAG_SENT | INA_FRAG_SUSPECT)) ==
		    INA_FRAG_SENT &&
	    fragment->way == later->way) {
		if (fragment->sent_at + margin >= later->sent_at)
			return;
		ina_repair_queue(flow, flow->swept, INA_FRAG_QUERY_DUE);
	}
	flow->swept++;
}

/*
 * Fragment @seq's result, with @flags, has come. A switch's answer overtakes
 * what the switch has passed on to a reducer. So while it is contended a gap
 * shows nothing, and only a fragment that is two round trips older is queried.
 */
INA_INLINE void ina_repair_overtaken(struct ina_flow *flow, u32 seq, u8 flags)
{
	bool contended = flow->passed > INA_PASSED_CONTENDED;
	u64 margin = contended ? 2 * flow->rtt.smooth : flow->rtt.smooth / 4;

	if (!(flags & INA_F_ANSWERED) || !contended)
		ina_repair_suspect_before(flow, seq);
	if (flags & INA_F_REPEAT || !ina_fragment(flow, seq)->way)
		return;
	if (!(flags & INA_F_ANSWERED)) {
		flow->passed = ina_min(flow->passed + INA_PASSED_WEIGHT,
				       INA_PASSED_MAX);
		return;
	}
	flow->passed -= !!flow->passed;
	/* Twice, so that the sweep catches up after it has waited. */
	ina_repair_sweep(flow, seq, margin);
	ina_repair_sweep(flow, seq, margin);
}

/*
 * Whether a result that a query has fetched shows a loss. Floats that a switch
 * has passed on are asked for early, and the first copy may be on its way.
 */
INA_INLINE bool ina_repair_was_lost(const struct ina_fragment *fragment,
				    const struct ina_hdr *result)
{
	return !(result->shape & INA_SHAPE_FLOAT) || !fragment->way ||
	       result->flags & INA_F_MERGED || fragment->backoff;
}

/* A switch gets one resend, and queries for as long as it answers them. */
INA_INLINE u32 ina_repair_way(struct ina_flow *flow,
			      const struct ina_fragment *fragment)
{
	if (fragment->resends || fragment->flags & INA_FRAG_ASKED ||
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
	if (out->hdr.type == INA_PKT_QUERY) {
		fragment->flags |= INA_FRAG_ASKED;
		flow->count.queries++;
		/* A reducer that has turned to the ranks is done with the switch. */
		if (!out->way && fragment->reducer == flow->rank)
			fragment->resends = 1;
		/* Losses come in runs. */
		ina_repair_suspect_before(flow, out->hdr.seq);
		return;
	}
	fragment->flags &= ~(INA_FRAG_ASKED | INA_FRAG_IN_SLOT);
	fragment->resends += fragment->resends < 255;
	flow->count.resent++;
}

/*
 * A result's round trip includes any wait for other ranks, and theirs for their
 * time-outs: fed back, it would grow without end. So while answers show that
 * something is lost or late, they alone are timed.
 */
INA_INLINE void ina_repair_answered(struct ina_flow *flow, u32 stamp, u64 now)
{
	ina_rtt_answer(&flow->rtt, stamp, now);
	flow->disturbed_at = now;
}

/* No straggler explains what is missing: look at all that is overdue. */
INA_INLINE void ina_repair_doubt_all(struct ina_flow *flow, u64 now)
{
	flow->doubted_at = now;
	flow->frontier = flow->next;
	flow->news = true;
}

/* This rank's contribution to @seq, or its copy of the result, was lost. */
INA_INLINE void ina_repair_own_loss(struct ina_flow *flow, u32 seq, u64 now)
{
	struct ina_fragment *fragment = ina_fragment(flow, seq);

	flow->count.lost++;
	ina_windows_loss(&flow->windows, &flow->tune, fragment->sent_at, now);
	if ((!(fragment->flags & INA_FRAG_REPAIRED) &&
	     ina_route_failed(flow, fragment, now)) ||
	    fragment->flags & INA_FRAG_STALLED)
		ina_repair_doubt_all(flow, now);
	/* It took a second query: the first vanished as the fragment did. */
	if (fragment->flags & INA_FRAG_STALLED && fragment->backoff > 1)
		flow->unheard_at = now;
	fragment->flags &= ~INA_FRAG_STALLED;
	fragment->flags |= INA_FRAG_REPAIRED;
}

/*
 * A slot may wait for a rank that went another way. So if it still holds the
 * fragment at the second asking, a resend takes its contents to the reducer.
 */
INA_INLINE void ina_repair_held_by_slot(struct ina_flow *flow, u32 seq,
					bool forgotten, u64 now)
{
	struct ina_fragment *fragment = ina_fragment(flow, seq);

	if (forgotten)
		ina_repair_doubt_all(flow, now);
	if (forgotten || fragment->flags & INA_FRAG_IN_SLOT)
		ina_repair_queue(flow, seq, INA_FRAG_RESEND_DUE);
	fragment->flags |= INA_FRAG_IN_SLOT;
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
	ina_repair_answered(flow, hdr->shape, now);
	if (!fragment || !(fragment->flags & INA_FRAG_ASKED)) {
		flow->count.duplicates++;
		return;
	}
	fragment->flags &= ~INA_FRAG_ASKED;
	if (!ina_ranks_has(&hdr->ranks, flow->rank)) {
		if (!(fragment->flags & INA_FRAG_IN_SLOT))
			ina_repair_own_loss(flow, hdr->seq, now);
		/* The path answers, so only a second loss is cause to slow. */
		fragment->backoff = fragment->resends;
		ina_repair_queue(flow, hdr->seq, INA_FRAG_RESEND_DUE);
		return;
	}
	ina_fragment_leave_link(flow, fragment);
	if (!ina_before(hdr->seq, flow->frontier) ||
	    fragment->backoff >= INA_LONG_WAIT) {
		flow->awaited = flow->senders;
		ina_ranks_drop(&flow->awaited, &hdr->ranks);
	}
	if (hdr->flags & INA_F_PASSED)
		fragment->resends = 1;
	else if (hdr->flags & INA_F_VIA)
		ina_repair_held_by_slot(
			flow, hdr->seq,
			ina_ranks_within(&flow->senders, &hdr->ranks), now);
}

/* Stalls with so few results between them are no straggler's doing. */
#define INA_STALL_SPACING 8

INA_INLINE void ina_repair_time_out(struct ina_flow *flow, u32 seq, u64 now)
{
	struct ina_fragment *fragment = ina_fragment(flow, seq);
	u64 between = flow->count.fragments - flow->stalled_count;

	if (!(fragment->flags & INA_FRAG_SUSPECT) &&
	    fragment->sent_at > flow->doubted_at) {
		fragment->flags |= INA_FRAG_STALLED;
		flow->stalled_count = flow->count.fragments;
		if (between && between < INA_STALL_SPACING)
			ina_repair_doubt_all(flow, now);
	}
	ina_repair_queue(flow, seq, INA_FRAG_QUERY_DUE);
	fragment->backoff += fragment->backoff < 255;
	flow->count.timeouts++;
	/* If its switch is silent, nobody else tells a reducer of its loss. */
	if (fragment->reducer == flow->rank && !fragment->resends &&
	    fragment->flags & INA_FRAG_ASKED)
		ina_repair_own_loss(flow, seq, now);
}

/* Whether it went by a way that has since been given up. */
INA_INLINE bool ina_repair_stranded(struct ina_flow *flow,
				    const struct ina_fragment *fragment)
{
	return fragment->way && !fragment->resends &&
	       !ina_route_usable(flow, fragment->way, fragment->reducer);
}

INA_INLINE u64 ina_repair_overdue_at(const struct ina_flow *flow,
				     const struct ina_fragment *fragment,
				     bool overtaken)
{
	u64 rto = ina_rto(&flow->rtt, &flow->tune, fragment->backoff);
	u64 at = fragment->tried_at + rto;

	if (fragment->flags & INA_FRAG_SUSPECT ||
	    fragment->sent_at <= flow->doubted_at)
		return at;
	/*
	 * While results flow, a gap on its own path is the surer sign. But they
	 * may be flowing on other paths only.
	 */
	return ina_min(ina_max(at, flow->progress_at + rto),
		       overtaken ?
			       ina_max(fragment->tried_at, flow->disturbed_at) +
				       2 * rto :
			       INA_NEVER);
}

/*
 * Queries what is overdue, and returns the time to look again. Ranks send in
 * order, so beyond the frontier all may be waiting for one straggler, and one
 * query stands for them all.
 */
INA_INLINE u64 ina_repair_tick(struct ina_flow *flow, u64 now)
{
	u64 next = INA_NEVER;

	for (u32 seq = flow->una; seq != flow->next; seq++) {
		struct ina_fragment *fragment = ina_outstanding(flow, seq);
		bool overtaken = ina_before(seq, flow->frontier);
		u64 at;

		if (!fragment)
			continue;
		if (ina_repair_stranded(flow, fragment))
			ina_repair_queue(flow, seq, INA_FRAG_RESEND_DUE);
		at = ina_repair_overdue_at(flow, fragment, overtaken);
		if (now >= at && !(fragment->flags & INA_FRAG_DUE))
			ina_repair_time_out(flow, seq, now);
		if (fragment->flags & INA_FRAG_DUE)
			at = now + ina_rto(&flow->rtt, &flow->tune,
					   fragment->backoff);
		next = ina_min(next, at);
		if (!overtaken)
			break;
	}
	return next;
}

#endif /* INA_CORE_REPAIR_H */
