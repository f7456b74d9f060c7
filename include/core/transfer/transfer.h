/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The entry points of a running transfer. The owner and the fast path both call:
 *
 *	ina_transfer_take()	for a packet that has arrived,
 *	ina_transfer_advance()	until it returns false,
 *	ina_transfer_peek()	for the packet to send next, and, if it is sent,
 *	ina_transfer_commit()
 *
 * None of these loops, so each is a bounded step for the BPF verifier.
 */
#ifndef INA_CORE_TRANSFER_TRANSFER_H
#define INA_CORE_TRANSFER_TRANSFER_H

#include "reducer.h"
#include "status.h"

/**
 * ina_transfer_takes() - whether a packet is for ina_transfer_take()
 * @hdr: the packet's header
 *
 * Return: false for control packets and for floats to be added, which need the owner.
 */
INA_INLINE bool ina_transfer_takes(const struct ina_hdr *hdr)
{
	return ina_is_transfer(hdr->type) &&
	       (hdr->type != INA_PKT_CONTRIBUTION ||
		!ina_is_ordered(hdr->desc));
}

/**
 * ina_transfer_take() - process a result, a contribution, a query or a status
 * @flow: the flow, locked by the caller
 * @hdr: its header, with checksum and token verified; see ina_transfer_takes()
 * @len: the payload's length in bytes
 * @now: the monotonic time in ns
 * @move: gets the payload copies that the caller must make before it unlocks
 */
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

/**
 * ina_transfer_advance() - do one step of the work that needs no packet
 * @flow: the flow, locked by the caller
 * @now: the monotonic time in ns
 * @move: gets the payload copies that the caller must make before it unlocks
 *
 * A step advances una, finishes a sum that this rank reduces, queues a NACK, or drops
 * a stale item from a queue.
 *
 * Return: false if there was nothing to do.
 */
INA_INLINE bool ina_transfer_advance(struct ina_flow *flow, u64 now,
				     struct ina_move *move)
{
	*move = (struct ina_move){};
	if (flow->state == INA_STATE_OPEN && ina_sender_retire(flow)) {
		u32 past = flow->una - flow->params.window - 1;

		if (ina_entry_may_exist(flow, past))
			ina_entry_forget(flow, past);
		return true;
	}
	if (flow->state == INA_STATE_OPEN && ina_reducer_enter(flow, now, move))
		return true;
	return ina_nack_step(flow) || ina_repair_skip(flow) ||
	       ina_reducer_skip(flow);
}

/**
 * ina_out_may_be_sparse() - whether a payload of zeros may be left out
 * @flow: the flow, locked by the caller
 * @out: the packet to send
 *
 * An XDP switch cannot lengthen a header-only packet to carry a sum. An endpoint's
 * answer to a probe says whether it can.
 *
 * Return: true if @out may go header-only.
 */
INA_INLINE bool ina_out_may_be_sparse(struct ina_flow *flow,
				      const struct ina_out *out)
{
	return !out->way || out->hdr.type == INA_PKT_RESULT ||
	       ina_is_ordered(out->hdr.desc) ||
	       ina_endpoint(flow, out->way)->sparse;
}

/**
 * ina_out_paced_as() - which of the pacer's clocks applies to a packet
 * @out: a contribution or a result
 *
 * Return: an enum ina_paced.
 */
INA_INLINE u32 ina_out_paced_as(const struct ina_out *out)
{
	if (out->hdr.flags & INA_F_REPEAT)
		return INA_PACED_REPAIR;
	return out->hdr.type == INA_PKT_RESULT ? INA_PACED_RESULT :
						 INA_PACED_CONTRIBUTION;
}

/*
 * Where packets come from, by priority. Replies go first, as other ranks wait for
 * them.
 */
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

/**
 * ina_transfer_peek() - describe the next packet to send, without pacing
 * @flow: the flow, locked by the caller
 * @out: gets the packet
 * @now: the monotonic time in ns
 *
 * This is for the fast path, which sends only one packet for each that arrives.
 *
 * Return: false if there is none.
 */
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

/*
 * Whether the pacer applies to @out. Results are paced only while this rank has
 * fragments in flight, since only those measure the rate.
 */
INA_INLINE bool ina_out_is_paced(const struct ina_flow *flow,
				 const struct ina_out *out)
{
	if (out->hdr.type == INA_PKT_RESULT)
		return ina_pacer_singly(&flow->pacer) && flow->on_link;
	return out->hdr.type == INA_PKT_CONTRIBUTION;
}

/**
 * ina_transfer_peek_paced() - describe the next packet that the pacer lets go
 * @flow: the flow, locked by the caller
 * @out: gets the packet
 * @now: the monotonic time in ns
 * @wake_at: lowered to the time of a packet that is held back
 *
 * Return: false if there is none.
 */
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

/**
 * ina_out_is_resend() - whether a packet is a retransmitted contribution
 * @out: the packet to send
 */
INA_INLINE bool ina_out_is_resend(const struct ina_out *out)
{
	return out->hdr.type == INA_PKT_CONTRIBUTION &&
	       out->hdr.flags & INA_F_REPEAT;
}

/**
 * ina_transfer_commit() - note that a packet is being sent
 * @flow: the flow, locked by the caller
 * @out: from the last peek, with no other change to the flow since
 * @fast: XDP sends it, for the counters
 * @now: the monotonic time in ns
 */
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

/**
 * ina_transfer_timer_late() - whether the owner's timer must be set earlier
 * @flow: the flow, locked by the caller
 * @now: the monotonic time in ns
 *
 * Return: true if a repair is due before it, or if it had backed off for a straggler
 * that has just caught up.
 */
INA_INLINE bool ina_transfer_timer_late(const struct ina_flow *flow, u64 now)
{
	if (!ina_flow_busy(flow))
		return false;
	return flow->timer_at > flow->due_at ||
	       (flow->progress_at == now &&
		flow->timer_at > now + 2 * ina_rtt_probe_timeout(&flow->rtt,
								 &flow->tune));
}

/**
 * ina_transfer_needs_owner() - whether XDP should use its frame to wake the owner
 * @flow: the flow, locked by the caller
 * @now: the monotonic time in ns
 *
 * XDP has one frame for each that arrives, and can either send or wake with it.
 *
 * Return: true if there is work that XDP cannot do, or more than later frames carry.
 */
INA_INLINE bool ina_transfer_needs_owner(struct ina_flow *flow, u64 now)
{
	u32 backlog = ina_sender_room(flow) + ina_queue_len(&flow->repairs);

	if (flow->events_pending || flow->stage.due ||
	    ina_reducer_backlog(flow))
		return true;
	return ina_transfer_timer_late(flow, now) ||
	       (ina_flow_busy(flow) &&
		backlog > 2 + flow->windows.link / INA_ONE / 8);
}

/**
 * ina_transfer_can_wait() - whether XDP may leave a packet for a later frame
 * @flow: the flow, locked by the caller
 * @out: a packet that the present frame cannot carry
 *
 * Return: true for a contribution, if enough results are still to arrive.
 */
INA_INLINE bool ina_transfer_can_wait(const struct ina_flow *flow,
				      const struct ina_out *out)
{
	return out->hdr.type == INA_PKT_CONTRIBUTION &&
	       ina_before(flow->frontier + 4, flow->next);
}

/**
 * ina_transfer_wake() - limit the rate of XDP's wake-ups
 * @flow: the flow, locked by the caller
 * @now: the monotonic time in ns
 *
 * Return: true if one is to be sent: none is pending, or the last may have been lost.
 */
INA_INLINE bool ina_transfer_wake(struct ina_flow *flow, u64 now)
{
	if (flow->woken_at &&
	    now - flow->woken_at < ina_rto(&flow->rtt, &flow->tune, 0))
		return false;
	flow->woken_at = now;
	flow->count.wakeups++;
	return true;
}

#endif /* INA_CORE_TRANSFER_TRANSFER_H */
