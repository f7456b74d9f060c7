/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The devmap program, ina_copy. The switch broadcasts a result to its job's
 * devmap, and this addresses each copy to a neighbour, or drops it.
 */
#ifndef INA_BPF_COPY_H
#define INA_BPF_COPY_H

#include "switch.h"

/* The result that a device is copying on this CPU, and the number of the copy. */
struct copying {
	u32 serial, ifindex, copy;
};

#define COPYINGS 256

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, COPYINGS);
	__type(key, u32);
	__type(value, struct copying);
} copyings SEC(".maps");

/* The first neighbour on a device, by binary search. */
__noinline u32 copy_first_neighbour(const struct ina_fast_job *job, u32 ifindex)
{
	u32 first = 0;

	if (!job)
		return 0;
	for (u32 step = INA_RANKS_MAX / 2; step; step /= 2) {
		u32 probe = first + step - 1;
		u64 device = ina_wrap(job->hop, probe)->link.ifindex;
		/* Use sign bits, as each branch would double the verifier's paths. */
		u64 before = (device - ifindex) &
			     ((u64)probe - job->job.neighbours);

		ina_opaque(before);
		first += (before >> 63) * step;
	}
	return first;
}

/*
 * Which of a result's copies for this device the frame is. A devmap's program
 * learns its device but not its entry. The copies come one after the other, so it
 * counts them.
 */
INA_INLINE u32 copy_number(struct xdp_md *ctx, u32 ifindex)
{
	struct copying *at = map_entry(&copyings, ifindex % COPYINGS);
	u32 *serial = frame_start(ctx) + ETH_ALEN;

	if (!at || (void *)(serial + 1) > frame_end(ctx))
		return 0;
	if (at->serial == *serial && at->ifindex == ifindex)
		return ++at->copy;
	*at = (struct copying){ .serial = *serial, .ifindex = ifindex };
	return 0;
}

/* Whether a frame in a device's batch is one that switch_copy() broadcast. */
INA_INLINE bool copy_needs_address(struct xdp_md *ctx)
{
	u8 first = 0;

	bpf_xdp_load_bytes(ctx, ETH_ALEN, &first, sizeof(first));
	return first & UNADDRESSED;
}

INA_INLINE int copy_frame(struct xdp_md *ctx, struct work *work)
{
	u32 ifindex = ctx->egress_ifindex, neighbour;
	const struct ina_fast_job *job;

	if (!work_read(ctx, work))
		return XDP_DROP;
	job = bpf_map_lookup_elem(&jobs, &work->visit.hdr.token);
	if (!job)
		return XDP_DROP;
	neighbour =
		copy_first_neighbour(job, ifindex) + copy_number(ctx, ifindex);
	if (hop_device(job, neighbour) != ifindex ||
	    !ina_switch_copies_to(&job->job, &work->visit.hdr, neighbour) ||
	    !switch_address(ctx, job, neighbour, work))
		return XDP_DROP;
	return XDP_PASS;
}

#endif /* INA_BPF_COPY_H */
