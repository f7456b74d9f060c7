/* SPDX-License-Identifier: GPL-2.0 */
/* Per-CPU scratch space for the frame in hand, and its ina header. */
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
	struct buffer payload; /* a host's copy of the frame's payload */
	struct buffer zeros; /* never written */
	u32 digest,
		sum; /* of the frame's payload: for ina's checksum, and UDP's */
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
	struct ina_hdr *hdr = &work->visit.hdr;

	work->visit.len = work->frame.size - sizeof(*hdr);
	return !bpf_xdp_load_bytes(ctx, frame_headers(&work->frame), hdr,
				   sizeof(*hdr));
}

/*
 * Checks the packet against work->digest, and moves the IP header's congestion
 * mark into it.
 */
INA_INLINE bool work_checksum_ok(struct work *work)
{
	struct ina_visit *visit = &work->visit;

	if (!ina_packet_formed(&visit->hdr, visit->len) ||
	    !ina_hdr_check_ok(&visit->hdr, visit->len, work->digest))
		return false;
	visit->hdr.flags |= work->frame.ce * INA_F_ECN;
	return true;
}

/* Puts @hdr before a payload that has work->digest and work->sum. */
__noinline int work_store_header(struct xdp_md *ctx, struct work *work,
				 struct ina_hdr *hdr)
{
	if (!work || !hdr)
		return false;
	ina_hdr_set_check(hdr, work->frame.size - sizeof(*hdr), work->digest);
	work->frame.sum =
		sum_fold(work->sum + sum_words(hdr, sizeof(*hdr) / 4));
	return !bpf_xdp_store_bytes(ctx, frame_headers(&work->frame), hdr,
				    sizeof(*hdr));
}

/* The next two need payload_is_direct(). */

INA_INLINE bool work_intact(struct xdp_md *ctx, struct work *work)
{
	work->digest = payload_digest(ctx, work->frame.v4);
	return work_checksum_ok(work);
}

/* Writes @hdr with both checksums, so that ina_copy need not read the payload. */
INA_INLINE bool work_write(struct xdp_md *ctx, struct work *work,
			   struct ina_hdr *hdr)
{
	struct frame *frame = &work->frame;

	work->sum = payload_sum(ctx, frame->v4);
	return work_store_header(ctx, work, hdr) &&
	       frame_store_check(ctx, frame,
				 frame_check(frame,
					     frame_sum_as_it_came(frame)));
}

#endif /* INA_BPF_WORK_H */
