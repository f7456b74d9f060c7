/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A flow from handshake to close, for an owner: the module, libina's engine or
 * the simulator. The owner brings a UDP socket, a timer, memory and locking.
 *
 *	fill in host->hs; ina_host_connect()
 *	when host->hs.agreed: find memory; ina_host_start(); ina_host_route()
 *	in INA_STATE_OPEN: ina_host_post(), ina_sender_result()
 *	ina_host_close(); free when ina_host_finished()
 *
 * After each of these, after ina_host_input(), and when the timer fires:
 *
 *	while (ina_host_output())
 *		send;
 *	set the timer to host->timer_at, and wake whoever waits;
 *
 * Once there is memory, every call is made under its flow's lock.
 */
#ifndef INA_CORE_HOST_H
#define INA_CORE_HOST_H

#include <core/control.h>
#include <core/handshake.h>
#include <core/info.h>

struct ina_host {
	struct ina_handshake hs;
	struct ina_tunables tune;
	struct ina_memory *memory;
	struct ina_addr endpoint[INA_ENDPOINTS_MAX];
	u64 timer_at;
	bool tick_due;
	struct ina_counters early; /* until there is memory */
	/* One answer to a hello, which may be a stranger's. */
	bool reply_due;
	struct ina_hdr reply;
	struct ina_addr reply_to;
};

INA_INLINE size_t ina_memory_bytes(u32 ring_bytes)
{
	return (size_t)INA_RING_AT + ring_bytes;
}

INA_INLINE struct ina_counters *ina_host_counters(struct ina_host *host)
{
	return host->memory ? &host->memory->flow.count : &host->early;
}

INA_INLINE u32 ina_host_state(const struct ina_host *host)
{
	if (host->memory)
		return host->memory->flow.state;
	return host->hs.fault.cause ? INA_STATE_FAILED : INA_STATE_CONNECTING;
}

/* Meaningful in INA_STATE_FAILED. */
INA_INLINE const struct ina_fault *ina_host_fault(const struct ina_host *host)
{
	return host->memory ? &host->memory->flow.control.fault :
			      &host->hs.fault;
}

INA_INLINE void ina_host_connect(struct ina_host *host,
				 const struct ina_tunables *tune, u64 now)
{
	host->tune = *tune;
	ina_handshake_start(&host->hs, tune->timeout_ms, now);
	host->tick_due = true;
}

/* @memory is all zeros; @ring_bytes is a multiple of INA_RING_ALIGN. */
INA_INLINE void ina_host_start(struct ina_host *host, struct ina_memory *memory,
			       u32 ring_bytes, u64 now)
{
	ina_flow_init(&memory->flow, &host->hs.terms, &host->tune,
		      host->hs.rank, ring_bytes, now);
	memory->flow.count = host->early;
	host->memory = memory;
	host->tick_due = true;
}

/*
 * For a started flow, at any time. @route holds a way for each column, or with
 * @by_reducer for each rank as reducer.
 */
INA_INLINE void ina_host_route(struct ina_host *host,
			       const struct ina_addr *endpoint, u32 endpoints,
			       const u8 route[INA_COLUMNS_MAX], bool by_reducer)
{
	u32 kept = 0;

	for (u32 i = 0; i < endpoints; i++) {
		if (i < host->memory->flow.endpoints &&
		    !memcmp(&host->endpoint[i], &endpoint[i],
			    sizeof(*endpoint)))
			kept |= 1U << i;
		host->endpoint[i] = endpoint[i];
	}
	ina_route_set(&host->memory->flow, endpoints, kept, route);
	host->memory->flow.by_reducer = by_reducer;
	host->tick_due = true;
}

/*
 * For a started flow, at any time: a rank for each column. Only rank 0's table
 * counts (see shares.h), and only if it is ina_reducers_valid().
 */
INA_INLINE void ina_host_share(struct ina_host *host,
			       const u8 reducer[INA_COLUMNS_MAX])
{
	if (!ina_reducers_valid(reducer, host->hs.job.size))
		return;
	ina_shares_want(&host->memory->flow, reducer);
	host->tick_due = true;
}

INA_INLINE void ina_host_tune(struct ina_host *host,
			      const struct ina_tunables *tune)
{
	host->tune = *tune;
	host->tick_due = true;
	if (!host->memory)
		return;
	host->memory->flow.tune = *tune;
	ina_windows_clamp(&host->memory->flow.windows, tune);
}

/* In INA_STATE_OPEN. Returns 0, -EAGAIN, or ina_message_misfit()'s errno. */
INA_INLINE int ina_host_post(struct ina_host *host,
			     const struct ina_message *message, u64 now)
{
	host->tick_due |= !ina_flow_busy(&host->memory->flow);
	return ina_sender_post(&host->memory->flow, message, now);
}

INA_INLINE void ina_host_abort(struct ina_host *host, u64 now)
{
	host->tick_due = true;
	if (host->memory) {
		ina_flow_abort(&host->memory->flow, now);
	} else if (!host->hs.fault.cause) {
		host->hs.fault.cause = INA_CAUSE_ABORTED;
		ina_ranks_add(&host->hs.fault.ranks, host->hs.rank);
	}
}

/*
 * Aborts an open flow for a reason of the application's, which all ranks then
 * read in their fault. The core looks only at the cause, which stays its own.
 */
INA_INLINE void ina_host_relay(struct ina_host *host,
			       const struct ina_fault *why, u64 now)
{
	struct ina_fault *fault = &host->memory->flow.control.fault;
	bool first = ina_host_state(host) <= INA_STATE_OPEN &&
		     (!fault->cause || fault->cause == INA_CAUSE_CLOSED);

	ina_host_abort(host, now);
	if (!first)
		return;
	*fault = *why;
	fault->relayed = why->cause;
	fault->cause = INA_CAUSE_ABORTED;
}

/* Aborts if a message is unfinished. */
INA_INLINE void ina_host_close(struct ina_host *host, u64 now)
{
	if (host->memory)
		ina_flow_close(&host->memory->flow, now);
	ina_host_abort(host, now);
}

/* Once the output is drained: no rank needs this one any more. */
INA_INLINE bool ina_host_finished(const struct ina_host *host)
{
	return ina_host_state(host) > INA_STATE_CLOSING &&
	       (!host->memory ||
		ina_ranks_empty(&host->memory->flow.control.pending));
}

INA_INLINE u64 *ina_memory_at(struct ina_memory *memory, u32 at)
{
	return (u64 *)((u8 *)memory + at);
}

INA_INLINE void ina_host_move_own(struct ina_memory *memory,
				  const struct ina_move *move)
{
	u64 *at = ina_memory_at(memory, move->at);
	u64 *own = ina_memory_at(memory, move->own_at);

	if (!move->own_at)
		return;
	if (ina_bare_contributions(move->shape)) {
		memcpy(at, own, move->len);
		return;
	}
	ina_payload_merge(own, own + move->len / 8, at, move->shape);
	memcpy(own, at, move->len);
}

INA_INLINE void ina_host_move(struct ina_memory *memory,
			      const struct ina_move *move, const u64 *payload)
{
	u64 *at = ina_memory_at(memory, move->at);

	if (move->op == INA_MOVE_STORE)
		memcpy(at, payload, move->len);
	else if (move->op == INA_MOVE_MERGE)
		ina_payload_merge(payload, payload + move->len / 8, at,
				  move->shape);
	ina_host_move_own(memory, move);
}

/* A hello that comes as the job ends is for its successor on this port. */
INA_INLINE bool ina_host_ending(const struct ina_host *host)
{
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
	if (hs->rank || ina_host_ending(host)) {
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

/*
 * Takes a datagram of @size bytes; @ce is the IP header's congestion mark.
 * Returns true if it admitted a rank. The owner then lowers host->hs.payload to
 * what its route to @from carries.
 */
INA_INLINE bool ina_host_input(struct ina_host *host,
			       const struct ina_packet *packet, u32 size,
			       const struct ina_addr *from, bool ce, u64 now)
{
	u32 len = size - sizeof(packet->hdr);
	struct ina_move move;
	struct ina_hdr hdr;

	if (size >= sizeof(hdr) && packet->hdr.type == INA_PKT_WAKE &&
	    packet->hdr.token == host->hs.terms.token) {
		host->tick_due = true;
		return false;
	}
	if (!ina_packet_intact(packet, size)) {
		ina_host_counters(host)->malformed++;
		return false;
	}
	hdr = packet->hdr;
	if (ina_is_handshake(hdr.type))
		return ina_host_take_handshake(host, packet, len, from);
	/* Quicker ranks start calling before this one is ready. */
	if (!host->memory)
		return false;
	if (hdr.token != host->hs.terms.token) {
		ina_host_counters(host)->foreign++;
	} else if (ina_is_transfer(hdr.type)) {
		hdr.flags |= ce ? INA_F_ECN : 0;
		ina_transfer_take(&host->memory->flow, &hdr, len, now, &move);
		ina_host_move(host->memory, &move, packet->payload);
		host->tick_due |=
			ina_transfer_timer_late(&host->memory->flow, now);
	} else {
		ina_control_take(&host->memory->flow, packet, len, now);
		host->tick_due = true;
	}
	return false;
}

INA_INLINE void ina_host_catch_up(struct ina_host *host, u64 now)
{
	struct ina_flow *flow = &host->memory->flow;
	struct ina_move move;

	while (ina_transfer_settle(flow, now, &move))
		ina_host_move_own(host->memory, &move);
	if (flow->news || host->tick_due || now >= host->timer_at) {
		flow->news = false;
		host->timer_at = ina_flow_tick(
			flow, ina_overhead(ina_addr_is_v4(&host->hs.job.root)),
			now);
		/* A flow that just failed has repairs to drop. */
		while (ina_repair_skip(flow))
			;
	}
}

INA_INLINE const struct ina_addr *
ina_host_destination(const struct ina_host *host, const struct ina_out *out)
{
	return out->way ? ina_wrap(host->endpoint, out->way - 1) :
			  ina_wrap(host->hs.peer, out->rank);
}

INA_INLINE u32 ina_host_flow_output(struct ina_host *host,
				    struct ina_packet *packet,
				    struct ina_addr *to, u64 now)
{
	struct ina_flow *flow = &host->memory->flow;
	struct ina_out out;

	if (ina_control_next(flow, &out)) {
		memset(packet->payload, 0, out.len);
		if (out.hdr.type == INA_PKT_ABORT)
			packet->fault = flow->control.fault;
		if (out.hdr.type == INA_PKT_SHARES)
			memcpy(packet->reducer, flow->shares.next, out.len);
	} else if (ina_transfer_peek(flow, &out, now)) {
		ina_transfer_commit(flow, &out, false, now);
		memcpy(packet->payload, ina_memory_at(host->memory, out.at),
		       out.len);
	} else {
		flow->woken_at = 0;
		return 0;
	}
	packet->hdr = out.hdr;
	*to = *ina_host_destination(host, &out);
	return ina_packet_seal(packet, out.len);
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

/* All but the flags and the local address, which the owner knows. */
INA_INLINE void ina_host_info(struct ina_host *host, struct ina_info *info)
{
	const struct ina_flow *flow;

	memset(info, 0, sizeof(*info));
	info->state = ina_host_state(host);
	info->job = host->hs.id;
	info->rank = host->hs.rank;
	info->size = host->hs.job.size;
	info->counters = *ina_host_counters(host);
	if (host->memory) {
		flow = &host->memory->flow;
		ina_flow_info(flow, info);
		memcpy(info->endpoint, host->endpoint,
		       flow->endpoints * sizeof(*host->endpoint));
	}
}

#endif /* INA_CORE_HOST_H */
