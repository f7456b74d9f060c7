// SPDX-License-Identifier: GPL-2.0
/* What goes to one address passes the stack as one skb, for UDP GSO to cut. */
#include <net/udp.h>

#include "internal.h"

/* The fewest fragments that an skb has on any architecture. */
#define INA_BATCH_SEGMENTS 16

/* Where the next datagram is to be written; NULL without memory. */
struct ina_packet *ina_batch_room(struct ina_batches *batches, u32 most)
{
	struct page_frag *room = &batches->room;

	if (!skb_page_frag_refill(most, room, GFP_ATOMIC | __GFP_NOWARN))
		return NULL;
	return page_address(room->page) + room->offset;
}

static void ina_batch_send(struct ina_sock *isk, struct ina_batch *batch)
{
	struct sk_buff *skb = batch->skb;
	struct skb_shared_info *shared = skb_shinfo(skb);

	if (shared->nr_frags > 1) {
		shared->gso_type = SKB_GSO_UDP_L4;
		shared->gso_size = skb_frag_size(&shared->frags[0]);
		shared->gso_segs = shared->nr_frags;
		skb->ip_summed = CHECKSUM_PARTIAL;
		skb->csum_start = skb_headroom(skb) - sizeof(struct udphdr);
		skb->csum_offset = offsetof(struct udphdr, check);
	}
	ina_udp_send(isk, skb, &isk->batches.from, &batch->to);
	*batch = isk->batches.open[--isk->batches.count];
}

void ina_batch_flush(struct ina_sock *isk)
{
	while (isk->batches.count)
		ina_batch_send(isk, isk->batches.open);
}

static u32 ina_batch_segment(const struct ina_batch *batch)
{
	return skb_frag_size(&skb_shinfo(batch->skb)->frags[0]);
}

/* The open batch to @to, if a datagram of @size can follow; else a new one. */
static struct ina_batch *ina_batch_for(struct ina_sock *isk,
				       const struct ina_addr *to, u32 size)
{
	struct ina_batches *batches = &isk->batches;
	struct ina_batch *batch;
	struct sk_buff *skb;

	for (u32 i = 0; i < batches->count; i++) {
		batch = &batches->open[i];
		if (memcmp(&batch->to, to, sizeof(*to)))
			continue;
		if (size <= ina_batch_segment(batch))
			return batch;
		ina_batch_send(isk, batch);
		break;
	}
	if (batches->count == ARRAY_SIZE(batches->open))
		ina_batch_flush(isk);
	skb = ina_udp_alloc();
	if (!skb)
		return NULL;
	batch = &batches->open[batches->count++];
	*batch = (struct ina_batch){ skb, *to };
	return batch;
}

/*
 * Takes the datagram at ina_batch_room(). One that is to go @alone leaves at
 * once, after all earlier ones, in an skb of its own.
 */
void ina_batch_add(struct ina_sock *isk, u32 size, const struct ina_addr *to,
		   bool alone)
{
	struct page_frag *room = &isk->batches.room;
	struct ina_batch *batch;
	u32 segments;

	if (alone)
		ina_batch_flush(isk);
	batch = ina_batch_for(isk, to, size);
	if (!batch)
		return;
	segments = skb_shinfo(batch->skb)->nr_frags;
	get_page(room->page);
	skb_add_rx_frag(batch->skb, segments, room->page, room->offset, size,
			size);
	room->offset += size;
	/* Only a batch's last datagram may be shorter. */
	if (alone || segments + 1 == INA_BATCH_SEGMENTS ||
	    size < ina_batch_segment(batch))
		ina_batch_send(isk, batch);
}

void ina_batch_free(struct ina_batches *batches)
{
	if (batches->room.page)
		put_page(batches->room.page);
}
