// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <core/owner/tick.h>

/* Pings the pending ranks if that is due, with backoff. Returns the next time. */
static u64 ina_control_ping_pending(struct ina_flow *flow, u64 gap_max, u64 now)
{
	struct ina_control *control = &flow->control;

	if (now >= control->ping_at) {
		ina_ranks_join(&control->pings_due, &control->pending);
		ina_ranks_clear(&control->answered_small);
		control->ping_at = now + control->ping_gap;
		control->ping_gap = ina_min(2 * control->ping_gap, gap_max);
	}
	return control->ping_at;
}

/*
 * All ranks have answered. Opens the flow once endpoints and fast path are
 * tested, or after a grace time.
 */
static u64 ina_control_await_endpoints(struct ina_flow *flow, u64 now)
{
	struct ina_control *control = &flow->control;
	u64 probe_at = ina_route_tick(flow, now);

	if (!control->all_answered_at)
		control->all_answered_at = now;
	if (probe_at != INA_NEVER &&
	    now < control->all_answered_at + INA_ENDPOINT_GRACE)
		return ina_min(probe_at,
			       control->all_answered_at + INA_ENDPOINT_GRACE);
	if (now < ina_fast_awaited_until(flow))
		return ina_min(probe_at, ina_fast_awaited_until(flow));
	flow->state = INA_STATE_OPEN;
	return INA_NEVER;
}

/*
 * How many small answers without a full-size one show an MTU fault at the
 * deadline. A short time-out leaves room for only a few. In a long one, a few
 * may come from a rank that has died since.
 */
static u32 ina_control_small_answers_limit(const struct ina_flow *flow)
{
	u64 greetings = flow->tune.timeout_ms * INA_MS /
			ina_divisor(ina_control_gap_max(flow));

	return ina_min(ina_max(greetings / 4, 3), INA_SMALL_ANSWERS_MAX);
}

/*
 * The longest interval between a connecting flow's pings. It grows with the time
 * spent, since a host that is overloaded by the pings of all its ranks drops the
 * answers too.
 */
static u64 ina_control_connect_gap(const struct ina_flow *flow, u64 now)
{
	return ina_max(ina_control_gap_max(flow),
		       (now - flow->control.since) / 32);
}

/*
 * Whether several other ranks all answer with small packets only, so that this
 * rank's own MTU is at fault.
 */
static bool ina_control_all_paths_small(const struct ina_flow *flow)
{
	for (u32 rank = 0; rank < ina_flow_size(flow); rank++)
		if (rank != flow->rank && !flow->control.small_answers[rank])
			return false;
	return flow->params.size > 2 &&
	       ina_ranks_within(&flow->others, &flow->control.pending);
}

static u64 ina_control_connect(struct ina_flow *flow, u64 now)
{
	struct ina_control *control = &flow->control;
	u64 deadline = control->since + flow->tune.timeout_ms * INA_MS;
	u32 enough = now < deadline ? INA_SMALL_ANSWERS_MAX :
				      ina_control_small_answers_limit(flow);
	struct ina_ranks narrow = {};

	if (ina_ranks_empty(&control->pending))
		return ina_control_await_endpoints(flow, now);
	for (u32 rank = 0; rank < ina_flow_size(flow); rank++)
		if (control->small_answers[rank] >= enough)
			ina_ranks_add(&narrow, rank);
	ina_ranks_keep(&narrow, &control->pending);
	if (!ina_ranks_empty(&narrow) && ina_control_all_paths_small(flow)) {
		ina_ranks_clear(&narrow);
		ina_ranks_add(&narrow, flow->rank);
	}
	if (!ina_ranks_empty(&narrow))
		ina_flow_fail(flow, INA_CAUSE_MTU, control->full_bytes, &narrow,
			      now);
	else if (now >= deadline)
		ina_flow_fail(flow, INA_CAUSE_SILENT, flow->tune.timeout_ms,
			      &control->pending, now);
	return ina_min(ina_control_ping_pending(
			       flow, ina_control_connect_gap(flow, now), now),
		       deadline);
}

/* The ranks whose data the oldest fragment is waiting for. */
static void ina_control_stalled(struct ina_flow *flow, struct ina_ranks *named)
{
	const struct ina_entry *entry = ina_entry(flow, flow->una);
	u8 reducer = ina_reducer_of(flow, flow->una);

	*named = reducer == flow->rank ? flow->senders : flow->awaited;
	if (ina_entry_state(entry, flow->una) == INA_ENTRY_PARTIAL)
		ina_ranks_drop(named, &entry->ranks);
	if (reducer != flow->rank || ina_ranks_empty(named))
		ina_ranks_add(named, reducer);
}

static void ina_control_time_out(struct ina_flow *flow, u64 now)
{
	struct ina_control *control = &flow->control;
	struct ina_ranks named = control->pending;
	struct ina_fault why = { .cause = INA_CAUSE_SILENT,
				 .value = flow->tune.timeout_ms,
				 .ranks = named };

	if (!ina_ranks_empty(&named)) {
		ina_diagnose_silence(flow, &why);
	} else if (!ina_ranks_empty(&control->late)) {
		why.cause = INA_CAUSE_LATE;
		why.ranks = control->late;
	} else if (!ina_diagnose_paths(flow, &why)) {
		ina_control_stalled(flow, &why.ranks);
		ina_diagnose_stall(flow, &why, ina_reducer_of(flow, flow->una));
	}
	if (why.cause == INA_CAUSE_MTU)
		why.value = control->full_bytes;
	ina_flow_fail_with(flow, &why, now);
}

static void ina_control_start_check(struct ina_flow *flow, u64 now)
{
	struct ina_control *control = &flow->control;

	control->path_check_for = flow->progress_at;
	ina_ranks_clear(&control->late);
	ina_control_ping_all(flow, now);
	ina_connectivity_join(flow, now);
	control->path_check.unreported = control->pending;
	/*
	 * Ping the oldest fragment's reducer even if it has closed: it may hold
	 * the result.
	 */
	ina_ranks_add(&control->pending, ina_reducer_of(flow, flow->una));
	ina_ranks_remove(&control->pending, flow->rank);
	/* However late this owner woke, the others get time to answer. */
	control->since = now;
}

static u64 ina_control_deadline(struct ina_flow *flow, u64 now)
{
	struct ina_control *control = &flow->control;
	u64 deadline = flow->progress_at + flow->tune.timeout_ms * INA_MS;
	u64 span = ina_connectivity_span(flow);

	if (now < deadline - span)
		return deadline - span;
	if (control->path_check_for != flow->progress_at)
		ina_control_start_check(flow, now);
	deadline = ina_max(deadline, control->since + span);
	if (now >= deadline)
		ina_control_time_out(flow, now);
	return ina_min(ina_control_ping_pending(flow, span / 16, now),
		       deadline);
}

/*
 * Whether a rank has closed in the middle of a call of several messages. It has then
 * kept no copy of the results that were to stay in place; see ina_result_stays().
 */
static bool ina_control_closed_midway(struct ina_flow *flow)
{
	const struct ina_posted *message = ina_message_of(flow, flow->una);

	return ina_before(flow->control.fault_seq,
			  message->end + message->following);
}

/*
 * Fails the flow with a recorded fault, once the messages before the fault are
 * complete or a grace time has passed.
 */
static u64 ina_control_apply_fault(struct ina_flow *flow, u64 now)
{
	struct ina_control *control = &flow->control;
	struct ina_fault fault = control->fault;
	bool reached = !ina_before(flow->una, control->fault_seq);

	if (!fault.cause)
		return INA_NEVER;
	/*
	 * A fault in other ranks' messages is reported by this rank's first
	 * message, not by its connect.
	 */
	if (flow->state == INA_STATE_CONNECTING &&
	    (fault.cause == INA_CAUSE_MISMATCH || control->fault_has_message))
		return INA_NEVER;
	/* That another rank has closed matters only to a further message. */
	if (fault.cause == INA_CAUSE_CLOSED &&
	    (!ina_flow_busy(flow) ||
	     (!reached && !ina_control_closed_midway(flow))))
		return INA_NEVER;
	if (!reached && now < control->fault_at + INA_FAULT_GRACE)
		return control->fault_at + INA_FAULT_GRACE;
	ina_flow_fail(flow, fault.cause, fault.value, &fault.ranks, now);
	return INA_NEVER;
}

static u64 ina_control_linger(struct ina_flow *flow, u64 now)
{
	struct ina_control *control = &flow->control;
	u64 linger = flow->tune.linger_ms * INA_MS;
	u64 end = ina_min(ina_max(control->since, flow->asked_at) + linger,
			  control->since + ina_linger_max(&flow->tune));

	if (now >= end)
		ina_ranks_clear(&control->pending);
	if (!ina_ranks_empty(&control->pending))
		return ina_min(ina_control_ping_pending(
				       flow, ina_control_gap_max(flow), now),
			       end);
	if (flow->state == INA_STATE_CLOSING)
		flow->state = INA_STATE_CLOSED;
	return INA_NEVER;
}

/* A dedicated reducer stays for as long as any sender does. */
static u64 ina_control_serve(struct ina_flow *flow, u64 now)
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

u64 ina_flow_tick(struct ina_flow *flow, u32 overhead, u64 now)
{
	u64 next = INA_NEVER;

	flow->control.full_bytes = flow->params.payload + overhead;
	if (flow->state <= INA_STATE_OPEN)
		next = ina_control_apply_fault(flow, now);
	if (flow->state == INA_STATE_CONNECTING)
		next = ina_min(next, ina_control_connect(flow, now));
	if (flow->state == INA_STATE_OPEN && ina_is_dedicated(flow, flow->rank))
		next = ina_min(next, ina_control_serve(flow, now));
	ina_shares_complete(flow);
	if (ina_flow_busy(flow)) {
		next = ina_min(next, ina_repair_tick(flow, now));
		next = ina_min(next, ina_shares_tick(flow, now));
		next = ina_min(next, ina_watch_stall(flow, now));
		next = ina_min(next, ina_route_tick(flow, now));
		next = ina_min(next, ina_control_deadline(flow, now));
		/*
		 * XDP may send without the owner's knowledge, so keep a timer
		 * for its losses.
		 */
		if (now - flow->progress_at < flow->tune.rto_max_us * INA_US)
			next = ina_min(next, now + ina_rto(&flow->rtt,
							   &flow->tune, 0));
	}
	if (flow->state == INA_STATE_OPEN)
		next = ina_min(next, ina_connectivity_tick(flow, now));
	if (flow->state > INA_STATE_OPEN)
		next = ina_control_linger(flow, now);
	flow->timer_at = next;
	return next;
}
