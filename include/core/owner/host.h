/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A flow from handshake to close, for an owner: the module, libina's engine or
 * the simulator. The owner brings a UDP socket, a timer, memory and locking.
 *
 *	ina_host_prepare(); ina_host_limit_mtu(); ina_host_connect()
 *	when host->hs.agreed: find memory; ina_host_start(); ina_host_label();
 *		ina_host_set_routes(); ina_host_share()
 *	in INA_STATE_OPEN: ina_host_post(), ina_sender_result(),
 *		ina_host_release_result()
 *	ina_host_close(); free when ina_host_finished()
 *
 * After each of these, after ina_host_input(), and when the timer fires:
 *
 *	while (ina_host_output())
 *		send, and if it likes again while ina_host_output_again();
 *	set the timer to host->timer_at, and wake whoever waits;
 *
 * Datagrams come in here and leave by output.h; the driver's other calls are in
 * owner.h, and state.h has struct ina_host. Below them:
 *
 *	move, stage, block	payloads, sums of floats, GSO batches
 *	periodic, tick, phase	timers, and the flow's states
 *	control, watch, connectivity	pings and aborts; finding a broken path
 *	shares, groups, route_table, spread/	reducers, order of sums, routes
 *	fast_test		whether XDP's frames get through
 *	info, explain		statistics, and faults in words
 *
 * What runs for each packet is inline, and the rest is in core/owner/.
 *
 * Locking: no function here takes a lock or sleeps. The driver serialises all
 * calls for a flow, and once the flow has memory also holds its lock against XDP.
 *
 * May use: core/handshake, core/transfer, core/floats.
 */
#ifndef INA_CORE_OWNER_HOST_H
#define INA_CORE_OWNER_HOST_H

#include "output.h"
#include "owner.h"
#include <core/owner/spread/info.h>

/* Handles an intact handshake packet. Returns true if it admitted a rank. */
bool ina_host_take_handshake(struct ina_host *host,
			     const struct ina_packet *packet, u32 len,
			     const struct ina_addr *from, u64 now);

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

/* Handles an intact packet with the flow's token that is not part of a transfer. */
void ina_host_take_control(struct ina_host *host,
			   const struct ina_packet *packet, u32 len,
			   const struct ina_addr *from, u64 now);

/*
 * Counts a datagram that is no valid packet, and answers it if it is a hello of
 * another version.
 */
void ina_host_take_invalid(struct ina_host *host,
			   const struct ina_packet *packet, u32 size,
			   const struct ina_addr *from);

/**
 * ina_host_input() - handle a received datagram
 * @host: the owner's state of the flow
 * @packet: in memory that nobody else writes
 * @size: of the datagram
 * @from: its source
 * @ce: whether the IP header has a congestion mark
 * @now: the time, in nanoseconds
 *
 * Return: true if rank 0 has admitted a rank. The driver then passes the MTU of
 * its route to @from to ina_host_limit_mtu().
 */
INA_INLINE bool ina_host_input(struct ina_host *host,
			       const struct ina_packet *packet, u32 size,
			       const struct ina_addr *from, bool ce, u64 now)
{
	const struct ina_hdr *hdr = &packet->hdr;
	u32 len = size - sizeof(*hdr);

	if (size >= sizeof(*hdr) && hdr->type == INA_PKT_WAKE &&
	    hdr->token == host->hs.params.token) {
		host->tick_due = true;
		return false;
	}
	if (!ina_packet_intact(packet, size)) {
		ina_host_take_invalid(host, packet, size, from);
		return false;
	}
	if (ina_is_handshake(hdr->type))
		return ina_host_take_handshake(host, packet, len, from, now);
	/* Other ranks may start to ping before this one has its memory. */
	if (!host->memory)
		return false;
	if (hdr->token != host->hs.params.token)
		ina_host_counters(host)->foreign++;
	else if (ina_is_transfer(hdr->type))
		ina_host_take_transfer(host, *hdr, packet->payload, len, ce,
				       now);
	else
		ina_host_take_control(host, packet, len, from, now);
	return false;
}

/**
 * ina_host_input_in_place() - ina_host_input() without a copy of the payload
 * @host: the owner's state of the flow
 * @hdr: a private copy of the header
 * @payload: in pages that a local sender may still write to; used only as data
 * @len: of the payload
 * @ce: whether the IP header has a congestion mark
 * @now: the time, in nanoseconds
 *
 * Return: false if this is no intact packet of a transfer. The driver then
 * copies the datagram and calls ina_host_input().
 */
INA_INLINE bool ina_host_input_in_place(struct ina_host *host,
					const struct ina_hdr *hdr,
					const void *payload, u32 len, bool ce,
					u64 now)
{
	if (!host->memory || !ina_is_transfer(hdr->type) ||
	    hdr->token != host->hs.params.token ||
	    !ina_packet_formed(hdr, len) || !len ||
	    !ina_hdr_check_ok(hdr, len, ina_bytes_digest(payload, len)))
		return false;
	ina_host_take_transfer(host, *hdr, payload, len, ce, now);
	return true;
}

#endif /* INA_CORE_OWNER_HOST_H */
