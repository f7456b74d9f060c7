/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The datagrams that an owner sends, and the work that precedes each. */
#ifndef INA_CORE_OWNER_OUTPUT_H
#define INA_CORE_OWNER_OUTPUT_H

#include "periodic.h"

/*
 * Limit on the steps of local work in one call, which bounds the time under the
 * lock.
 */
#define INA_STEPS_MAX (4 * INA_POSTED_MAX)

/*
 * Does the work that waits for no packet, and the timers that are due. Returns
 * false if it stopped at INA_STEPS_MAX; the timer is then due at once.
 */
INA_INLINE bool ina_host_catch_up(struct ina_host *host, u64 now)
{
	struct ina_flow *flow = &host->memory->flow;
	struct ina_move move;
	u32 steps = 0;

	for (; steps < INA_STEPS_MAX; steps++) {
		if (ina_transfer_advance(flow, now, &move))
			ina_host_move_own(host, &move);
		else if (ina_stage_catch_up(host, now))
			steps += INA_WINDOW_MAX;
		else
			break;
	}
	if (flow->events_pending || host->tick_due || now >= host->timer_at ||
	    (flow->timer_at > flow->due_at && ina_flow_busy(flow)))
		ina_host_tick(host, now);
	if (steps >= INA_STEPS_MAX)
		host->timer_at = now;
	return steps < INA_STEPS_MAX;
}

/**
 * ina_host_destination() - where a packet goes
 * @host: the owner's state of the flow
 * @out: describes the packet
 *
 * Return: the address of its endpoint, or of its rank if it goes direct.
 */
INA_INLINE const struct ina_addr *
ina_host_destination(const struct ina_host *host, const struct ina_out *out)
{
	return out->way ? ina_wrap(host->endpoint, out->way - 1) :
			  ina_wrap(host->hs.peer, out->rank);
}

INA_INLINE bool ina_host_sends_blocks(const struct ina_host *host)
{
	const struct ina_flow *flow = &host->memory->flow;

	return host->batches && !ina_pacer_singly(&flow->pacer) &&
	       !ina_fast_in_use(flow);
}

INA_INLINE bool ina_host_peek(struct ina_host *host, struct ina_out *out,
			      u64 now)
{
	struct ina_flow *flow = &host->memory->flow;

	if (!ina_transfer_peek_paced(flow, out, now, &host->timer_at))
		return false;
	return !ina_host_sends_blocks(host) ||
	       out->hdr.type != INA_PKT_CONTRIBUTION ||
	       ina_out_is_resend(out) || !ina_block_waits(flow);
}

/*
 * Forces the token and the length of @out, which comes from the flow and is
 * untrusted.
 */
INA_INLINE void ina_host_bound(const struct ina_host *host, struct ina_out *out)
{
	out->hdr.token = host->hs.params.token;
	out->len = ina_host_len(host, out->len);
}

/* Writes the packet of a transfer that @out describes, and returns its size. */
INA_INLINE u32 ina_host_write(struct ina_host *host, struct ina_out *out,
			      struct ina_packet *packet, struct ina_addr *to)
{
	struct ina_flow *flow = &host->memory->flow;
	const void *payload = host->aligned;
	u32 digest, len;

	ina_host_bound(host, out);
	len = out->len;
	if (len)
		payload = ina_out_payload(host, out, host->aligned);
	digest = ina_copy_digest(packet->payload, payload, len);
	if (len && ina_packet_is_zeros(packet, len, digest) &&
	    ina_out_may_be_sparse(flow, out)) {
		ina_pacer_refund(&flow->pacer, ina_out_paced_as(out), len);
		len = 0;
	}
	packet->hdr = out->hdr;
	packet->hdr.check = ina_hdr_digest(&out->hdr, len) ^ digest;
	*to = *ina_host_destination(host, out);
	return sizeof(packet->hdr) + len;
}

INA_INLINE u32 ina_host_flow_output(struct ina_host *host,
				    struct ina_packet *packet,
				    struct ina_addr *to, u64 now)
{
	struct ina_flow *flow = &host->memory->flow;
	struct ina_out out;
	u32 next = flow->next;

	if (ina_control_next(flow, &out) || ina_groups_next(host, &out) ||
	    ina_fast_next(host, &out)) {
		ina_host_bound(host, &out);
		ina_host_fill_control(host, &out, packet);
		packet->hdr = out.hdr;
		*to = *ina_host_destination(host, &out);
		return ina_packet_set_check(packet, out.len);
	}
	if (!ina_host_peek(host, &out, now)) {
		flow->woken_at = 0;
		ina_stream_fence();
		return 0;
	}
	ina_transfer_commit(flow, &out, false, now);
	if (ina_host_sends_blocks(host) && flow->next != next)
		ina_block_begin(host, &out);
	return ina_host_write(host, &out, packet, to);
}

/**
 * ina_host_output_again() - the next rank to get the result that was just written
 * @host: the owner's state of the flow
 * @packet: from the last ina_host_output()
 * @to: gets the rank's address
 *
 * Optional. If a driver does not call it, the result is written anew for each
 * rank.
 *
 * Return: true if @packet is to be sent to @to as well.
 */
INA_INLINE bool ina_host_output_again(struct ina_host *host,
				      const struct ina_packet *packet,
				      struct ina_addr *to)
{
	const struct ina_hdr *hdr = &packet->hdr;
	const struct ina_queued *reply;
	struct ina_entry *entry;
	struct ina_flow *flow;

	if (hdr->type != INA_PKT_RESULT || hdr->flags & INA_F_REPEAT ||
	    !ina_ranks_empty(&hdr->ranks) || ina_is_pipelined(hdr->desc))
		return false;
	flow = &host->memory->flow;
	reply = ina_queue_head(&flow->replies);
	entry = ina_entry(flow, hdr->seq);
	if (!ina_queue_len(&flow->replies) || reply->seq != hdr->seq ||
	    reply->rank != INA_EVERYONE || ina_pacer_singly(&flow->pacer))
		return false;
	*to = host->hs.peer[ina_ranks_pop(&entry->ranks)];
	flow->replies.head += ina_ranks_empty(&entry->ranks);
	flow->pacer.bytes[INA_PACED_RESULT] += ina_pacer_bytes(entry->len);
	flow->count.sent++;
	return true;
}

/**
 * ina_host_output_max() - the room that ina_host_output() needs
 * @host: the owner's state of the flow
 *
 * Return: the size of the largest datagram that it may write now.
 */
INA_INLINE u32 ina_host_output_max(const struct ina_host *host)
{
	return sizeof(struct ina_hdr) +
	       (host->memory ? host->hs.params.payload : INA_PAYLOAD_MIN);
}

/**
 * ina_host_keep_time() - run the timers without sending, when the driver has no
 *     room
 * @host: the owner's state of the flow
 * @now: the time, in nanoseconds
 *
 * Return: false if local work remains, so that no datagram could have followed.
 */
INA_INLINE bool ina_host_keep_time(struct ina_host *host, u64 now)
{
	bool settled = true;

	host->block_left = 0;
	if (host->memory)
		settled = ina_host_catch_up(host, now);
	else
		host->timer_at = ina_handshake_tick(&host->hs, now);
	host->tick_due = false;
	return settled;
}

/**
 * ina_host_output() - write the next datagram that is due
 * @host: the owner's state of the flow
 * @packet: room for ina_host_output_max() bytes
 * @to: gets its destination
 * @now: the time, in nanoseconds
 *
 * Return: its size, or 0 if there is none.
 */
INA_INLINE u32 ina_host_output(struct ina_host *host, struct ina_packet *packet,
			       struct ina_addr *to, u64 now)
{
	u32 size;
	u8 rank;

	if (host->block_left && ina_block_step(host, now))
		return ina_host_write(host, &host->block, packet, to);
	if (!ina_host_keep_time(host, now))
		return 0;
	if (host->reply_due) {
		host->reply_due = false;
		*to = host->reply_to;
		return ina_handshake_reply(&host->hs, &host->reply, packet);
	}
	size = ina_handshake_next(&host->hs, packet, &rank);
	*to = host->hs.peer[rank];
	if (size || !host->memory)
		return size;
	return ina_host_flow_output(host, packet, to, now);
}

#endif /* INA_CORE_OWNER_OUTPUT_H */
