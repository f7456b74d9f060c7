/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The switch's part in inad's joins. XDP cannot authenticate a join, so it only
 * records the device and link addresses that each came by, and inad uses the
 * records of those that it has authenticated. XDP also reflects the check packets
 * by which inad learns whether XDP's frames arrive.
 */
#ifndef INA_BPF_JOINS_H
#define INA_BPF_JOINS_H

#include "work.h"

const volatile struct ina_fast_settings settings = { 1, 1 };

struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, 16384);
	__type(key, struct ina_join_key);
	__type(value, struct ina_link);
} arrivals SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, 16384);
	__type(key, u64);
	__type(value, struct ina_hop);
} checks SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_CPUMAP);
	__uint(max_entries, 1);
	__uint(key_size, sizeof(u32));
	__uint(value_size, sizeof(struct bpf_cpumap_val));
} cpus SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, u32);
	__type(value, u64);
} frames SEC(".maps");

/* Counts a frame for this CPU, so that inad knows which CPUs run the switch. */
INA_INLINE void count_frame(void)
{
	u64 *count = map_entry(&frames, 0);

	if (count)
		++*count;
}

INA_INLINE struct ina_fast_join *join_read(struct xdp_md *ctx,
					   struct work *work)
{
	struct ina_fast_join *join = (void *)&work->payload;

	if (work->frame.size != sizeof(*join) ||
	    bpf_xdp_load_bytes(ctx, frame_headers(&work->frame), join,
			       sizeof(*join)))
		return NULL;
	return join;
}

INA_INLINE int join_frame(struct xdp_md *ctx, struct work *work)
{
	const struct ina_fast_join *join = join_read(ctx, work);
	struct ina_join_key key;

	if (!join)
		return XDP_PASS;
	/* A bridge's port also sees the checks of other switches go by. */
	if (join->type == INA_JOIN_REFLECT &&
	    join->status < INA_CHECK_BY_SOCKET &&
	    bpf_map_lookup_elem(&checks, &join->session))
		return bpf_redirect_map(&cpus, join->cpu, XDP_DROP);
	ip_copy(key.from.word, work->frame.from.ip);
	__builtin_memcpy(key.code, join->code, sizeof(key.code));
	/* BPF_NOEXIST, so that a replay from elsewhere changes nothing. */
	bpf_map_update_elem(&arrivals, &key, &work->frame.link, BPF_NOEXIST);
	count_frame();
	return XDP_PASS;
}

/* Reflects a check, on the CPU that it names and by a redirect, as results are sent. */
INA_INLINE int join_reflect(struct xdp_md *ctx, struct work *work)
{
	struct ina_fast_join *join = join_read(ctx, work);
	const struct ina_hop *hop;

	hop = join ? bpf_map_lookup_elem(&checks, &join->session) : NULL;
	if (!hop)
		return XDP_DROP;
	join->type = INA_JOIN_REFLECTED;
	work->hop = *hop;
	work->frame.sum = sum_fold(sum_words(join, sizeof(*join) / 4));
	if (bpf_xdp_store_bytes(ctx, frame_headers(&work->frame), &join->type,
				sizeof(join->type)) ||
	    !frame_address(ctx, &work->frame, &work->hop))
		return XDP_DROP;
	return bpf_redirect(work->hop.link.ifindex, 0);
}

#endif /* INA_BPF_JOINS_H */
