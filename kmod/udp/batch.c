// SPDX-License-Identifier: GPL-2.0
/*
 * GSO batches: datagrams for one address pass the stack as one skb.
 *
 * Datagrams are written one after the other into pages, and a batch refers to
 * them there. So a block takes two or three page fragments, and the batches of
 * several ranks share one result. Only ina_batch_send() enters the stack; the
 * rest may be called under the socket's lock.
 */
#include <net/udp.h>

#include "batch.h"
#include "sock.h"
#include "udp.h"

/* In a batch's skb->cb, until it is sent. */
struct ina_batch {
	struct ina_addr from, to;
	u16 segment; /* the size of each datagram; the last may be shorter */
	u8 segments;
	u8 type; /* of the packets */
};

static struct ina_batch *ina_batch(struct sk_buff *skb)
{
	BUILD_BUG_ON(sizeof(struct ina_batch) > sizeof(skb->cb));
	return (struct ina_batch *)skb->cb;
}

void ina_batch_init(struct ina_batches *batches)
{
	__skb_queue_head_init(&batches->open);
	__skb_queue_head_init(&batches->closed);
}

/*
 * Replaces @room by pages that hold @most bytes. When memory is short a refill
 * gives a single page, which is too small for a jumbo datagram.
 */
static bool ina_batch_enlarge(struct page_frag *room, u32 most)
{
	unsigned int order = get_order(most);
	struct page *page =
		alloc_pages(GFP_ATOMIC | __GFP_NOWARN | __GFP_COMP, order);

	if (!page)
		return false;
	put_page(room->page);
	room->page = page;
	room->offset = 0;
	room->size = PAGE_SIZE << order;
	return true;
}

struct ina_packet *ina_batch_room(struct ina_batches *batches, u32 most)
{
	struct page_frag *room = &batches->room;

	if (!skb_page_frag_refill(most, room, GFP_ATOMIC | __GFP_NOWARN))
		return NULL;
	if (room->offset + most > room->size && !ina_batch_enlarge(room, most))
		return NULL;
	return page_address(room->page) + room->offset;
}

static void ina_batch_close(struct ina_batches *batches, struct sk_buff *skb)
{
	__skb_unlink(skb, &batches->open);
	__skb_queue_tail(&batches->closed, skb);
}

void ina_batch_close_all(struct ina_batches *batches)
{
	skb_queue_splice_tail_init(&batches->open, &batches->closed);
}

/*
 * Results go to the ranks in turn, and a block to one. So the batch wanted is
 * mostly the one used last, at the tail, or the one used longest ago.
 */
static struct sk_buff *ina_batch_find(struct ina_batches *batches,
				      const struct ina_addr *to)
{
	struct sk_buff *skb = skb_peek_tail(&batches->open);

	if (skb && !memcmp(&ina_batch(skb)->to, to, sizeof(*to)))
		return skb;
	skb_queue_walk(&batches->open, skb) {
		if (memcmp(&ina_batch(skb)->to, to, sizeof(*to)))
			continue;
		__skb_unlink(skb, &batches->open);
		__skb_queue_tail(&batches->open, skb);
		return skb;
	}
	return NULL;
}

/* Whether the datagram at @offset in the current page follows @skb's last. */
static bool ina_batch_adjoins(const struct ina_batches *batches,
			      struct sk_buff *skb, u32 offset)
{
	return skb_can_coalesce(skb, skb_shinfo(skb)->nr_frags,
				batches->room.page, offset);
}

/* Packets of another type begin a new batch, so that no block is cut in two. */
static bool ina_batch_takes(const struct ina_batches *batches,
			    struct sk_buff *skb,
			    const struct ina_packet *packet, u32 size,
			    u32 offset)
{
	const struct ina_batch *batch = ina_batch(skb);

	return size <= batch->segment && packet->hdr.type == batch->type &&
	       (skb_shinfo(skb)->nr_frags < MAX_SKB_FRAGS ||
		ina_batch_adjoins(batches, skb, offset));
}

static void ina_batch_append(struct ina_batches *batches, struct sk_buff *skb,
			     u32 offset, u32 size)
{
	u32 frags = skb_shinfo(skb)->nr_frags;

	if (ina_batch_adjoins(batches, skb, offset)) {
		skb_coalesce_rx_frag(skb, frags - 1, size, size);
	} else {
		get_page(batches->room.page);
		skb_add_rx_frag(skb, frags, batches->room.page, offset, size,
				size);
	}
	batches->room.offset = offset + size;
	ina_batch(skb)->segments++;
}

void ina_batch_add(struct ina_batches *batches, const struct ina_packet *packet,
		   u32 size, const struct ina_addr *to)
{
	u32 offset = (void *)packet - page_address(batches->room.page);
	struct sk_buff *skb = ina_batch_find(batches, to);
	struct ina_batch *batch;

	if (skb && !ina_batch_takes(batches, skb, packet, size, offset)) {
		ina_batch_close(batches, skb);
		skb = NULL;
	}
	if (!skb) {
		skb = ina_udp_alloc();
		if (!skb)
			return;
		*ina_batch(skb) = (struct ina_batch){ batches->from, *to, size,
						      0, packet->hdr.type };
		__skb_queue_tail(&batches->open, skb);
	}
	ina_batch_append(batches, skb, offset, size);
	batch = ina_batch(skb);
	if (size < batch->segment ||
	    batch->segments == ina_block_max(size - sizeof(packet->hdr)))
		ina_batch_close(batches, skb);
}

void ina_batch_send(struct ina_sock *isk)
{
	struct sk_buff *skb;

	while ((skb = __skb_dequeue(&isk->batches.closed))) {
		struct skb_shared_info *shared = skb_shinfo(skb);
		struct ina_batch batch = *ina_batch(skb);

		memset(skb->cb, 0, sizeof(skb->cb));
		if (batch.segments > 1) {
			shared->gso_type = SKB_GSO_UDP_L4;
			shared->gso_size = batch.segment;
			shared->gso_segs = batch.segments;
			skb->ip_summed = CHECKSUM_PARTIAL;
			skb->csum_start =
				skb_headroom(skb) - sizeof(struct udphdr);
			skb->csum_offset = offsetof(struct udphdr, check);
		}
		/*
		 * Cache routes for data only: an answer to a hello may go to any
		 * address.
		 */
		ina_udp_send(isk, skb, &batch.from, &batch.to,
			     ina_is_transfer(batch.type));
	}
}

void ina_batch_free(struct ina_batches *batches)
{
	if (batches->room.page)
		put_page(batches->room.page);
}
