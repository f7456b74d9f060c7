// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * An Ethernet frame into the XDP programs' parser, compiled for this machine.
 * What it takes is then addressed back to its sender, and parsed again.
 */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

#include "fuzz.h"

static u8 *frame_bytes;
static u32 frame_size;

static long load_bytes(struct xdp_md *ctx, u32 offset, void *to, u32 len)
{
	if (offset + len > frame_size)
		return -1;
	memcpy(to, frame_bytes + offset, len);
	return 0;
}

static long store_bytes(struct xdp_md *ctx, u32 offset, void *from, u32 len)
{
	MUST(offset + len <= frame_size);
	memcpy(frame_bytes + offset, from, len);
	return 0;
}

static __u64 frame_length(struct xdp_md *ctx)
{
	return frame_size;
}

#define bpf_xdp_load_bytes load_bytes
#define bpf_xdp_store_bytes store_bytes
#define bpf_xdp_get_buff_len frame_length
#include "../../bpf/frame.h"

static bool ip_checksum_holds(const u8 *ip)
{
	u32 sum = 0;

	for (u32 i = 0; i < sizeof(struct iphdr); i += 2)
		sum += ip[i] << 8 | ip[i + 1];
	return sum % 0xffff == 0;
}

static void answer(struct xdp_md *ctx, const struct frame *frame,
		   const struct input *came)
{
	const struct ina_hop sender = { frame->from, frame->link };
	u32 headers = frame_headers(frame);
	struct frame back = {};

	if (!frame_address(ctx, frame, &sender)) {
		MUST(!frame->v4 && ina_addr_is_v4(&frame->from));
		return;
	}
	MUST(!memcmp(frame_bytes, came->data + ETH_ALEN, ETH_ALEN));
	MUST(!memcmp(frame_bytes + ETH_ALEN, came->data, ETH_ALEN));
	MUST(!memcmp(frame_bytes + headers, came->data + headers, frame->size));
	MUST(!frame->v4 || ip_checksum_holds(frame_bytes + ETH_HLEN));
	/* The sender may have given a multicast address as its own. */
	if (frame_bytes[0] & 1)
		return;
	MUST(frame_parse(ctx, &back) && back.size == frame->size && !back.ce);
	MUST(!memcmp(&back.to, &frame->from, sizeof(back.to)));
	MUST(!memcmp(&back.from, &frame->to, sizeof(back.to)));
}

bool fuzz(struct input *input)
{
	struct frame frame = {};
	static u8 room[9216];
	struct xdp_md ctx = {};

	if (input->size > sizeof(room))
		return false;
	frame_size = input->size;
	frame_bytes = memcpy(room + sizeof(room) - frame_size, input->data,
			     frame_size);
	if (!frame_parse(&ctx, &frame))
		return true;
	MUST(frame_headers(&frame) + frame.size == input->size);
	MUST(frame.v4 == ina_addr_is_v4(&frame.to));
	answer(&ctx, &frame, input);
	return true;
}
