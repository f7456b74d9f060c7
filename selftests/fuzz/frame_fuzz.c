// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * An Ethernet frame into the XDP programs' parser, compiled for this machine.
 * What it takes is then addressed back to its sender, and parsed again.
 */
#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

#include "../../bpf/frame.h"
#include "fuzz.h"

#define ROOM 8192
/* struct xdp_md has 32 bits for an address. */
#define LOW_ADDRESS ((void *)0x20000000)
/* This aligns the IP header. */
#define HEADROOM 2

static struct xdp_md place(const struct input *input)
{
	static u8 *room;
	u8 *start;

	if (!room)
		room = mmap(LOW_ADDRESS, ROOM, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	MUST(room == LOW_ADDRESS);
	start = room + HEADROOM;
	ASAN_POISON_MEMORY_REGION(room, ROOM);
	ASAN_UNPOISON_MEMORY_REGION(start, input->size);
	memcpy(start, input->data, input->size);
	return (struct xdp_md){ .data = (uintptr_t)start,
				.data_end = (uintptr_t)start + input->size };
}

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
	const u8 *bytes = frame_start(ctx);
	u32 headers = frame_headers(frame);
	struct frame back = {};

	if (!frame_address(ctx, frame, &sender)) {
		MUST(!frame->v4 && ina_addr_is_v4(&frame->from));
		return;
	}
	MUST(!memcmp(bytes, came->data + ETH_ALEN, ETH_ALEN));
	MUST(!memcmp(bytes + ETH_ALEN, came->data, ETH_ALEN));
	MUST(!memcmp(bytes + headers, came->data + headers, frame->size));
	MUST(!frame->v4 || ip_checksum_holds(bytes + ETH_HLEN));
	/* The sender may have given a multicast address as its own. */
	if (bytes[0] & 1)
		return;
	MUST(frame_parse(ctx, &back) && back.size == frame->size && !back.ce);
	MUST(!memcmp(&back.to, &frame->from, sizeof(back.to)));
	MUST(!memcmp(&back.from, &frame->to, sizeof(back.to)));
}

bool fuzz(struct input *input)
{
	struct frame frame = {};
	struct xdp_md ctx;

	if (input->size > ROOM - HEADROOM)
		return false;
	ctx = place(input);
	if (!frame_parse(&ctx, &frame))
		return true;
	MUST(frame_headers(&frame) + frame.size == input->size);
	MUST(frame.v4 == ina_addr_is_v4(&frame.to));
	MUST(!frame_hdr(&ctx, &frame) == (frame.size < sizeof(struct ina_hdr)));
	if (frame_hdr(&ctx, &frame))
		answer(&ctx, &frame, input);
	return true;
}
