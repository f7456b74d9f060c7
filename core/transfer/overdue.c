// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The owner's timer for missing results; see overdue.h. */

#include <core/transfer/overdue.h>

/*
 * After this many unanswered queries, and one time-out, the next bypasses the
 * endpoint.
 */
#define INA_QUERIES_BY_ENDPOINT 2
#define INA_QUERIES_BY_ENDPOINT_MAX 8 /* even if other packets come by it */
/* Tail loss probes on a lossy path, where each fragment may lack another rank. */
#define INA_PROBES_AFTER_LOSS 8

/*
 * Whether results show that every rank has sent fragment @seq. A later result from
 * one other reducer is not enough: that reducer may itself be the straggler, since
 * its own contribution crosses no link.
 */
static bool ina_passed_by_all(struct ina_flow *flow, u32 seq)
{
	u32 newest = flow->newest[ina_fragment(flow, seq)->reducer];

	return flow->all_sent - seq - 1 < flow->next - seq ||
	       newest - seq - 1 < flow->next - seq;
}

/* Whether later results have overtaken fragment @seq since it was last tried. */
static bool ina_overtaken(struct ina_flow *flow, u32 seq)
{
	const struct ina_fragment *fragment = ina_fragment(flow, seq);

	return ina_sent_before_acked(flow, seq) &&
	       ina_passed_by_all(flow, seq) &&
	       fragment->tried_at <=
		       ina_overtaking_way(flow, fragment)->acked_sent_at;
}

/* When the overtaken @fragment is overdue. */
static u64 ina_overdue_overtaken(struct ina_flow *flow,
				 const struct ina_fragment *fragment)
{
	const struct ina_endpoint *way = ina_overtaking_way(flow, fragment);
	u64 wait = ina_rtt_resend_wait(&flow->rtt);

	if (fragment->flags & INA_FRAG_SUSPECT)
		return fragment->tried_at +
		       ina_back_off(wait, &flow->tune, fragment->backoff);
	return fragment->tried_at + (way->acked_at - way->acked_sent_at) + wait;
}

/* When fragment @seq is overdue if no more results come. */
static u64 ina_overdue_silent(struct ina_flow *flow, u32 seq)
{
	const struct ina_fragment *fragment = ina_fragment(flow, seq);
	const struct ina_rtt *rtt = &flow->rtt;
	u64 wait = ina_rtt_probe_timeout(rtt, &flow->tune), at;

	if (!(fragment->flags & INA_FRAG_SUSPECT))
		return wait +
		       (fragment->sent_at <= flow->recheck_before ?
				fragment->sent_at :
				ina_max(fragment->sent_at, flow->progress_at));
	/* At a lossy tail, a recent answer shows how far queues have drained. */
	if (rtt->answered_at >=
		    ina_min(fragment->tried_at, flow->progress_at) &&
	    ina_flow_at_lossy_tail(flow))
		wait = ina_min(wait, ina_max(4 * rtt->answer + rtt->reorder,
					     flow->tune.rto_min_us * INA_US));
	/* The fragment may be in a slow reducer's queue, and the query behind it. */
	else if (fragment->unanswered > 1 && !fragment->way)
		wait = ina_max(wait, 2 * rtt->answer);
	at = fragment->tried_at +
	     ina_back_off(wait, &flow->tune,
			  fragment->unanswered ? fragment->unanswered - 1 :
						 fragment->backoff);
	return ina_max(at, flow->progress_at + wait);
}

/* Whether fragment @seq's queries went unanswered often enough to go direct now. */
static bool ina_overdue_goes_direct(struct ina_flow *flow, u32 seq, u64 now)
{
	const struct ina_fragment *fragment = ina_fragment(flow, seq);
	u64 since = fragment->sent_at;

	if (!fragment->way || fragment->flags & INA_FRAG_DIRECT)
		return false;
	if (ina_endpoint(flow, fragment->way)->retrying)
		return fragment->unanswered;
	/* The packets that keep coming may be only other stalled ranks' queries. */
	if (fragment->unanswered >= INA_QUERIES_BY_ENDPOINT_MAX)
		return true;
	/* While packets come by endpoints, the queries may be in a queue. */
	if (!ina_overtaken(flow, seq))
		since = ina_max(since, flow->via_at);
	return fragment->unanswered >= INA_QUERIES_BY_ENDPOINT &&
	       now - since >= ina_rto(&flow->rtt, &flow->tune, 0);
}

static void ina_overdue_query(struct ina_flow *flow, u32 seq, bool overtaken,
			      u64 now)
{
	struct ina_fragment *fragment = ina_fragment(flow, seq);
	bool first = !(fragment->flags & INA_FRAG_SUSPECT);

	if (first && !ina_overtaken(flow, seq) &&
	    fragment->sent_at > flow->recheck_before)
		fragment->flags |= INA_FRAG_STALLED;
	fragment->presumed = first && overtaken ? INA_PRESUMED_OVERDUE :
						  INA_PRESUMED_NOTHING;
	ina_repair_queue(flow, seq, INA_FRAG_QUERY_DUE);
	fragment->backoff += fragment->backoff < 255;
	flow->count.timeouts += !overtaken;
	if (!ina_overdue_goes_direct(flow, seq, now))
		return;
	fragment->flags |= INA_FRAG_DIRECT;
	/* With a silent switch, nobody else tells a reducer of its own loss. */
	if (fragment->reducer == flow->rank)
		ina_repair_own_loss(flow, seq, 0, now);
}

/*
 * Repairs fragment @seq if it is overdue, and returns when to check it again.
 * Silence alone counts only if it is chosen as a tail loss @probe, was queried
 * before, or was sent before ina_repair_recheck_all().
 */
static u64 ina_overdue_check(struct ina_flow *flow, u32 seq, bool probe,
			     u64 now)
{
	struct ina_fragment *fragment = ina_fragment(flow, seq);
	u64 overtaken_at = INA_NEVER, at;

	if (fragment->flags & INA_FRAG_DUE)
		return now + ina_rtt_probe_timeout(&flow->rtt, &flow->tune);
	if (ina_overtaken(flow, seq))
		overtaken_at = ina_overdue_overtaken(flow, fragment);
	probe |= fragment->flags & INA_FRAG_SUSPECT ||
		 fragment->sent_at <= flow->recheck_before;
	at = ina_min(overtaken_at,
		     probe ? ina_overdue_silent(flow, seq) : INA_NEVER);
	if (fragment->flags & INA_FRAG_MISSING)
		at = fragment->tried_at + flow->rtt.reorder;
	if (now < at)
		return at;
	if (fragment->flags & INA_FRAG_MISSING)
		ina_repair_presume_lost(flow, seq, now);
	else
		ina_overdue_query(flow, seq, now >= overtaken_at, now);
	return now + ina_min(ina_rtt_resend_wait(&flow->rtt),
			     ina_rtt_probe_timeout(&flow->rtt, &flow->tune));
}

/* Whether @fragment was sent by an endpoint that has since been marked down. */
static bool ina_repair_way_is_down(struct ina_flow *flow,
				   const struct ina_fragment *fragment)
{
	return fragment->way && !(fragment->flags & INA_FRAG_DIRECT) &&
	       !ina_route_usable(flow, fragment->way, fragment->reducer);
}

u64 ina_repair_tick(struct ina_flow *flow, u64 now)
{
	u32 una = flow->una, end;
	u64 next = INA_NEVER;
	bool tail = flow->next == flow->posted;
	u32 probes = ina_flow_at_lossy_tail(flow) ? INA_PROBES_AFTER_LOSS : 1;

	ina_read_once(una);
	end = una + ina_at_most(flow->next - una, INA_WINDOW_MAX);
	for (u32 seq = una; seq != end; seq++) {
		struct ina_fragment *fragment = ina_outstanding(flow, seq);
		bool probe;

		if (!fragment)
			continue;
		if (ina_repair_way_is_down(flow, fragment))
			ina_repair_queue(flow, seq, INA_FRAG_RESEND_DUE);
		/*
		 * Overtaken fragments have a timer of their own, and use up no
		 * probe.
		 */
		probe = tail && ina_sent_before_acked(flow, seq);
		if (!probe && probes && !ina_overtaken(flow, seq)) {
			probe = true;
			probes--;
		}
		next = ina_min(next, ina_overdue_check(flow, seq, probe, now));
	}
	flow->due_at = INA_NEVER;
	return next;
}
