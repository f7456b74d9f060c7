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

#include <core/transfer/fast_path.h>

#include "flow.h"
#include "lock.h"

/* Few tries, since the holder may be the thread that this program interrupted. */
#define FLOW_LOCK_TRIES 256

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

/*
 * Link addresses are learnt for each flow apart, so no job can divert another's
 * frames.
 */
struct flow_link {
	u64 token;
	struct ina_ip ip;
};

struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, 16384);
	__type(key, struct flow_link);
	__type(value, struct ina_link);
} flow_links SEC(".maps");

INA_INLINE struct flow_link flow_link(u64 token, const struct ina_addr *addr)
{
	struct flow_link key = { .token = token };

	ip_copy(key.ip.word, addr->ip);
	return key;
}

/* Sets work->hop for work->out. False if that is unknown, or on another device. */
INA_INLINE bool host_find_hop(const struct ina_fast_flow *route,
			      struct work *work)
{
	const struct ina_link *link;
	struct flow_link key;

	work->hop.addr = work->out.way ?
				 *ina_wrap(route->endpoint, work->out.way - 1) :
				 *ina_wrap(route->peer, work->out.rank);
	/*
	 * A hash map may reuse a replaced entry at once, so check its token after
	 * the read.
	 */
	barrier();
	if (route->token != work->visit.hdr.token)
		return false;
	work->hop.link = work->frame.link;
	if (ip_equal(work->hop.addr.ip, work->frame.from.ip))
		return true;
	key = flow_link(work->visit.hdr.token, &work->hop.addr);
	link = bpf_map_lookup_elem(&flow_links, &key);
	if (!link || link->ifindex != work->frame.link.ifindex)
		return false;
	mac_copy(work->hop.link.remote_mac, link->remote_mac);
	return true;
}

INA_INLINE int host_wake_owner(struct xdp_md *ctx, const struct frame *frame)
{
	u8 type = INA_PKT_WAKE;

	if (!frame_store_check(ctx, frame, 0) ||
	    bpf_xdp_store_bytes(ctx, frame_headers(frame), &type, sizeof(type)))
		return XDP_DROP;
	return XDP_PASS;
}

/*
 * Commits work->out, and copies its payload into the frame. If the application
 * changes the payload meanwhile, the checksum is wrong and the packet counts as
 * lost.
 */
INA_INLINE int host_send(struct xdp_md *ctx, struct ina_memory *memory,
			 const struct ina_fast_flow *route, struct work *work)
{
	struct buffer *payload = buffer_at(memory, work->out.at);
	struct ina_hdr *hdr = &work->out.hdr;

	flow_commit(&memory->flow, work);
	ina_fast_sent(&memory->flow, work->visit.now);
	/* On failure, drop the frame: it would leak its buffer's old contents. */
	if (!buffer_to_frame(ctx, payload_offset(work->frame.v4), work->out.len,
			     payload))
		return XDP_DROP;
	work->digest = buffer_digest(payload, work->out.len);
	work->sum = buffer_sum(payload, work->out.len);
	hdr->token = work->visit.hdr.token;
	/*
	 * Cap the priority. In a pipelined message this byte is the root, and is
	 * left alone unless it goes to a switch, which would read it as a priority.
	 */
	if (hdr->type == INA_PKT_CONTRIBUTION &&
	    (work->out.way || !ina_is_pipelined(hdr->desc)))
		hdr->priority = ina_min(hdr->priority, route->priority_max);
	return XDP_TX;
}

/* Processes the packet with the lock held. XDP_PASS means a wake-up. */
INA_INLINE int host_answer(struct xdp_md *ctx, struct ina_memory *memory,
			   const struct ina_fast_flow *route, struct work *work)
{
	struct ina_flow *flow = &memory->flow;
	u64 now = work->visit.now;

	if (!flow_receive(ctx, memory, work))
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

/* Copies the frame's payload, however it lies in its buffers, and checks it. */
INA_INLINE bool host_intact(struct xdp_md *ctx, struct work *work)
{
	if (!buffer_from_frame(ctx, payload_offset(work->frame.v4),
			       work->visit.len, &work->payload))
		return false;
	work->digest = buffer_digest(&work->payload, work->visit.len);
	return work_checksum_ok(work);
}

/* Learns the sender's link address from an intact packet with the flow's token. */
INA_INLINE void host_learn(const struct work *work)
{
	const struct ina_hdr *hdr = &work->visit.hdr;
	struct flow_link key = flow_link(hdr->token, &work->frame.from);
	const u32 *link = (const u32 *)&work->frame.link, *known;
	u32 differ;

	/* To save lookups, learn from only one in 64 of an endpoint's results. */
	if (hdr->type == INA_PKT_RESULT && hdr->flags & INA_F_VIA &&
	    hdr->seq % 64)
		return;
	known = bpf_map_lookup_elem(&flow_links, &key);
	differ = !known;
	for (u32 i = 0; known && i < sizeof(work->frame.link) / 4; i++)
		differ |= known[i] ^ link[i];
	if (differ)
		bpf_map_update_elem(&flow_links, &key, link, BPF_ANY);
}

/* Sends the frame to work->hop, with work->out's header. */
INA_INLINE int host_transmit(struct xdp_md *ctx,
			     const struct ina_fast_flow *route,
			     struct work *work)
{
	work->frame.dscp = route->dscp;
	if (work_store_header(ctx, work, &work->out.hdr) &&
	    frame_address(ctx, &work->frame, &work->hop))
		return XDP_TX;
	return XDP_DROP;
}

/* Sends the echo of the owner's test back to the rank that it came from. */
INA_INLINE int host_reflect(struct xdp_md *ctx, struct ina_flow *flow,
			    const struct ina_fast_flow *route,
			    struct work *work)
{
	work->out.way = 0;
	work->out.rank = work->visit.hdr.rank;
	if (!host_find_hop(route, work))
		return XDP_PASS;
	work->out.hdr = work->visit.hdr;
	ina_fast_reflect(flow, &work->out.hdr, route->largest);
	work->sum = buffer_sum(&work->payload, work->visit.len);
	return host_transmit(ctx, route, work);
}

INA_INLINE int host_transfer(struct xdp_md *ctx, struct ina_memory *memory,
			     const struct ina_fast_flow *route,
			     struct work *work)
{
	struct ina_flow *flow = &memory->flow;
	int verdict;

	if (!lock_within(&flow->lock, FLOW_LOCK_TRIES))
		return XDP_PASS;
	work->visit.now = bpf_ktime_get_ns();
	if (!ina_fast_may_take(flow, work->visit.now)) {
		unlock(&flow->lock);
		return XDP_PASS;
	}
	verdict = host_answer(ctx, memory, route, work);
	unlock(&flow->lock);

	if (verdict == XDP_PASS)
		return host_wake_owner(ctx, &work->frame);
	return verdict == XDP_TX ? host_transmit(ctx, route, work) : XDP_DROP;
}

INA_INLINE int host_frame(struct xdp_md *ctx, struct work *work)
{
	const struct ina_hdr *hdr = &work->visit.hdr;
	const struct ina_fast_flow *route;
	struct ina_memory *memory;

	route = bpf_map_lookup_elem(&flows, &work->frame.to);
	if (!route || (route->vlan && route->vlan != work->frame.link.ifindex))
		return XDP_PASS;
	/* The owner counts what is foreign or damaged. */
	memory = host_memory(&work->frame);
	if (!memory || !work_read(ctx, work) || hdr->token != route->token)
		return XDP_PASS;
	/*
	 * Pass the owner's transfer packets up before spending time on their
	 * checksum.
	 */
	if (ina_is_transfer(hdr->type) &&
	    !(ina_transfer_takes(hdr) && ina_fast_in_use(&memory->flow)))
		return XDP_PASS;
	if (!host_intact(ctx, work))
		return XDP_PASS;
	host_learn(work);
	if (hdr->type == INA_PKT_TEST && hdr->desc == INA_TEST_ECHO)
		return host_reflect(ctx, &memory->flow, route, work);
	if (!ina_is_transfer(hdr->type))
		return XDP_PASS;
	return host_transfer(ctx, memory, route, work);
}

#endif /* INA_BPF_HOST_H */
