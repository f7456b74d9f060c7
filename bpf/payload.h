/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The core's payload loops on a frame. They are global functions, so that the
 * verifier goes through each once, however many paths lead there.
 */
#ifndef INA_BPF_PAYLOAD_H
#define INA_BPF_PAYLOAD_H

#include "frame.h"

struct buffer {
	u64 word[INA_PAYLOAD_MAX / 8];
};

INA_INLINE u64 *frame_payload(const struct xdp_md *ctx, bool v4)
{
	u64 at = (v4 ? HEADERS_V4 : HEADERS_V6) + sizeof(struct ina_hdr);

	return frame_start(ctx) + at;
}

__noinline u32 payload_digest(struct xdp_md *ctx, bool v4)
{
	return ina_payload_digest(frame_payload(ctx, v4), frame_end(ctx));
}

/* Returns the digest. */
__noinline u32 payload_load(struct xdp_md *ctx, bool v4,
			    const struct buffer *from)
{
	if (!from)
		return 0;
	return ina_payload_load(frame_payload(ctx, v4), frame_end(ctx),
				from->word);
}

__noinline int payload_store(struct xdp_md *ctx, bool v4, struct buffer *to)
{
	if (to)
		ina_payload_store(frame_payload(ctx, v4), frame_end(ctx),
				  to->word);
	return 0;
}

__noinline int payload_merge(struct xdp_md *ctx, bool v4, struct buffer *to,
			     u32 shape)
{
	if (to)
		ina_payload_merge(frame_payload(ctx, v4), frame_end(ctx),
				  to->word, shape);
	return 0;
}

__noinline int payload_swap(struct xdp_md *ctx, bool v4, struct buffer *with)
{
	if (with)
		ina_payload_swap(frame_payload(ctx, v4), frame_end(ctx),
				 with->word);
	return 0;
}

__noinline int buffer_merge(const struct buffer *from, u32 len,
			    struct buffer *to, u32 shape)
{
	if (from && to && len <= INA_PAYLOAD_MAX)
		ina_payload_merge(from->word, (const void *)from + len,
				  to->word, shape);
	return 0;
}

__noinline int buffer_copy(const struct buffer *from, u32 len,
			   struct buffer *to)
{
	if (from && to && len <= INA_PAYLOAD_MAX)
		ina_payload_store(from->word, (const void *)from + len,
				  to->word);
	return 0;
}

#endif /* INA_BPF_PAYLOAD_H */
