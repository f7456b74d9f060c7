/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A reducer of floats. It cannot add contributions as they come, since the bits
 * depend on the order. So it stages each in a buffer of its own, and adds them
 * in one pass when all are there. This is the owner's work, never XDP's.
 */
#ifndef INA_CORE_OWNER_STAGE_H
#define INA_CORE_OWNER_STAGE_H

#include "move.h"
#include <core/transfer/reducer.h>

INA_INLINE void *ina_stage_payload(struct ina_host *host, u16 buffer)
{
	u32 payload = host->hs.params.payload;

	return ina_memory_at(
		host, offsetof(struct ina_memory, staged) + buffer * payload,
		payload);
}

/*
 * Under a plan a reducer has groups of its own. It then sends its contribution
 * to no switch, so nobody else can finish the sum in another order.
 */
INA_INLINE const struct ina_layout *ina_stage_layout(struct ina_host *host,
						     u32 seq)
{
	struct ina_flow *flow = &host->memory->flow;

	if (flow->own_groups && !ina_outstanding(flow, seq))
		return &host->own_layout;
	return &host->layout;
}

/*
 * Whether @hdr's contribution is of one rank or of one whole group. A switch
 * with another plan makes other groups; those are dropped, and their ranks
 * resend. Until this rank has the job's layout it cannot check a group, and
 * accepts one only with INA_F_DOWN: a switch without a plan made that, from the
 * layout that a quicker rank sent it.
 */
INA_INLINE bool ina_stage_fits(struct ina_host *host, const struct ina_hdr *hdr)
{
	const struct ina_layout *layout = ina_stage_layout(host, hdr->seq);
	struct ina_positions positions;

	if (layout == &host->layout && !host->has_layout)
		return hdr->flags & INA_F_DOWN ||
		       ina_ranks_count(&hdr->ranks) == 1;
	return ina_layout_find(layout, ina_host_senders(host), &hdr->ranks,
			       &positions) &&
	       positions.first ==
		       layout->position[ina_ranks_first(&hdr->ranks)];
}

/* Forgets all that is staged. Its ranks learn that when they ask, and resend. */
INA_INLINE void ina_stage_clear(struct ina_flow *flow)
{
	for (u32 i = 0; i < ina_flow_entries(flow); i++)
		if (ina_entry(flow, i)->staged)
			ina_entry_free(flow, ina_entry(flow, i));
}

/*
 * Frees a buffer for @seq if none is free, by dropping later fragments, so that
 * the earliest can always finish. Buffers run out only if a switch passes on
 * what it was to merge. False if there is nothing later to drop.
 */
INA_INLINE bool ina_stage_make_room(struct ina_flow *flow, u32 seq)
{
	u32 later = flow->una + 2 * flow->params.window - 1;

	for (u32 i = 0; flow->stage.used >= flow->stage.size; i++, later--) {
		struct ina_entry *entry = ina_entry(flow, later);

		if (!ina_before(seq, later) || i == 2 * INA_ENTRIES_MAX)
			return false;
		if (entry->seq == later && entry->staged)
			ina_entry_free(flow, entry);
	}
	return true;
}

/* Adds a buffer to @entry, and returns its number. There is room. */
INA_INLINE u16 ina_stage_link(struct ina_stage *stage, struct ina_entry *entry,
			      const struct ina_ranks *ranks)
{
	u16 buffer = stage->free;

	/* The last one freed is the likeliest to be in the cache. */
	if (stage->used++ == stage->touched)
		buffer = stage->touched++;
	else
		stage->free = ina_wrap(stage->buffer, buffer)->next;
	*ina_wrap(stage->buffer, buffer) =
		(struct ina_staged){ entry->newest, ina_ranks_count(ranks),
				     ina_ranks_first(ranks) };
	if (!entry->staged++)
		entry->oldest = buffer;
	entry->newest = buffer;
	return buffer;
}

/* Adds @len bytes of what @entry has staged, and of @own if given, into the store. */
INA_INLINE bool ina_stage_add(struct ina_host *host, struct ina_entry *entry,
			      const void *own, u32 len)
{
	const struct ina_layout *layout = ina_stage_layout(host, entry->seq);
	struct ina_operands *sum = &host->operands;
	struct ina_flow *flow = &host->memory->flow;
	u32 ranks = ina_host_senders(host);
	u16 buffer = entry->newest;

	ina_operands_begin(sum, layout, ranks,
			   (struct ina_positions){ 0, ranks }, entry->desc,
			   len);
	sum->keep = own;
	if (own)
		ina_operands_put(sum,
				 (struct ina_positions){
					 layout->position[flow->rank], 1 },
				 (void *)own);
	for (u32 i = 0; i < ina_at_most(entry->staged, INA_STAGED_MAX); i++) {
		const struct ina_staged *staged =
			ina_wrap(flow->stage.buffer, buffer);
		struct ina_positions positions = {
			layout->position[staged->lowest], staged->ranks
		};

		ina_operands_put(sum, positions,
				 ina_stage_payload(host, buffer));
		buffer = staged->next;
	}
	ina_entry_unstage(flow, entry);
	if (ina_operands_add(sum,
			     ina_memory_at(host, ina_store_at(flow, entry->seq),
					   len)))
		return true;
	ina_entry_free(flow, entry);
	return false;
}

/* Makes the result of @seq, if all contributions are there. */
INA_INLINE void ina_stage_finish(struct ina_host *host, u32 seq, u64 now)
{
	struct ina_flow *flow = &host->memory->flow;
	struct ina_entry *entry = ina_entry(flow, seq);
	void *result;
	u32 at, len;
	u8 untimed;

	if (ina_is_dedicated(flow, flow->rank)) {
		if (host->has_layout && entry->staged &&
		    ina_ranks_within(&flow->senders, &entry->ranks) &&
		    ina_stage_add(host, entry, NULL,
				  ina_host_len(host, entry->len)))
			ina_reducer_announce(flow, entry,
					     ina_column_of_seq(flow, seq));
		return;
	}
	if (!ina_reducer_ready(flow, seq, now) || !ina_is_ordered(entry->desc))
		return;
	at = ina_ring_at(flow, seq, &len);
	len = ina_host_len(host, len);
	result = ina_memory_at(host, ina_store_at(flow, seq), len);
	entry->len = len;
	if (!ina_stage_add(host, entry,
			   ina_message_source(host, seq, at, len, result), len))
		return;
	if (ina_reducer_own_work(entry->desc) & INA_OWN_WRITE)
		ina_message_write(host, seq, at, result, len);
	if (ina_outstanding(flow, seq))
		ina_route_reduced(flow, ina_fragment(flow, seq), &entry->via,
				  now);
	/* Unless this rank's own part has come back, the sum took no round trip. */
	untimed = ina_ranks_has(&entry->ranks, flow->rank) ? 0 : INA_F_REPEAT;
	ina_reducer_complete(flow, entry, len);
	if (ina_outstanding(flow, seq))
		ina_sender_acknowledge(flow, seq, len, entry->flags | untimed,
				       now);
	else
		ina_sender_done(flow, seq, len, entry->flags, now);
}

/**
 * ina_stage_catch_up() - finish the sums that lacked only this rank's own
 *     contribution
 * @host: the owner's state of the flow
 * @now: the time, in nanoseconds
 *
 * Return: false if none was waiting.
 */
INA_INLINE bool ina_stage_catch_up(struct ina_host *host, u64 now)
{
	struct ina_flow *flow = &host->memory->flow;
	u32 seq = flow->stage.due_from;

	if (!flow->stage.due)
		return false;
	flow->stage.due = false;
	/* The fast path may have gone on since, and earlier ones are done. */
	if (ina_before(seq, flow->una))
		seq = flow->una;
	for (u32 i = 0; i < INA_WINDOW_MAX && ina_before(seq + i, flow->next);
	     i++)
		ina_stage_finish(host, seq + i, now);
	return true;
}

/**
 * ina_stage_take() - stage a contribution of floats, and finish its sum if it is
 *     the last
 * @host: the owner's state of the flow
 * @hdr: intact, and with the flow's token
 * @payload: its words
 * @len: their size; 0 stands for zeros
 * @now: the time, in nanoseconds
 */
INA_INLINE void ina_stage_take(struct ina_host *host, const struct ina_hdr *hdr,
			       const void *payload, u32 len, u64 now)
{
	struct ina_flow *flow = &host->memory->flow;
	struct ina_entry *entry = ina_entry(flow, hdr->seq);
	struct ina_ranks fresh = hdr->ranks;
	u16 buffer;

	/* A switch's sum may hold this rank's own contribution. */
	if (!ina_is_dedicated(flow, flow->rank))
		ina_ranks_remove(&fresh, flow->rank);
	if (len > host->hs.params.payload ||
	    !ina_ranks_within(&fresh, &flow->senders)) {
		flow->count.malformed++;
		return;
	}
	if (!ina_reducer_concerned(flow, hdr))
		return;
	if (ina_entry_state(entry, hdr->seq) == INA_ENTRY_PARTIAL)
		ina_ranks_drop(&fresh, &entry->ranks);
	if (!ina_reducer_expects(flow, entry, hdr, len, now) ||
	    ina_ranks_empty(&fresh) || ina_has_result(flow, hdr->seq)) {
		ina_nack_duplicate(flow, hdr);
		return;
	}
	if (!ina_stage_fits(host, hdr) ||
	    !ina_stage_make_room(flow, hdr->seq)) {
		flow->count.unstaged++;
		return;
	}
	ina_reducer_note(flow, entry, hdr, len,
			 ina_entry_state(entry, hdr->seq) == INA_ENTRY_FREE);
	buffer = ina_stage_link(&flow->stage, entry, &hdr->ranks);
	memcpy(ina_stage_payload(host, buffer), len ? payload : ina_zeros(),
	       len ?: host->hs.params.payload);
	/*
	 * When buffers run low, mark the result as congested so that senders
	 * slow down.
	 */
	if (hdr->flags & INA_F_VIA &&
	    flow->stage.used > flow->stage.size * 3 / 4)
		entry->flags |= INA_F_ECN;
	ina_stage_finish(host, hdr->seq, now);
}

#endif /* INA_CORE_OWNER_STAGE_H */
