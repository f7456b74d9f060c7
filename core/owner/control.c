// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <core/owner/control.h>

static void ina_control_take_close(struct ina_flow *flow,
				   const struct ina_hdr *hdr, u64 now)
{
	struct ina_fault *fault =
		ina_flow_defer_fault(flow, INA_CAUSE_CLOSED, hdr->seq, now);

	if (fault)
		ina_ranks_add(&fault->ranks, hdr->rank);
	ina_ranks_add(&flow->control.gone, hdr->rank);
	ina_ranks_remove(&flow->control.pending, hdr->rank);
}

/*
 * Answers the ping of a connecting rank with a full-size packet and a small one,
 * so that it can tell too small an MTU from loss. Rate-limited, since pings can
 * arrive faster than a slow link carries full-size answers.
 */
static void ina_control_answer_connect(struct ina_flow *flow, u8 rank, u64 now)
{
	struct ina_control *control = &flow->control;

	if (now >= control->answered_full_at + ina_control_gap_max(flow)) {
		control->answered_full_at = now;
		ina_ranks_clear(&control->answered_full);
	}
	if (ina_ranks_has(&control->answered_full, rank))
		return;
	ina_ranks_add(&control->answered_full, rank);
	ina_ranks_add(&control->full_answers_due, rank);
	ina_ranks_add(&control->answers_due, rank);
	if (!control->all_answered_at && ina_ranks_has(&control->pending, rank))
		ina_ranks_add(&control->pings_due, rank);
}

/* Counts one for each round of pings, since the network may repeat an answer. */
static void ina_control_count_small(struct ina_control *control, u8 rank)
{
	if (!ina_ranks_has(&control->answered_small, rank) &&
	    control->small_answers[rank] < 255)
		control->small_answers[rank]++;
	ina_ranks_add(&control->answered_small, rank);
}

static void ina_control_take_ping(struct ina_flow *flow,
				  const struct ina_hdr *hdr, u32 len, u64 now)
{
	struct ina_control *control = &flow->control;
	bool answer = hdr->flags & INA_F_REPEAT;
	bool sender = ina_ranks_has(&flow->senders, hdr->rank);

	if (hdr->flags & INA_F_CONNECTING)
		ina_control_answer_connect(flow, hdr->rank, now);
	else if (!answer)
		ina_ranks_add(len ? &control->full_answers_due :
				    &control->answers_due,
			      hdr->rank);
	if (flow->state == INA_STATE_OPEN)
		ina_connectivity_take_ping(flow, hdr, len, now);
	if (hdr->flags & INA_F_CLOSING) {
		ina_control_take_close(flow, hdr, now);
	} else if (flow->state == INA_STATE_CONNECTING) {
		if (len)
			ina_ranks_remove(&control->pending, hdr->rank);
		else if (answer)
			ina_control_count_small(control, hdr->rank);
	} else if (flow->state == INA_STATE_OPEN) {
		ina_ranks_remove(&control->pending, hdr->rank);
		if (sender)
			ina_watch_take_ping(flow, hdr, now);
		/*
		 * A rank is late only if it has posted nothing further and waits
		 * for no result.
		 */
		if (sender && !ina_before(flow->una, hdr->tag) &&
		    hdr->seq == (u32)hdr->tag)
			ina_ranks_add(&control->late, hdr->rank);
	} else if (flow->state == INA_STATE_CLOSING) {
		if (sender && ina_before(hdr->seq, flow->una))
			flow->asked_at = now;
		else if (hdr->flags & INA_F_PARTED)
			ina_ranks_remove(&control->pending, hdr->rank);
	}
}

/*
 * If a connecting rank is told that it is the silent one, it names the ranks
 * that it has not heard instead. So each end of a broken path reports the other.
 */
static void ina_control_name_peers(struct ina_flow *flow,
				   struct ina_fault *fault)
{
	if (flow->state == INA_STATE_CONNECTING &&
	    fault->cause == INA_CAUSE_SILENT &&
	    ina_ranks_has(&fault->ranks, flow->rank) &&
	    !ina_ranks_empty(&flow->control.pending))
		fault->ranks = flow->control.pending;
}

static void ina_control_take_abort(struct ina_flow *flow,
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
	    hdr->seq == control->fault_seq && flow->state <= INA_STATE_OPEN)
		control->fault.cause = INA_CAUSE_NONE;
	fault = ina_flow_defer_fault(flow, packet->fault.cause, hdr->seq, now);
	if (fault) {
		*fault = packet->fault;
		control->fault_has_message =
			fault->cause == INA_CAUSE_ABORTED &&
			(u32)hdr->tag != flow->params.first_seq;
		ina_control_name_peers(flow, fault);
	}
	ina_ranks_add(&control->gone, hdr->rank);
	ina_ranks_remove(&control->pending, hdr->rank);
	/*
	 * Acknowledge only once this flow has ended too. Until then the sender
	 * must stay, since it may hold results that this rank lacks.
	 */
	if (flow->state > INA_STATE_OPEN && !(hdr->flags & INA_F_REPEAT))
		ina_ranks_add(&control->answers_due, hdr->rank);
}

void ina_control_take(struct ina_flow *flow, const struct ina_packet *packet,
		      u32 len, u64 now)
{
	const struct ina_hdr *hdr = &packet->hdr;

	if (hdr->type == INA_PKT_PROBE)
		ina_route_take_probe(flow, hdr);
	else if (!ina_ranks_has(&flow->others, hdr->rank))
		flow->count.malformed++;
	else if (hdr->type == INA_PKT_PING)
		ina_control_take_ping(flow, hdr, len, now);
	else if (hdr->type == INA_PKT_TEST)
		ina_fast_take(flow, hdr, len);
	else if (hdr->type == INA_PKT_SHARES)
		ina_shares_take(flow, packet, len, now);
	else
		ina_control_take_abort(flow, packet, len, now);
}
