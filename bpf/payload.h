/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The core's payload loops on a frame itself, for the switch. The frame is one
 * buffer, and its payload at most one part: see payload_is_direct().
 */
#ifndef INA_BPF_PAYLOAD_H
#define INA_BPF_PAYLOAD_H

#include "buffer.h"

INA_INLINE u32 payload_offset(bool v4)
{
	return (v4 ? HEADERS_V4 : HEADERS_V6) + sizeof(struct ina_hdr);
}

INA_INLINE bool payload_is_direct(const struct xdp_md *ctx,
				  const struct frame *frame)
{
	return frame_is_linear(ctx, frame) &&
	       frame->size <= sizeof(struct ina_hdr) + sizeof(struct part);
}

INA_INLINE u64 *frame_payload(const struct xdp_md *ctx, bool v4)
{
	return frame_start(ctx) + payload_offset(v4);
}

/* The payload's length less one, since the helpers refuse a length of 0. */
INA_INLINE u64 payload_last(const struct xdp_md *ctx, bool v4)
{
	u64 last = frame_end(ctx) - frame_start(ctx);

	ina_opaque(last);
	last -= payload_offset(v4) + 1;
	ina_opaque(last);
	return last;
}

__noinline u32 payload_digest(struct xdp_md *ctx, bool v4)
{
	return ina_payload_digest(frame_payload(ctx, v4), frame_end(ctx));
}

__noinline u32 payload_sum(struct xdp_md *ctx, bool v4)
{
	return words_sum(frame_payload(ctx, v4), frame_end(ctx));
}

/* Returns the digest of what was copied. */
__noinline u32 payload_load(struct xdp_md *ctx, bool v4, struct part *from)
{
	u64 last = payload_last(ctx, v4);

	if (from && last < sizeof(*from))
		bpf_xdp_store_bytes(ctx, payload_offset(v4), from, last + 1);
	return payload_digest(ctx, v4);
}

__noinline int payload_store(struct xdp_md *ctx, bool v4, struct part *to)
{
	u64 last = payload_last(ctx, v4);

	if (to && last < sizeof(*to))
		bpf_xdp_load_bytes(ctx, payload_offset(v4), to, last + 1);
	return 0;
}

__noinline int payload_merge(struct xdp_md *ctx, bool v4, struct part *to,
			     u32 shape)
{
	if (to)
		ina_payload_merge(frame_payload(ctx, v4), frame_end(ctx),
				  to->word, shape);
	return 0;
}

__noinline int payload_swap(struct xdp_md *ctx, bool v4, struct part *with)
{
	if (with)
		ina_payload_swap(frame_payload(ctx, v4), frame_end(ctx),
				 with->word);
	return 0;
}

#endif /* INA_BPF_PAYLOAD_H */
