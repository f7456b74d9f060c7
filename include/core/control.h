/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The start and the end of a flow, which are its owner's alone. Each phase
 * calls the ranks that are pending until they answer or time runs out.
 *
 *	meeting:   every rank is ready, and full packets get through to it
 *	roll call: shortly before a deadline, to learn whom to name
 *	closing:   every rank holds all results
 *	failed:    every rank knows the fault
 */
#ifndef INA_CORE_CONTROL_H
#define INA_CORE_CONTROL_H

#include <core/shares.h>
#include <core/transfer.h>
#include <core/watch.h>

#define INA_CALL_GAP_MIN (2 * INA_MS)
#define INA_CALL_GAP_MAX (100 * INA_MS)
#define INA_ROLL_CALL (2000 * INA_MS)
#define INA_ENDPOINT_GRACE (500 * INA_MS) /* the start waits for probes */
#define INA_DOOM_GRACE (1000 * INA_MS) /* a fault waits for earlier messages */
#define INA_UNPADDED_MAX 16
#define INA_LINGERS_MAX 8 /* a close ends after so many quiet times at most */

/*
 * All ranks call all, and many may share a host or an uplink. So the time
 * between calls is at least in proportion to the pairs.
 */
INA_INLINE u64 ina_control_gap(const struct ina_flow *flow, u64 least,
			       u64 per_pair)
{
	return ina_max(least, per_pair * flow->terms.size * flow->terms.size);
}

INA_INLINE u64 ina_control_gap_max(const struct ina_flow *flow)
{
	return ina_control_gap(flow, INA_CALL_GAP_MAX, 64 * INA_US);
}

INA_INLINE void ina_control_call_all(struct ina_flow *flow, u64 now)
{
	struct ina_control *control = &flow->control;

	control->pending = flow->others;
	ina_ranks_drop(&control->pending, &control->gone);
	control->call_at = now;
	control->call_gap = ina_control_gap(flow, INA_CALL_GAP_MIN, 8 * INA_US);
}

INA_INLINE void ina_control_enter(struct ina_flow *flow, u32 state, u64 now)
{
	flow->state = state;
	flow->control.since = now;
	ina_control_call_all(flow, now);
	/* Also to those that are gone, which may be waiting to hear just this. */
	flow->control.owe_call = flow->others;
}

/* @flow is all zeros. */
INA_INLINE void ina_flow_init(struct ina_flow *flow,
			      const struct ina_terms *terms,
			      const struct ina_tunables *tune, u8 rank,
			      u32 ring_bytes, u64 now)
{
	flow->terms = *terms;
	flow->tune = *tune;
	flow->rank = rank;
	flow->ring_bytes = ring_bytes;
	flow->una = terms->first_seq;
	flow->frontier = flow->una;
	flow->next = flow->una;
	flow->posted = flow->una;
	ina_ranks_fill(&flow->others, terms->size);
	ina_ranks_remove(&flow->others, rank);
	ina_ranks_fill(&flow->senders, terms->size - terms->dedicated);
	ina_ranks_remove(&flow->senders, rank);
	ina_windows_init(&flow->windows, tune);
	ina_control_enter(flow, INA_STATE_CONNECTING, now);
}

/* Fails the flow now, unless it has ended. */
INA_INLINE void ina_flow_fail(struct ina_flow *flow, u32 cause, u32 value,
			      const struct ina_ranks *ranks, u64 now)
{
	struct ina_fault *fault = &flow->control.fault;

	if (flow->state > INA_STATE_OPEN)
		return;
	/* A fault that was on its way is the better explanation. */
	if (!fault->cause || fault->cause == INA_CAUSE_CLOSED)
		*fault = (struct ina_fault){
			.cause = cause,
			.value = value,
			.ranks = *ranks,
		};
	ina_control_enter(flow, INA_STATE_FAILED, now);
	if (fault->cause == INA_CAUSE_SILENT)
		ina_ranks_drop(&flow->control.pending, &fault->ranks);
}

INA_INLINE void ina_flow_abort(struct ina_flow *flow, u64 now)
{
	struct ina_ranks me = {};

	ina_ranks_add(&me, flow->rank);
	ina_flow_fail(flow, INA_CAUSE_ABORTED, 0, &me, now);
}

INA_INLINE void ina_flow_close(struct ina_flow *flow, u64 now)
{
	if (flow->state == INA_STATE_OPEN && !ina_flow_busy(flow))
		ina_control_enter(flow, INA_STATE_CLOSING, now);
	else
		ina_flow_abort(flow, now);
}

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
		ina_ranks_add(&control->owe_answer, hdr->rank);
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
		if (sender && !ina_before(flow->una, hdr->tag))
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
	else if (hdr->type == INA_PKT_SHARES)
		ina_shares_take(flow, packet, len, now);
	else
		ina_control_take_abort(flow, packet, len, now);
}

/* Calls those that are pending, if it is time. Returns the next time. */
INA_INLINE u64 ina_control_call(struct ina_flow *flow, u64 gap_max, u64 now)
{
	struct ina_control *control = &flow->control;

	if (now >= control->call_at) {
		ina_ranks_join(&control->owe_call, &control->pending);
		control->call_at = now + control->call_gap;
		control->call_gap = ina_min(2 * control->call_gap, gap_max);
	}
	return control->call_at;
}

INA_INLINE u64 ina_control_await_endpoints(struct ina_flow *flow, u64 now)
{
	struct ina_control *control = &flow->control;
	u64 probe_at = ina_route_tick(flow, now);

	if (!control->met_at)
		control->met_at = now;
	if (probe_at != INA_NEVER && now < control->met_at + INA_ENDPOINT_GRACE)
		return ina_min(probe_at, control->met_at + INA_ENDPOINT_GRACE);
	flow->state = INA_STATE_OPEN;
	return INA_NEVER;
}

INA_INLINE u64 ina_control_meet(struct ina_flow *flow, u32 overhead, u64 now)
{
	struct ina_control *control = &flow->control;
	u64 deadline = control->since + flow->tune.timeout_ms * INA_MS;
	struct ina_ranks narrow = {};

	if (ina_ranks_empty(&control->pending))
		return ina_control_await_endpoints(flow, now);
	for (u32 rank = 0; rank < flow->terms.size; rank++)
		if (control->unpadded[rank] >=
		    (now < deadline ? INA_UNPADDED_MAX : 3))
			ina_ranks_add(&narrow, rank);
	ina_ranks_keep(&narrow, &control->pending);
	if (!ina_ranks_empty(&narrow))
		ina_flow_fail(flow, INA_CAUSE_MTU,
			      flow->terms.payload + overhead, &narrow, now);
	else if (now >= deadline)
		ina_flow_fail(flow, INA_CAUSE_SILENT, flow->tune.timeout_ms,
			      &control->pending, now);
	return ina_min(ina_control_call(flow, ina_control_gap_max(flow), now),
		       deadline);
}

INA_INLINE void ina_control_time_out(struct ina_flow *flow, u64 now)
{
	struct ina_control *control = &flow->control;
	struct ina_ranks named = control->pending;
	u32 cause = INA_CAUSE_SILENT;

	if (ina_ranks_empty(&named)) {
		named = control->late;
		cause = INA_CAUSE_LATE;
	}
	if (ina_ranks_empty(&named)) {
		named = flow->awaited;
		ina_ranks_add(&named, ina_reducer_of(flow, flow->una));
		cause = INA_CAUSE_STALLED;
	}
	ina_flow_fail(flow, cause, flow->tune.timeout_ms, &named, now);
}

INA_INLINE u64 ina_control_deadline(struct ina_flow *flow, u64 now)
{
	struct ina_control *control = &flow->control;
	u64 timeout = flow->tune.timeout_ms * INA_MS;
	u64 span = ina_min(timeout / 2, INA_ROLL_CALL);
	u64 deadline = flow->progress_at + timeout;

	if (now < deadline - span)
		return deadline - span;
	if (control->roll_call_for != flow->progress_at) {
		control->roll_call_for = flow->progress_at;
		ina_ranks_clear(&control->late);
		ina_control_call_all(flow, now);
		/* However late this owner woke, the others get time to answer. */
		control->since = now;
	}
	deadline = ina_max(deadline, control->since + span);
	if (now >= deadline)
		ina_control_time_out(flow, now);
	return ina_min(ina_control_call(flow, span / 16, now), deadline);
}

/* Lets a noted fault take effect when its turn has come. */
INA_INLINE u64 ina_control_doom(struct ina_flow *flow, u64 now)
{
	struct ina_control *control = &flow->control;
	struct ina_fault fault = control->fault;
	bool reached = !ina_before(flow->una, control->doom_seq);

	if (!fault.cause)
		return INA_NEVER;
	/* What befell quicker ranks' messages is for this one's first to tell. */
	if (flow->state == INA_STATE_CONNECTING &&
	    (fault.cause == INA_CAUSE_MISMATCH || control->doom_has_message))
		return INA_NEVER;
	/* That another rank has closed matters only to a further message. */
	if (fault.cause == INA_CAUSE_CLOSED &&
	    (!reached || !ina_flow_busy(flow)))
		return INA_NEVER;
	if (!reached && now < control->doom_at + INA_DOOM_GRACE)
		return control->doom_at + INA_DOOM_GRACE;
	ina_flow_fail(flow, fault.cause, fault.value, &fault.ranks, now);
	return INA_NEVER;
}

INA_INLINE u64 ina_control_linger(struct ina_flow *flow, u64 now)
{
	struct ina_control *control = &flow->control;
	u64 linger = flow->tune.linger_ms * INA_MS;
	u64 end = ina_min(ina_max(control->since, flow->asked_at) + linger,
			  control->since + INA_LINGERS_MAX * linger);

	if (now >= end)
		ina_ranks_clear(&control->pending);
	if (!ina_ranks_empty(&control->pending))
		return ina_min(ina_control_call(flow, ina_control_gap_max(flow),
						now),
			       end);
	if (flow->state == INA_STATE_CLOSING)
		flow->state = INA_STATE_CLOSED;
	return INA_NEVER;
}

/* A dedicated reducer stays for as long as any sender does. */
INA_INLINE u64 ina_control_serve(struct ina_flow *flow, u64 now)
{
	struct ina_ranks left = flow->senders, watched = {};

	ina_ranks_drop(&left, &flow->control.gone);
	if (ina_ranks_empty(&left)) {
		/* After an abort, the fault is to end it. */
		if (flow->control.fault.cause == INA_CAUSE_CLOSED)
			ina_flow_close(flow, now);
		return INA_NEVER;
	}
	ina_ranks_add(&watched, ina_ranks_first(&left));
	if (!ina_watch_sender(flow, &watched, now))
		ina_flow_fail(flow, INA_CAUSE_SILENT, flow->tune.timeout_ms,
			      &watched, now);
	return flow->control.report_at;
}

/*
 * All that time brings about. Returns when to call again; an idle flow has no
 * such time. @overhead is ina_overhead(), for the MTU in a fault.
 */
INA_INLINE u64 ina_flow_tick(struct ina_flow *flow, u32 overhead, u64 now)
{
	u64 next = INA_NEVER;

	if (flow->state <= INA_STATE_OPEN)
		next = ina_control_doom(flow, now);
	if (flow->state == INA_STATE_CONNECTING)
		next = ina_min(next, ina_control_meet(flow, overhead, now));
	if (flow->state == INA_STATE_OPEN && ina_is_dedicated(flow, flow->rank))
		next = ina_min(next, ina_control_serve(flow, now));
	ina_shares_settle(flow);
	if (ina_flow_busy(flow)) {
		next = ina_min(next, ina_repair_tick(flow, now));
		next = ina_min(next, ina_shares_tick(flow, now));
		next = ina_min(next, ina_watch_stall(flow, now));
		next = ina_min(next, ina_route_tick(flow, now));
		next = ina_min(next, ina_control_deadline(flow, now));
		/* The fast path sends on, and what it sends can be lost. */
		if (now - flow->progress_at < flow->tune.rto_max_us * INA_US)
			next = ina_min(next, now + ina_rto(&flow->rtt,
							   &flow->tune, 0));
	}
	if (flow->state > INA_STATE_OPEN)
		next = ina_control_linger(flow, now);
	flow->timer_at = next;
	return next;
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
 * fault, and that of shares their table; all other payload is zeros.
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
		}
		return true;
	}
	return ina_shares_next(flow, out) || ina_control_probe(flow, out);
}

#endif /* INA_CORE_CONTROL_H */
