/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A running transfer, as the owner and the fast path both drive it:
 *
 *	ina_transfer_take()	for a packet that has arrived,
 *	ina_transfer_settle()	until it returns false,
 *	ina_transfer_peek()	for the packet to send next, and, if it is sent,
 *	ina_transfer_commit()
 *
 * None of these loops, so each is a bounded step for the verifier.
 */
#ifndef INA_CORE_TRANSFER_H
#define INA_CORE_TRANSFER_H

#include "reducer.h"

/* Whether @hdr is for ina_transfer_take(). Only an owner takes floats to add. */
INA_INLINE bool ina_transfer_takes(const struct ina_hdr *hdr)
{
	return ina_is_transfer(hdr->type) &&
	       (hdr->type != INA_PKT_CONTRIBUTION ||
		!ina_is_ordered(hdr->shape));
}

/* @hdr is intact, carries the flow's token, and ina_transfer_takes() it. */
INA_INLINE void ina_transfer_take(struct ina_flow *flow,
				  const struct ina_hdr *hdr, u32 len, u64 now,
				  struct ina_move *move)
{
	*move = (struct ina_move){};
	if (hdr->flags & INA_F_VIA)
		flow->via_at = now;
	if (hdr->type == INA_PKT_RESULT)
		ina_sender_take_result(flow, hdr, len, now, move);
	else if (hdr->type == INA_PKT_CONTRIBUTION)
		ina_reducer_take(flow, hdr, len, now, move);
	else if (hdr->type == INA_PKT_QUERY)
		ina_reducer_take_query(flow, hdr, now);
	else
		ina_repair_take_status(flow, hdr, now);
}

/* Does one piece of the work that needs no packet, if there is any. */
INA_INLINE bool ina_transfer_settle(struct ina_flow *flow, u64 now,
				    struct ina_move *move)
{
	*move = (struct ina_move){};
	if (flow->state == INA_STATE_OPEN && ina_sender_retire(flow)) {
		u32 past = flow->una - flow->terms.window - 1;

		if (ina_entry_may_exist(flow, past))
			ina_entry_forget(flow, past);
		return true;
	}
	if (flow->state == INA_STATE_OPEN && ina_reducer_enter(flow, now, move))
		return true;
	return ina_nack_step(flow) || ina_repair_skip(flow) ||
	       ina_reducer_skip(flow);
}

/*
 * Whether @out may leave its payload out if that is zeros. An XDP switch could
 * not lengthen such a packet to carry a sum, and its probes' answers say so.
 */
INA_INLINE bool ina_out_may_be_sparse(struct ina_flow *flow,
				      const struct ina_out *out)
{
	return !out->way || out->hdr.type == INA_PKT_RESULT ||
	       ina_is_ordered(out->hdr.shape) ||
	       ina_endpoint(flow, out->way)->sparse;
}

/* The pacer's clock for @out, which is a contribution or a result. */
INA_INLINE u32 ina_out_paced_as(const struct ina_out *out)
{
	if (out->hdr.flags & INA_F_REPEAT)
		return INA_PACED_REPAIR;
	return out->hdr.type == INA_PKT_RESULT ? INA_PACED_RESULT :
						 INA_PACED_CONTRIBUTION;
}

/* Others wait for replies, so those go first; new fragments go last. */
enum ina_source {
	INA_SOURCE_REPLIES,
	INA_SOURCE_REPAIRS,
	INA_SOURCE_NEW,
	INA_SOURCES
};

INA_INLINE bool ina_transfer_peek_at(struct ina_flow *flow, u32 source,
				     struct ina_out *out, u64 now)
{
	if (source == INA_SOURCE_REPLIES && ina_queue_len(&flow->replies))
		ina_reducer_peek(flow, out);
	else if (source == INA_SOURCE_REPAIRS && ina_queue_len(&flow->repairs))
		ina_sender_peek_repair(flow, out, now);
	else
		return source == INA_SOURCE_NEW &&
		       flow->state == INA_STATE_OPEN && ina_sender_room(flow) &&
		       ina_sender_peek_new(flow, out);
	return true;
}

/* For the fast path, which sends a packet for a packet and needs no pacing. */
INA_INLINE bool ina_transfer_peek(struct ina_flow *flow, struct ina_out *out,
				  u64 now)
{
	u32 source = INA_SOURCE_NEW;

	if (ina_queue_len(&flow->replies))
		source = INA_SOURCE_REPLIES;
	else if (ina_queue_len(&flow->repairs))
		source = INA_SOURCE_REPAIRS;
	return ina_transfer_peek_at(flow, source, out, now);
}

/* Only a rank's own fragments measure the rate, so without any it paces no reply. */
INA_INLINE bool ina_out_is_paced(const struct ina_flow *flow,
				 const struct ina_out *out)
{
	if (out->hdr.type == INA_PKT_RESULT)
		return ina_pacer_singly(&flow->pacer) && flow->on_link;
	return out->hdr.type == INA_PKT_CONTRIBUTION;
}

/* For an owner. If the pacer holds a packet back, @wake_at is lowered for it. */
INA_INLINE bool ina_transfer_peek_paced(struct ina_flow *flow,
					struct ina_out *out, u64 now,
					u64 *wake_at)
{
	for (u32 source = 0; source < INA_SOURCES; source++) {
		u64 due;

		if (!ina_transfer_peek_at(flow, source, out, now))
			continue;
		due = ina_pacer_due(&flow->pacer, ina_out_paced_as(out));
		if (due <= now || !ina_out_is_paced(flow, out))
			return true;
		*wake_at = ina_min(*wake_at, due);
	}
	return false;
}

INA_INLINE bool ina_out_is_resend(const struct ina_out *out)
{
	return out->hdr.type == INA_PKT_CONTRIBUTION &&
	       out->hdr.flags & INA_F_REPEAT;
}

INA_INLINE void ina_transfer_commit(struct ina_flow *flow,
				    const struct ina_out *out, bool fast,
				    u64 now)
{
	bool reply = out->hdr.type == INA_PKT_RESULT ||
		     out->hdr.type == INA_PKT_STATUS;
	bool repeat = out->hdr.flags & INA_F_REPEAT;

	if (reply)
		ina_reducer_commit(flow, out);
	else if (repeat || out->hdr.type == INA_PKT_QUERY)
		ina_repair_commit(flow, out, now);
	else
		ina_sender_commit_new(flow, out, now);
	if (out->hdr.type > INA_PKT_RESULT)
		return;
	if (reply || repeat)
		ina_pacer_sent(&flow->pacer, ina_out_paced_as(out), out->len,
			       now);
	flow->count.sent++;
	flow->count.sent_xdp += fast;
	flow->count.resent_xdp += fast && ina_out_is_resend(out);
}

/*
 * Whether the owner's timer is set too late: a repair is due before it, or the
 * owner backed off for a straggler, and that has just caught up.
 */
INA_INLINE bool ina_transfer_timer_late(const struct ina_flow *flow, u64 now)
{
	if (!ina_flow_busy(flow))
		return false;
	return flow->timer_at > flow->due_at ||
	       (flow->progress_at == now &&
		flow->timer_at >
			now + 2 * ina_rtt_silence(&flow->rtt, &flow->tune));
}

/*
 * The fast path has one frame to answer with. Whether there is work that it
 * should rather spend that frame on waking the owner for.
 */
INA_INLINE bool ina_transfer_needs_owner(struct ina_flow *flow, u64 now)
{
	u32 backlog = ina_sender_room(flow) + ina_queue_len(&flow->repairs);

	if (flow->news || flow->stage.due || ina_reducer_backlog(flow))
		return true;
	return ina_transfer_timer_late(flow, now) ||
	       (ina_flow_busy(flow) &&
		backlog > 2 + flow->windows.link / INA_ONE / 8);
}

/* Whether @out, which the frame cannot carry, can wait for a later frame. */
INA_INLINE bool ina_transfer_can_wait(const struct ina_flow *flow,
				      const struct ina_out *out)
{
	return out->hdr.type == INA_PKT_CONTRIBUTION &&
	       ina_before(flow->frontier + 4, flow->next);
}

/* Whether a wake-up is to be sent now: one is enough, unless it got lost. */
INA_INLINE bool ina_transfer_wake(struct ina_flow *flow, u64 now)
{
	if (flow->woken_at &&
	    now - flow->woken_at < ina_rto(&flow->rtt, &flow->tune, 0))
		return false;
	flow->woken_at = now;
	flow->count.wakeups++;
	return true;
}

#endif /* INA_CORE_TRANSFER_H */
