/* SPDX-License-Identifier: GPL-2.0 */
/* What both programs keep while they handle a frame. */
#ifndef INA_BPF_WORK_H
#define INA_BPF_WORK_H

#include "payload.h"

/* Too large for the stack. A CPU runs one XDP program at a time. */
struct work {
	struct frame frame;
	struct ina_visit visit; /* the packet that came, and the time */
	struct ina_move move;
	struct ina_out out;
	struct ina_hop hop;
	struct buffer zeros; /* never written */
	u32 digest; /* of the frame's payload */
	u32 copied; /* results given to ina_copy so far */
};

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, u32);
	__type(value, struct work);
} works SEC(".maps");

INA_INLINE void *map_entry(void *map, u32 index)
{
	return bpf_map_lookup_elem(map, &index);
}

INA_INLINE bool work_read(struct xdp_md *ctx, struct work *work)
{
	struct ina_hdr *hdr = frame_hdr(ctx, &work->frame);

	if (!hdr)
		return false;
	work->visit.hdr = *hdr;
	work->visit.len = work->frame.size - sizeof(*hdr);
	return true;
}

/* Checks the packet, and moves the IP header's congestion mark into it. */
INA_INLINE bool work_intact(struct xdp_md *ctx, struct work *work)
{
	struct ina_visit *visit = &work->visit;

	if (!ina_packet_formed(&visit->hdr, visit->len))
		return false;
	work->digest = payload_digest(ctx, work->frame.v4);
	if (!ina_hdr_sealed(&visit->hdr, visit->len, work->digest))
		return false;
	visit->hdr.flags |= work->frame.ce * INA_F_ECN;
	return true;
}

/* Puts @hdr before the frame's payload. */
__noinline int work_write(struct xdp_md *ctx, const struct work *work,
			  struct ina_hdr *hdr)
{
	struct ina_hdr *place;

	if (!work || !hdr)
		return false;
	ina_hdr_seal(hdr, work->frame.size - sizeof(*hdr), work->digest);
	place = frame_hdr(ctx, &work->frame);
	if (!place)
		return false;
	*place = *hdr;
	return true;
}

struct lock_attempt {
	u32 *lock;
	bool taken;
};

static long lock_again(u32 index, struct lock_attempt *attempt)
{
	attempt->taken = !__sync_val_compare_and_swap(attempt->lock, 0, 1);
	return attempt->taken;
}

/* bpf_spin_lock can be neither mapped nor held across a call. */
INA_INLINE bool lock_within(u32 *lock, u32 tries)
{
	struct lock_attempt attempt = { lock, false };

	if (!__sync_val_compare_and_swap(lock, 0, 1))
		return true;
	bpf_loop(tries, lock_again, &attempt, 0);
	return attempt.taken;
}

/* An exchange, since BPF on 6.1 has no store with release order. */
INA_INLINE void unlock(u32 *lock)
{
	__sync_lock_test_and_set(lock, 0);
}

#endif /* INA_BPF_WORK_H */
