/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Zeros at a switch. A contribution of zeros arrives header-only, and a slot that
 * gets nothing else sends a header-only sum. When zeros meet a contribution with a
 * payload, they are expanded to its length, so the sum has the same bits as without
 * this saving.
 */
#ifndef INA_CORE_SWITCH_SPARSE_H
#define INA_CORE_SWITCH_SPARSE_H

#include "worker.h"

/* Holds @hdr with a payload of @len zero bytes. The caller has checked sw->room. */
INA_INLINE struct ina_held *ina_sparse_hold(struct ina_switch *sw,
					    const struct ina_hdr *hdr, u32 len)
{
	sw->scratch.hdr = *hdr;
	memset(sw->scratch.payload, 0, len);
	ina_hdr_set_check(&sw->scratch.hdr, len,
			  ina_packet_digest(&sw->scratch, 0));
	return sw->ops->hold(sw, &sw->scratch, sizeof(*hdr) + len);
}

/* Expands the header-only packets that @slot holds to @len bytes each. */
INA_INLINE void ina_sparse_fill_slot(struct ina_switch *sw,
				     struct ina_slot *slot, u32 len)
{
	struct ina_held **link = ina_switch_held(sw, slot);

	if (sw->room <= ina_ranks_count(&slot->hdr.ranks))
		return;
	for (; *link; link = &(*link)->next) {
		struct ina_held *was = *link;

		*link = ina_sparse_hold(sw, &was->packet->hdr, len);
		(*link)->next = was->next;
		(*link)->positions = was->positions;
		(*link)->layout = was->layout;
		sw->ops->release(sw, was);
	}
	slot->len = len;
}

/*
 * If only one of @in and its slot is header-only, expands it, given room. Returns
 * the expanded copy of @in's packet, for the caller to release afterwards, or NULL.
 */
INA_INLINE struct ina_held *ina_sparse_match(struct ina_switch *sw,
					     struct ina_arrival *in)
{
	struct ina_slot *slot = in->at.slot;
	struct ina_held *filled;

	if (in->visit.hdr.type != INA_PKT_CONTRIBUTION ||
	    !ina_slot_holds(slot, &in->visit.hdr) ||
	    !slot->len == !in->visit.len)
		return NULL;
	if (in->visit.len) {
		ina_sparse_fill_slot(sw, slot, in->visit.len);
		return NULL;
	}
	if (!sw->room)
		return NULL;
	filled = ina_sparse_hold(sw, &in->packet->hdr, slot->len);
	in->packet = filled->packet;
	in->visit.len = slot->len;
	return filled;
}

#endif /* INA_CORE_SWITCH_SPARSE_H */
