// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <core/owner/phase.h>

#define INA_PING_GAP_MIN (2 * INA_MS)
#define INA_PING_GAP_MAX (100 * INA_MS)

u64 ina_control_gap(const struct ina_flow *flow, u64 least, u64 per_pair)
{
	return ina_max(least, per_pair * flow->params.size * flow->params.size);
}

u64 ina_control_gap_max(const struct ina_flow *flow)
{
	return ina_control_gap(flow, INA_PING_GAP_MAX, 64 * INA_US);
}

void ina_control_ping_all(struct ina_flow *flow, u64 now)
{
	struct ina_control *control = &flow->control;

	control->pending = flow->others;
	ina_ranks_drop(&control->pending, &control->gone);
	control->ping_at = now;
	control->ping_gap = ina_control_gap(flow, INA_PING_GAP_MIN, 8 * INA_US);
}

static void ina_control_enter(struct ina_flow *flow, u32 state, u64 now)
{
	flow->state = state;
	flow->control.since = now;
	ina_control_ping_all(flow, now);
	/*
	 * Also ping the ranks that have left: they may be lingering to hear of
	 * this.
	 */
	flow->control.pings_due = flow->others;
}

void ina_flow_init(struct ina_flow *flow, const struct ina_params *params,
		   const struct ina_tunables *tune, u8 rank, u32 ring_bytes,
		   u64 now)
{
	flow->params = *params;
	flow->tune = *tune;
	flow->rank = rank;
	flow->ring_bytes = ring_bytes;
	flow->una = params->first_seq;
	flow->frontier = flow->una;
	flow->next = flow->una;
	flow->posted = flow->una;
	flow->latest_entry = flow->una;
	ina_ranks_fill(&flow->others, params->size);
	ina_ranks_remove(&flow->others, rank);
	ina_ranks_fill(&flow->senders, params->size - params->dedicated);
	ina_ranks_remove(&flow->senders, rank);
	ina_windows_init(&flow->windows, tune);
	flow->shares.wanted_blocks = params->blocks;
	flow->stage.size =
		ina_min(INA_STAGED_MAX,
			INA_STAGED_BYTES / ina_divisor(params->payload));
	ina_control_enter(flow, INA_STATE_CONNECTING, now);
}

bool ina_fault_is_path(const struct ina_fault *fault)
{
	return fault->rank[0] != fault->rank[1] &&
	       (fault->cause == INA_CAUSE_SILENT ||
		fault->cause == INA_CAUSE_MTU ||
		fault->cause == INA_CAUSE_STALLED);
}

void ina_flow_fail_with(struct ina_flow *flow, const struct ina_fault *why,
			u64 now)
{
	struct ina_fault *fault = &flow->control.fault;

	if (flow->state > INA_STATE_OPEN)
		return;
	/* Keep a fault that another rank has reported: it is the root cause. */
	if (!fault->cause || fault->cause == INA_CAUSE_CLOSED)
		*fault = *why;
	ina_control_enter(flow, INA_STATE_FAILED, now);
	if (fault->cause == INA_CAUSE_SILENT && !ina_fault_is_path(fault))
		ina_ranks_drop(&flow->control.pending, &fault->ranks);
	if (fault->cause == INA_CAUSE_CUT_OFF &&
	    ina_ranks_has(&fault->ranks, flow->rank))
		ina_ranks_clear(&flow->control.pending);
}

void ina_flow_fail(struct ina_flow *flow, u32 cause, u32 value,
		   const struct ina_ranks *ranks, u64 now)
{
	const struct ina_fault why = { .cause = cause,
				       .value = value,
				       .ranks = *ranks };

	ina_flow_fail_with(flow, &why, now);
}

void ina_flow_abort(struct ina_flow *flow, u64 now)
{
	struct ina_ranks me = {};

	ina_ranks_add(&me, flow->rank);
	ina_flow_fail(flow, INA_CAUSE_ABORTED, 0, &me, now);
}

void ina_flow_close(struct ina_flow *flow, u64 now)
{
	if (flow->state == INA_STATE_OPEN && !ina_flow_busy(flow))
		ina_control_enter(flow, INA_STATE_CLOSING, now);
	else
		ina_flow_abort(flow, now);
}
