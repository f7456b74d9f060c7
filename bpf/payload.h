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

INA_INLINE u32 payload_offset(bool v4)
{
	return (v4 ? HEADERS_V4 : HEADERS_V6) + sizeof(struct ina_hdr);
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

/*
 * Copies go by the helpers, which are the kernel's memcpy(). Returns the digest
 * of what was copied, even if @from changes.
 */
__noinline u32 payload_load(struct xdp_md *ctx, bool v4, struct buffer *from)
{
	u64 last = payload_last(ctx, v4);

	if (from && last < sizeof(*from))
		bpf_xdp_store_bytes(ctx, payload_offset(v4), from, last + 1);
	return payload_digest(ctx, v4);
}

__noinline int payload_store(struct xdp_md *ctx, bool v4, struct buffer *to)
{
	u64 last = payload_last(ctx, v4);

	if (to && last < sizeof(*to))
		bpf_xdp_load_bytes(ctx, payload_offset(v4), to, last + 1);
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
		ina_each_granule(i, from->word, (const void *)from + len,
				 __builtin_memcpy(&to->word[i], &from->word[i],
						  INA_GRANULE));
	return 0;
}

__noinline int buffer_is_zeros(const struct buffer *buffer, u32 len)
{
	if (!buffer || len > INA_PAYLOAD_MAX)
		return false;
	ina_each_granule(i, buffer->word, (const void *)buffer + len, {
		if (buffer->word[i] | buffer->word[i + 1] |
		    buffer->word[i + 2] | buffer->word[i + 3])
			return false;
	});
	return true;
}

#endif /* INA_BPF_PAYLOAD_H */
