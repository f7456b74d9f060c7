/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A rank's entries: the fragments that it is reducing, and the results that it
 * keeps for ranks that may ask.
 *
 * There are 2W of them. A contribution to s proves that its sender holds result
 * s - W, so that all ranks contributed to s - W, so that all hold result s - 2W:
 * that entry is free to take.
 */
#ifndef INA_CORE_ENTRY_H
#define INA_CORE_ENTRY_H

#include "message.h"

INA_INLINE u32 ina_entry_index(const struct ina_flow *flow, u32 seq)
{
	return seq & (2 * flow->terms.window - 1);
}

INA_INLINE struct ina_entry *ina_entry(struct ina_flow *flow, u32 seq)
{
	return ina_wrap(flow->entry, ina_entry_index(flow, seq));
}

INA_INLINE u32 ina_store_at(const struct ina_flow *flow, u32 seq)
{
	return INA_STORE_AT + ina_entry_index(flow, seq) * flow->terms.payload;
}

INA_INLINE u32 ina_entry_state(const struct ina_entry *entry, u32 seq)
{
	return entry->seq == seq ? entry->state : INA_ENTRY_FREE;
}

/* Gives back the buffers of the float contributions that @entry has staged. */
INA_INLINE void ina_entry_unstage(struct ina_flow *flow,
				  struct ina_entry *entry)
{
	struct ina_stage *stage = &flow->stage;

	if (!entry->staged)
		return;
	ina_wrap(stage->buffer, entry->oldest)->next = stage->free;
	stage->free = entry->newest;
	stage->used -= entry->staged;
	entry->staged = 0;
}

INA_INLINE void ina_entry_free(struct ina_flow *flow, struct ina_entry *entry)
{
	ina_entry_unstage(flow, entry);
	entry->state = INA_ENTRY_FREE;
}

/* Makes @entry that of @hdr's fragment, with no rank in it yet. */
INA_INLINE void ina_entry_open(struct ina_flow *flow, struct ina_entry *entry,
			       const struct ina_hdr *hdr, u32 len)
{
	ina_entry_unstage(flow, entry);
	if (ina_before(flow->latest_entry, hdr->seq))
		flow->latest_entry = hdr->seq;
	*entry = (struct ina_entry){
		.tag = hdr->tag,
		.shape = hdr->shape,
		.seq = hdr->seq,
		.len = len,
		.root = ina_root_of(hdr),
		.state = INA_ENTRY_PARTIAL,
		.flags = hdr->flags & INA_F_VIA ? INA_F_MERGED : 0,
	};
}

/* While a switch answers, entries lie idle, and to read one is a cache miss. */
INA_INLINE bool ina_entry_may_exist(const struct ina_flow *flow, u32 seq)
{
	return !ina_before(flow->latest_entry, seq);
}

/*
 * Frees fragment @seq's entry, which all ranks are past. This rank may not
 * use its place again before sequence numbers have wrapped.
 */
INA_INLINE void ina_entry_forget(struct ina_flow *flow, u32 seq)
{
	struct ina_entry *entry = ina_entry(flow, seq);

	if (entry->state &&
	    ina_before(entry->seq, flow->una - flow->terms.window))
		ina_entry_free(flow, entry);
}

/* Whether this rank, which sends, has had fragment @seq's result. */
INA_INLINE bool ina_has_result(struct ina_flow *flow, u32 seq)
{
	return ina_before(seq, flow->una) ||
	       (seq - flow->una < flow->terms.window &&
		ina_fragment(flow, seq)->flags & INA_FRAG_DONE);
}

/*
 * A result that a switch made can be had again only from the ranks that got
 * it. Nobody asks for result s of a rank that holds result s + W. If @message
 * stays in its place for that long, the result is read from there.
 */
INA_INLINE bool ina_result_stays(const struct ina_flow *flow,
				 const struct ina_posted *message, u32 seq)
{
	return message->end - seq + message->following > flow->terms.window;
}

/* Whether @seq's result can be read from its message's place now. */
INA_INLINE bool ina_result_in_place(struct ina_flow *flow, u32 seq)
{
	const struct ina_posted *message = ina_message_of(flow, seq);

	return flow->state == INA_STATE_OPEN &&
	       !ina_before(seq, flow->una - flow->terms.window) &&
	       seq - message->first < message->end - message->first &&
	       ina_switch_may_answer(flow, message->shape) &&
	       ina_result_stays(flow, message, seq) &&
	       ina_has_result(flow, seq);
}

/* Keeps the result @hdr, which this rank did not make, for those who ask. */
INA_INLINE void ina_entry_keep(struct ina_flow *flow, const struct ina_hdr *hdr,
			       struct ina_move *move)
{
	struct ina_entry *entry = ina_entry(flow, hdr->seq);

	if (ina_result_stays(flow, ina_message_of(flow, hdr->seq), hdr->seq)) {
		if (ina_entry_may_exist(flow, hdr->seq) && entry->state)
			ina_entry_free(flow, entry);
		return;
	}
	ina_entry_open(flow, entry, hdr, move->op ? move->len : 0);
	entry->state = INA_ENTRY_COMPLETE;
	entry->flags = hdr->flags & INA_F_MERGED;
	move->keep_at = move->op ? ina_store_at(flow, hdr->seq) : 0;
}

#endif /* INA_CORE_ENTRY_H */
