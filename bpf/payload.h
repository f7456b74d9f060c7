/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The core's payload loops, wrapped for the verifier. It follows every iteration
 * of a loop, so a loop covers one part of a payload (INA_XDP_PART). Each loop is
 * a global function, which is verified once however many paths call it.
 *
 * A global function cannot take a packet pointer as an argument. So buffer_*()
 * work on map memory, for the host's fast path, and payload_*() on the frame
 * itself, which saves the switch a copy.
 */
#ifndef INA_BPF_PAYLOAD_H
#define INA_BPF_PAYLOAD_H

#include "frame.h"

#define PARTS 3

struct part {
	u64 word[INA_XDP_PART / 8];
};

struct buffer {
	struct part part[PARTS];
};

_Static_assert(sizeof(struct buffer) >= INA_PAYLOAD_MAX, "too few parts");

#define for_each_part(i, len) \
	ina_unrolled for (u32 i = 0; i < PARTS && (len) > i * INA_XDP_PART; i++)

/* How much of a payload of @len is in part @i. */
INA_INLINE u32 part_bytes(u32 len, u32 i)
{
	return ina_min(len - i * INA_XDP_PART, INA_XDP_PART);
}

/* Adds @len bytes to @digest. */
__noinline int part_digest(const struct part *part, u32 len,
			   struct ina_digest *digest)
{
	struct ina_digest sums;

	if (!part || !digest || len > sizeof(*part))
		return 0;
	sums = *digest;
	ina_each_granule(i, part->word, (const void *)part + len,
			 ina_digest_add(&sums, part->word + i));
	*digest = sums;
	return 0;
}

INA_INLINE u16 words_sum(const u64 *p, const void *end)
{
	u64 sum = 0;

	ina_each_granule(i, p, end, {
		sum += sum_words(p + i, INA_GRANULE / 4);
		ina_opaque(sum);
	});
	return sum_fold(sum);
}

/* The sum of @len bytes for the UDP checksum. */
__noinline u32 part_sum(const struct part *part, u32 len)
{
	if (!part || len > sizeof(*part))
		return 0;
	return words_sum(part->word, (const void *)part + len);
}

__noinline int part_merge(const struct part *from, u32 len, struct part *to,
			  u32 desc)
{
	if (from && to && len <= sizeof(*from))
		ina_payload_merge(from->word, (const void *)from + len,
				  to->word, desc);
	return 0;
}

__noinline int part_copy(const struct part *from, u32 len, struct part *to)
{
	if (from && to && len <= sizeof(*from))
		ina_each_granule(i, from->word, (const void *)from + len,
				 __builtin_memcpy(&to->word[i], &from->word[i],
						  INA_GRANULE));
	return 0;
}

__noinline int part_is_zeros(const struct part *part, u32 len)
{
	if (!part || len > sizeof(*part))
		return false;
	ina_each_granule(i, part->word, (const void *)part + len, {
		if (part->word[i] | part->word[i + 1] | part->word[i + 2] |
		    part->word[i + 3])
			return false;
	});
	return true;
}

__noinline u32 buffer_digest(const struct buffer *buffer, u32 len)
{
	struct ina_digest digest = {};

	if (buffer)
		for_each_part(i, len)
			part_digest(&buffer->part[i], part_bytes(len, i),
				    &digest);
	return ina_digest_end(&digest);
}

__noinline u32 buffer_sum(const struct buffer *buffer, u32 len)
{
	u32 sum = 0;

	if (buffer)
		for_each_part(i, len)
			sum += part_sum(&buffer->part[i], part_bytes(len, i));
	return sum;
}

__noinline int buffer_merge(const struct buffer *from, u32 len,
			    struct buffer *to, u32 desc)
{
	if (from && to)
		for_each_part(i, len)
			part_merge(&from->part[i], part_bytes(len, i),
				   &to->part[i], desc);
	return 0;
}

__noinline int buffer_copy(const struct buffer *from, u32 len,
			   struct buffer *to)
{
	if (from && to)
		for_each_part(i, len)
			part_copy(&from->part[i], part_bytes(len, i),
				  &to->part[i]);
	return 0;
}

__noinline int buffer_is_zeros(const struct buffer *buffer, u32 len)
{
	if (!buffer)
		return false;
	for_each_part(i, len)
		if (!part_is_zeros(&buffer->part[i], part_bytes(len, i)))
			return false;
	return true;
}

/*
 * These two copy a frame's payload of @len by the helpers, which are the kernel's
 * memcpy() over each of the frame's buffers. The helpers refuse a length of 0.
 */

__noinline int buffer_from_frame(struct xdp_md *ctx, u32 offset, u32 len,
				 struct buffer *to)
{
	u64 last = (u64)len - 1;

	ina_opaque(last);
	if (!to || last >= INA_PAYLOAD_MAX)
		return !len;
	return !bpf_xdp_load_bytes(ctx, offset, to, last + 1);
}

__noinline int buffer_to_frame(struct xdp_md *ctx, u32 offset, u32 len,
			       struct buffer *from)
{
	u64 last = (u64)len - 1;

	ina_opaque(last);
	if (!from || last >= INA_PAYLOAD_MAX)
		return !len;
	return !bpf_xdp_store_bytes(ctx, offset, from, last + 1);
}

/* The rest works on the frame itself, and needs payload_is_direct(). */

INA_INLINE u32 payload_offset(bool v4)
{
	return (v4 ? HEADERS_V4 : HEADERS_V6) + sizeof(struct ina_hdr);
}

/* Whether the frame is in one buffer, with a payload of at most one part. */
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

/* Copies @from into the frame's payload, and returns that payload's digest. */
__noinline u32 payload_load(struct xdp_md *ctx, bool v4, struct part *from)
{
	u64 last = payload_last(ctx, v4);

	if (from && last < sizeof(*from))
		bpf_xdp_store_bytes(ctx, payload_offset(v4), from, last + 1);
	return payload_digest(ctx, v4);
}

/* Copies the frame's payload to @to. */
__noinline int payload_store(struct xdp_md *ctx, bool v4, struct part *to)
{
	u64 last = payload_last(ctx, v4);

	if (to && last < sizeof(*to))
		bpf_xdp_load_bytes(ctx, payload_offset(v4), to, last + 1);
	return 0;
}

__noinline int payload_merge(struct xdp_md *ctx, bool v4, struct part *to,
			     u32 desc)
{
	if (to)
		ina_payload_merge(frame_payload(ctx, v4), frame_end(ctx),
				  to->word, desc);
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
