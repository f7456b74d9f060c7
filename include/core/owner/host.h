/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A flow from handshake to close, for an owner: the module, libina's engine or
 * the simulator. The owner brings a UDP socket, a timer, memory and locking.
 *
 *	fill in host->hs; ina_host_connect()
 *	when host->hs.agreed: find memory; ina_host_start(); ina_host_label();
 *		ina_host_spread() or ina_host_route(); ina_host_group();
 *		ina_host_share()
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
 * come in here and leave by output.h; the other calls are in owner.h.
 */
#ifndef INA_CORE_HOST_H
#define INA_CORE_HOST_H

#include "output.h"
#include "owner.h"
#include <core/owner/spread/info.h>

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

INA_INLINE void ina_host_note_refused(struct ina_host *host,
				      const struct ina_hdr *hello,
				      const struct ina_addr *from)
{
	host->refused = *from;
	host->refused_version = hello->type / 16;
}

INA_INLINE bool ina_host_take_handshake(struct ina_host *host,
					const struct ina_packet *packet,
					u32 len, const struct ina_addr *from,
					u64 now)
{
	struct ina_counters *count = ina_host_counters(host);
	struct ina_handshake *hs = &host->hs;
	u64 nonce = hs->nonce_of[packet->hdr.rank];

	if (packet->hdr.type != INA_PKT_HELLO) {
		if (!ina_handshake_is_answer(hs, packet, len))
			count->foreign++;
		else if (!ina_handshake_take_answer(hs, packet, len))
			count->malformed++;
		return false;
	}
	if (len != sizeof(packet->hello)) {
		count->malformed++;
		return false;
	}
	if (hs->rank || ina_host_outlived(host, &packet->hdr)) {
		count->foreign++;
		return false;
	}
	host->reply_due =
		ina_handshake_take_hello(hs, packet, from, &host->reply, now);
	host->reply_to = *from;
	count->foreign += host->reply.type == INA_PKT_REFUSE;
	if (ina_is_key_refusal(&host->reply))
		ina_host_note_refused(host, &packet->hdr, from);
	host->tick_due |= !hs->agreed;
	return hs->nonce_of[packet->hdr.rank] != nonce;
}

INA_INLINE void ina_host_take_transfer(struct ina_host *host,
				       struct ina_hdr hdr, const void *payload,
				       u32 len, bool ce, u64 now)
{
	struct ina_flow *flow = &host->memory->flow;
	struct ina_move move;

	host->block_left = 0;
	hdr.flags |= ce ? INA_F_ECN : 0;
	if (ina_transfer_takes(&hdr)) {
		ina_transfer_take(flow, &hdr, len, now, &move);
		ina_host_move(host, &move, payload);
	} else {
		ina_stage_take(host, &hdr, payload, len, now);
	}
	host->tick_due |= ina_transfer_timer_late(flow, now);
}

/* False if it is malformed. Each such packet is from rank 0, or for it. */
INA_INLINE bool ina_host_take_spread(struct ina_host *host,
				     const struct ina_packet *packet, u32 len,
				     u64 now)
{
	const struct ina_spread_terms *terms = (const void *)packet->payload;
	const struct ina_hdr *hdr = &packet->hdr;

	if (hdr->rank >= host->hs.terms.size || !hdr->rank == !host->hs.rank)
		return false;
	if (!len)
		ina_meter_take_echo(host, hdr, now);
	else if (len == sizeof(*terms) && ina_spread_list_valid(&terms->list))
		ina_spread_take_terms(host, hdr, terms);
	else
		return false;
	return true;
}

INA_INLINE void ina_host_take_control(struct ina_host *host,
				      const struct ina_packet *packet, u32 len,
				      const struct ina_addr *from, u64 now)
{
	struct ina_flow *flow = &host->memory->flow;

	if (packet->hdr.type == INA_PKT_LAYOUT)
		ina_groups_take_request(host, from);
	else if (ina_is_spread(&packet->hdr))
		flow->count.malformed +=
			!ina_host_take_spread(host, packet, len, now);
	else if (packet->hdr.type == INA_PKT_PROBE && packet->hdr.tag)
		ina_meter_take_probe(host, &packet->hdr, now);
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
		ina_host_note_refused(host, &packet->hdr, from);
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
		return ina_host_take_handshake(host, packet, len, from, now);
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

#endif /* INA_CORE_HOST_H */
