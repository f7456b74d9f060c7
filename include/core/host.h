/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A flow from handshake to close, for an owner: the module, libina's engine or
 * the simulator. The owner brings a UDP socket, a timer, memory and locking.
 *
 *	fill in host->hs; ina_host_connect()
 *	when host->hs.agreed: find memory; ina_host_start(); ina_host_label();
 *		ina_host_route(); ina_host_group(); ina_host_share()
 *	in INA_STATE_OPEN: ina_host_post(), ina_sender_result()
 *	ina_host_close(); free when ina_host_finished()
 *
 * After each of these, after ina_host_input(), and when the timer fires:
 *
 *	while (ina_host_output())
 *		send, and if it likes again while ina_host_output_again();
 *	set the timer to host->timer_at, and wake whoever waits;
 *
 * Once there is memory, every call is made under its flow's lock. Datagrams
 * come and go here; the other calls are in owner.h.
 */
#ifndef INA_CORE_HOST_H
#define INA_CORE_HOST_H

#include <core/block.h>
#include <core/groups.h>
#include <core/owner.h>
#include <core/tick.h>

/*
 * A hello that comes as the job ends is for its successor on this port, unless
 * it is from a rank that needs its welcome to learn of the end.
 */
INA_INLINE bool ina_host_outlived(const struct ina_host *host,
				  const struct ina_hdr *hello)
{
	if (host->hs.agreed && ina_ranks_has(&host->hs.present, hello->rank) &&
	    hello->rank && host->hs.nonce_of[hello->rank] == hello->token)
		return false;
	return ina_host_state(host) > INA_STATE_OPEN ||
	       ina_host_fault(host)->cause;
}

INA_INLINE bool ina_host_take_handshake(struct ina_host *host,
					const struct ina_packet *packet,
					u32 len, const struct ina_addr *from)
{
	struct ina_counters *count = ina_host_counters(host);
	struct ina_handshake *hs = &host->hs;
	u32 present = ina_ranks_count(&hs->present);

	if (packet->hdr.type != INA_PKT_HELLO) {
		if (!hs->rank || packet->hdr.token != hs->nonce)
			count->foreign++;
		else if (!ina_handshake_take_answer(hs, packet, len))
			count->malformed++;
		return false;
	}
	if (len != sizeof(packet->hello) ||
	    !ina_payload_valid(packet->hello.payload)) {
		count->malformed++;
		return false;
	}
	if (hs->rank || ina_host_outlived(host, &packet->hdr)) {
		count->foreign++;
		return false;
	}
	host->reply_due =
		ina_handshake_take_hello(hs, packet, from, &host->reply);
	host->reply_to = *from;
	count->foreign += host->reply.type == INA_PKT_REFUSE;
	host->tick_due |= !hs->agreed;
	return ina_ranks_count(&hs->present) > present;
}

INA_INLINE void ina_host_take_transfer(struct ina_host *host,
				       struct ina_hdr hdr, const void *payload,
				       u32 len, bool ce, u64 now)
{
	struct ina_flow *flow = &host->memory->flow;
	struct ina_move move;

	hdr.flags |= ce ? INA_F_ECN : 0;
	if (ina_transfer_takes(&hdr)) {
		ina_transfer_take(flow, &hdr, len, now, &move);
		ina_host_move(host, &move, payload);
	} else {
		ina_stage_take(host, &hdr, payload, len, now);
	}
	host->tick_due |= ina_transfer_timer_late(flow, now);
}

INA_INLINE void ina_host_take_control(struct ina_host *host,
				      const struct ina_packet *packet, u32 len,
				      const struct ina_addr *from, u64 now)
{
	struct ina_flow *flow = &host->memory->flow;

	if (packet->hdr.type == INA_PKT_LAYOUT)
		ina_groups_take_request(host, from);
	else if (packet->hdr.type != INA_PKT_PING ||
		 ina_groups_take_greeting(host, packet, len))
		ina_control_take(flow, packet, len, now);
	else
		flow->count.malformed++;
	ina_groups_agree(host, now);
	host->tick_due = true;
}

/* A datagram that is no packet of this version may be a hello of another. */
INA_INLINE void ina_host_take_stray(struct ina_host *host,
				    const struct ina_packet *packet, u32 size,
				    const struct ina_addr *from)
{
	ina_host_counters(host)->malformed++;
	if (size < sizeof(packet->hdr))
		return;
	if (ina_handshake_take_version(&host->hs, packet, size, from,
				       &host->reply)) {
		host->reply_due = true;
		host->reply_to = *from;
	}
}

/*
 * Takes a datagram of @size bytes; @ce is the IP header's congestion mark.
 * Returns true if it admitted a rank. The owner then lowers host->hs.payload to
 * what its route to @from carries.
 */
INA_INLINE bool ina_host_input(struct ina_host *host,
			       const struct ina_packet *packet, u32 size,
			       const struct ina_addr *from, bool ce, u64 now)
{
	const struct ina_hdr *hdr = &packet->hdr;
	u32 len = size - sizeof(*hdr);

	if (size >= sizeof(*hdr) && hdr->type == INA_PKT_WAKE &&
	    hdr->token == host->hs.terms.token) {
		host->tick_due = true;
		return false;
	}
	if (!ina_packet_intact(packet, size)) {
		ina_host_take_stray(host, packet, size, from);
		return false;
	}
	if (ina_is_handshake(hdr->type))
		return ina_host_take_handshake(host, packet, len, from);
	/* Quicker ranks start calling before this one is ready. */
	if (!host->memory)
		return false;
	if (hdr->token != host->hs.terms.token)
		ina_host_counters(host)->foreign++;
	else if (ina_is_transfer(hdr->type))
		ina_host_take_transfer(host, *hdr, packet->payload, len, ce,
				       now);
	else
		ina_host_take_control(host, packet, len, from, now);
	return false;
}

/*
 * ina_host_input() for a datagram in pages that its sender may still write to.
 * @hdr is a copy; a transfer's @payload is only data, and is read in place. False
 * if this is no intact packet of the transfer: copy it, for ina_host_input().
 */
INA_INLINE bool ina_host_input_in_place(struct ina_host *host,
					const struct ina_hdr *hdr,
					const void *payload, u32 len, bool ce,
					u64 now)
{
	if (!host->memory || !ina_is_transfer(hdr->type) ||
	    hdr->token != host->hs.terms.token ||
	    !ina_packet_formed(hdr, len) || !len ||
	    !ina_hdr_sealed(hdr, len, ina_bytes_digest(payload, len)))
		return false;
	ina_host_take_transfer(host, *hdr, payload, len, ce, now);
	return true;
}

INA_INLINE void ina_host_tick(struct ina_host *host, u64 now)
{
	struct ina_flow *flow = &host->memory->flow;

	flow->news = false;
	if (!host->told)
		ina_groups_tell(host);
	ina_groups_agree(host, now);
	if (host->batches && !flow->rank && ina_flow_busy(flow))
		ina_block_tick(host, now);
	host->timer_at = ina_flow_tick(
		flow, ina_overhead(ina_addr_is_v4(&host->hs.job.root)), now);
	ina_groups_tick(host);
	/* A flow that just failed has repairs to drop. */
	while (ina_repair_skip(flow))
		;
}

INA_INLINE void ina_host_catch_up(struct ina_host *host, u64 now)
{
	struct ina_flow *flow = &host->memory->flow;
	struct ina_move move;

	do {
		while (ina_transfer_settle(flow, now, &move))
			ina_host_move_own(host, &move);
	} while (ina_stage_catch_up(host, now));
	if (flow->news || host->tick_due || now >= host->timer_at)
		ina_host_tick(host, now);
}

INA_INLINE const struct ina_addr *
ina_host_destination(const struct ina_host *host, const struct ina_out *out)
{
	return out->way ? ina_wrap(host->endpoint, out->way - 1) :
			  ina_wrap(host->hs.peer, out->rank);
}

/* Writes the payload of the control packet @out. */
INA_INLINE void ina_host_fill_control(struct ina_host *host,
				      const struct ina_out *out,
				      struct ina_packet *packet)
{
	struct ina_flow *flow = &host->memory->flow;

	memset(packet->payload, 0, out->len);
	if (out->hdr.type == INA_PKT_ABORT)
		packet->fault = flow->control.fault;
	if (out->hdr.type == INA_PKT_SHARES)
		memcpy(packet->reducer, flow->shares.next, out->len);
	if (out->hdr.type == INA_PKT_PING && out->len)
		ina_groups_greet(host, &packet->greeting);
}

INA_INLINE bool ina_host_peek(struct ina_host *host, struct ina_out *out,
			      u64 now)
{
	struct ina_flow *flow = &host->memory->flow;

	if (!ina_transfer_peek(flow, out, now))
		return false;
	return !host->batches || ina_queue_len(&flow->replies) ||
	       ina_queue_len(&flow->repairs) || !ina_block_waits(flow);
}

INA_INLINE u32 ina_host_flow_output(struct ina_host *host,
				    struct ina_packet *packet,
				    struct ina_addr *to, u64 now)
{
	struct ina_flow *flow = &host->memory->flow;
	const void *payload = packet->payload;
	struct ina_out out;

	if (ina_control_next(flow, &out)) {
		ina_host_fill_control(host, &out, packet);
	} else if (ina_groups_next(host, &out, packet)) {
		/* It has written the payload. */
	} else if (ina_host_peek(host, &out, now)) {
		ina_transfer_commit(flow, &out, false, now);
		if (out.len)
			payload = ina_out_payload(host, &out, packet->payload);
	} else {
		flow->woken_at = 0;
		ina_stream_fence();
		return 0;
	}
	packet->hdr = out.hdr;
	*to = *ina_host_destination(host, &out);
	if (payload == packet->payload)
		return ina_packet_seal(packet, out.len);
	ina_hdr_seal(&packet->hdr, out.len,
		     ina_copy_digest(packet->payload, payload, out.len));
	return sizeof(packet->hdr) + out.len;
}

/*
 * Whether the datagram that ina_host_output() has just written is due to one
 * more rank, at @to. If a driver does not ask, it is written again for each.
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
	    !ina_ranks_empty(&hdr->ranks))
		return false;
	flow = &host->memory->flow;
	reply = ina_queue_head(&flow->replies);
	entry = ina_entry(flow, hdr->seq);
	if (!ina_queue_len(&flow->replies) || reply->seq != hdr->seq ||
	    reply->rank != INA_EVERYONE)
		return false;
	*to = host->hs.peer[ina_ranks_pop(&entry->ranks)];
	flow->replies.head += ina_ranks_empty(&entry->ranks);
	flow->count.sent++;
	return true;
}

/* The largest datagram that ina_host_output() may write now. */
INA_INLINE u32 ina_host_output_max(const struct ina_host *host)
{
	return sizeof(struct ina_hdr) +
	       (host->memory ? host->hs.terms.payload : INA_PAYLOAD_MIN);
}

/* Writes the next datagram and returns its size, or 0 if there is none. */
INA_INLINE u32 ina_host_output(struct ina_host *host, struct ina_packet *packet,
			       struct ina_addr *to, u64 now)
{
	u32 size;
	u8 rank;

	if (host->memory)
		ina_host_catch_up(host, now);
	else
		host->timer_at = ina_handshake_tick(&host->hs, now);
	host->tick_due = false;
	if (host->reply_due) {
		host->reply_due = false;
		packet->hdr = host->reply;
		*to = host->reply_to;
		return ina_packet_seal(packet, 0);
	}
	size = ina_handshake_next(&host->hs, packet, &rank);
	*to = host->hs.peer[rank];
	if (size || !host->memory)
		return size;
	return ina_host_flow_output(host, packet, to, now);
}

#endif /* INA_CORE_HOST_H */
