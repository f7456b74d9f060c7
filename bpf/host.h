/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A host's fast path. It takes a packet into the owner's flow, and rewrites the
 * same frame into the flow's next packet: a result becomes the next fragment, a
 * merged contribution becomes the result. Where the owner is needed, the frame
 * goes up as a wake-up instead. What it cannot take, it passes untouched.
 *
 * The flow's memory may be hostile. Addresses, token and priority come from the
 * map "flows", which only root writes.
 */
#ifndef INA_BPF_HOST_H
#define INA_BPF_HOST_H

#include <core/transfer.h>

#include "work.h"

/* The holder may be the very thread that this program interrupted. */
#define FLOW_LOCK_TRIES 256
#define SETTLE_STEPS 64

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__uint(max_entries, INA_FAST_FLOWS_MAX);
	__type(key, struct ina_addr);
	__type(value, struct ina_fast_flow);
} flows SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_HASH_OF_MAPS);
	__uint(max_entries, INA_FAST_FLOWS_MAX);
	__type(key, struct ina_addr);
	__array(
		values, struct {
			__uint(type, BPF_MAP_TYPE_ARRAY);
			__uint(map_flags, INA_MEMORY_FLAGS);
			__uint(max_entries, 1);
			__uint(key_size, sizeof(u32));
			__uint(value_size, sizeof(struct ina_memory));
		});
} memories SEC(".maps");

INA_INLINE struct buffer *buffer_at(struct ina_memory *memory, u64 at)
{
	ina_opaque(at);
	if (at > sizeof(*memory) - sizeof(struct buffer))
		return NULL;
	return (void *)memory + at;
}

/* The core's steps. Each is global, and so verified by itself. */

__noinline int flow_take(struct ina_flow *flow, struct work *work)
{
	if (flow && work)
		ina_transfer_take(flow, &work->visit.hdr, work->visit.len,
				  work->visit.now, &work->move);
	return 0;
}

INA_INLINE void flow_store(struct xdp_md *ctx, const struct work *work,
			   struct buffer *to)
{
	if (work->move.zeros)
		buffer_copy(&work->zeros, work->move.len, to);
	else
		payload_store(ctx, work->frame.v4, to);
}

__noinline int flow_move(struct xdp_md *ctx, struct ina_memory *memory,
			 const struct work *work)
{
	struct buffer *at, *own;

	if (!memory || !work)
		return 0;
	at = buffer_at(memory, work->move.at);
	if (work->move.op == INA_MOVE_STORE)
		flow_store(ctx, work, at);
	else if (work->move.op == INA_MOVE_MERGE && work->move.zeros)
		buffer_merge(&work->zeros, work->move.len, at,
			     work->move.shape);
	else if (work->move.op == INA_MOVE_MERGE)
		payload_merge(ctx, work->frame.v4, at, work->move.shape);
	if (work->move.keep_at)
		flow_store(ctx, work, buffer_at(memory, work->move.keep_at));
	own = buffer_at(memory, work->move.own_at);
	if (work->move.own & INA_OWN_COPY)
		buffer_copy(own, work->move.own_len, at);
	if (work->move.own & INA_OWN_MERGE)
		buffer_merge(own, work->move.own_len, at, work->move.shape);
	if (work->move.own & INA_OWN_WRITE)
		buffer_copy(at, work->move.own_len, own);
	return 0;
}

__noinline int flow_settle(struct ina_flow *flow, struct work *work)
{
	return flow && work &&
	       ina_transfer_settle(flow, work->visit.now, &work->move);
}

__noinline int flow_needs_owner(struct ina_flow *flow, u64 now)
{
	return flow && ina_transfer_needs_owner(flow, now);
}

__noinline int flow_wake(struct ina_flow *flow, u64 now)
{
	return flow && ina_transfer_wake(flow, now);
}

__noinline int flow_peek(struct ina_flow *flow, struct work *work)
{
	return flow && work &&
	       ina_transfer_peek(flow, &work->out, work->visit.now);
}

__noinline int flow_commit(struct ina_flow *flow, const struct work *work)
{
	if (flow && work)
		ina_transfer_commit(flow, &work->out, true, work->visit.now);
	return 0;
}

/* Returns false if there is more to settle than one frame may take time for. */
__noinline int flow_absorb(struct xdp_md *ctx, struct ina_memory *memory,
			   struct work *work)
{
	if (!memory || !work)
		return false;
	flow_take(&memory->flow, work);
	for (int step = 0; step < SETTLE_STEPS; step++) {
		if (work->move.op | work->move.own)
			flow_move(ctx, memory, work);
		if (!flow_settle(&memory->flow, work))
			return true;
	}
	flow_move(ctx, memory, work);
	return false;
}

/* Finds the way for work->out, if it leaves by the device that the frame is on. */
INA_INLINE bool host_find_hop(const struct ina_fast_flow *route,
			      struct work *work)
{
	const struct ina_link *link;

	work->hop.addr = work->out.way ?
				 *ina_wrap(route->endpoint, work->out.way - 1) :
				 *ina_wrap(route->peer, work->out.rank);
	/* A hash map may give a replaced entry to another flow at once. */
	barrier();
	if (route->token != work->visit.hdr.token)
		return false;
	work->hop.link = work->frame.link;
	if (ip_equal(work->hop.addr.ip, work->frame.from.ip))
		return true;
	link = bpf_map_lookup_elem(&neighbours, work->hop.addr.ip);
	if (!link || link->ifindex != work->frame.link.ifindex)
		return false;
	mac_copy(work->hop.link.remote_mac, link->remote_mac);
	return true;
}

INA_INLINE int host_wake_owner(struct xdp_md *ctx, const struct frame *frame)
{
	struct udphdr *udp =
		frame_start(ctx) + frame_headers(frame) - sizeof(*udp);
	struct ina_hdr *hdr = (void *)(udp + 1);

	if ((void *)(hdr + 1) > frame_end(ctx))
		return XDP_DROP;
	udp->check = 0;
	hdr->type = INA_PKT_WAKE;
	return XDP_PASS;
}

INA_INLINE int host_send(struct xdp_md *ctx, struct ina_memory *memory,
			 const struct ina_fast_flow *route, struct work *work)
{
	struct ina_hdr *hdr = &work->out.hdr;

	flow_commit(&memory->flow, work);
	work->digest = payload_load(ctx, work->frame.v4,
				    buffer_at(memory, work->out.at));
	hdr->token = work->visit.hdr.token;
	/* Where there is no priority, no switch is to read the root as one. */
	if (hdr->type == INA_PKT_CONTRIBUTION &&
	    (work->out.way || !ina_is_pipelined(hdr->shape)))
		hdr->priority = ina_min(hdr->priority, route->priority_max);
	return XDP_TX;
}

/* What becomes of the frame. The lock is held. */
INA_INLINE int host_answer(struct xdp_md *ctx, struct ina_memory *memory,
			   const struct ina_fast_flow *route, struct work *work)
{
	struct ina_flow *flow = &memory->flow;
	u64 now = work->visit.now;

	if (!flow_absorb(ctx, memory, work))
		return flow_wake(flow, now) ? XDP_PASS : XDP_DROP;
	if (flow_needs_owner(flow, now) && flow_wake(flow, now))
		return XDP_PASS;
	if (!flow_peek(flow, work))
		return XDP_DROP;
	if (ina_out_may_be_sparse(flow, &work->out) &&
	    buffer_is_zeros(buffer_at(memory, work->out.at), work->out.len))
		work->out.len = 0;
	if (work->out.len <= route->payload && host_find_hop(route, work) &&
	    frame_resize(ctx, &work->frame,
			 sizeof(struct ina_hdr) + work->out.len))
		return host_send(ctx, memory, route, work);
	if (ina_transfer_can_wait(flow, &work->out))
		return XDP_DROP;
	return flow_wake(flow, now) ? XDP_PASS : XDP_DROP;
}

INA_INLINE struct ina_memory *host_memory(const struct frame *frame)
{
	void *array = bpf_map_lookup_elem(&memories, &frame->to);

	return array ? map_entry(array, 0) : NULL;
}

INA_INLINE int host_frame(struct xdp_md *ctx, struct work *work)
{
	const struct ina_fast_flow *route;
	struct ina_memory *memory;
	int verdict;

	route = bpf_map_lookup_elem(&flows, &work->frame.to);
	if (!route || (route->vlan && route->vlan != work->frame.link.ifindex))
		return XDP_PASS;
	/* The owner counts what is foreign or damaged. */
	if (!work_read(ctx, work) || work->visit.hdr.token != route->token ||
	    !work_intact(ctx, work))
		return XDP_PASS;
	/* An endpoint's sums and answers teach enough, and are far fewer. */
	if (work->visit.hdr.type != INA_PKT_RESULT ||
	    !(work->visit.hdr.flags & INA_F_VIA))
		frame_learn(&work->frame);
	memory = host_memory(&work->frame);
	if (!memory || !ina_transfer_takes(&work->visit.hdr) ||
	    memory->flow.state != INA_STATE_OPEN ||
	    !lock_within(&memory->flow.lock, FLOW_LOCK_TRIES))
		return XDP_PASS;
	work->visit.now = bpf_ktime_get_ns();
	verdict = host_answer(ctx, memory, route, work);
	unlock(&memory->flow.lock);

	if (verdict == XDP_PASS)
		return host_wake_owner(ctx, &work->frame);
	if (verdict == XDP_TX && work_write(ctx, work, &work->out.hdr) &&
	    frame_address(ctx, &work->frame, &work->hop))
		return XDP_TX;
	return XDP_DROP;
}

#endif /* INA_BPF_HOST_H */
