/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A rank's entries: the fragments that it is reducing, and the results that it
 * keeps for ranks that may ask again.
 *
 * 2W entries are enough. A contribution to fragment s proves that its sender has
 * result s - W. So all ranks contributed to s - W, so all have result s - 2W, and
 * that entry can be reused.
 */
#ifndef INA_CORE_TRANSFER_ENTRY_H
#define INA_CORE_TRANSFER_ENTRY_H

#include "message.h"

INA_INLINE u32 ina_entry_index(const struct ina_flow *flow, u32 seq)
{
	return seq & (2 * flow->params.window - 1);
}

/**
 * ina_entry() - the entry that a fragment uses
 * @flow: the flow, locked by the caller
 * @seq: the fragment's sequence number
 *
 * Return: the entry, which may hold another fragment; see ina_entry_state().
 */
INA_INLINE struct ina_entry *ina_entry(struct ina_flow *flow, u32 seq)
{
	return ina_wrap(flow->entry, ina_entry_index(flow, seq));
}

/**
 * ina_store_at() - where an entry's payload lies
 * @flow: the flow, locked by the caller
 * @seq: the fragment's sequence number
 *
 * Return: an offset in struct ina_memory.
 */
INA_INLINE u32 ina_store_at(const struct ina_flow *flow, u32 seq)
{
	return INA_STORE_AT + ina_entry_index(flow, seq) * flow->params.payload;
}

/**
 * ina_entry_state() - the state of a fragment at its reducer
 * @entry: from ina_entry()
 * @seq: the fragment's sequence number
 *
 * Return: an enum ina_entry_state; INA_ENTRY_FREE if @entry is another fragment's.
 */
INA_INLINE u32 ina_entry_state(const struct ina_entry *entry, u32 seq)
{
	return entry->seq == seq ? entry->state : INA_ENTRY_FREE;
}

/**
 * ina_entry_unstage() - free the buffers that hold an entry's float contributions
 * @flow: the flow, locked by the caller
 * @entry: the fragment's entry
 */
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

/**
 * ina_entry_free() - free a reducer's entry and its staging buffer
 * @flow: the flow
 * @entry: the entry
 */
INA_INLINE void ina_entry_free(struct ina_flow *flow, struct ina_entry *entry)
{
	ina_entry_unstage(flow, entry);
	entry->state = INA_ENTRY_FREE;
}

/**
 * ina_entry_open() - start an entry for a fragment, with no rank in it yet
 * @flow: the flow, locked by the caller
 * @entry: the fragment's entry
 * @hdr: a contribution or result of the fragment
 * @len: the payload's length in bytes
 */
INA_INLINE void ina_entry_open(struct ina_flow *flow, struct ina_entry *entry,
			       const struct ina_hdr *hdr, u32 len)
{
	ina_entry_unstage(flow, entry);
	if (ina_before(flow->latest_entry, hdr->seq))
		flow->latest_entry = hdr->seq;
	*entry = (struct ina_entry){
		.tag = hdr->tag,
		.desc = hdr->desc,
		.seq = hdr->seq,
		.len = len,
		.root = ina_root_of(hdr),
		.state = INA_ENTRY_PARTIAL,
		.flags = hdr->flags & INA_F_VIA ? INA_F_MERGED : 0,
	};
}

/*
 * False if @seq cannot have an entry. This saves a cache miss for each fragment
 * while a switch makes all results.
 */
INA_INLINE bool ina_entry_may_exist(const struct ina_flow *flow, u32 seq)
{
	return !ina_before(flow->latest_entry, seq);
}

/**
 * ina_entry_forget() - free an entry if no rank can ask for it any more
 * @flow: the flow, locked by the caller
 * @seq: the fragment's sequence number
 *
 * Otherwise an entry that is not reused would look current again once sequence
 * numbers have wrapped.
 */
INA_INLINE void ina_entry_forget(struct ina_flow *flow, u32 seq)
{
	struct ina_entry *entry = ina_entry(flow, seq);

	if (entry->state &&
	    ina_before(entry->seq, flow->una - flow->params.window))
		ina_entry_free(flow, entry);
}

/**
 * ina_has_result() - whether this rank has had a fragment's result
 * @flow: the flow of a rank that sends
 * @seq: the fragment's number
 */
INA_INLINE bool ina_has_result(struct ina_flow *flow, u32 seq)
{
	return ina_before(seq, flow->una) ||
	       (seq - flow->una < flow->params.window &&
		ina_fragment(flow, seq)->flags & INA_FRAG_DONE);
}

/*
 * Whether result @seq can be resent from @message's own memory, and needs no copy.
 * A result that a switch made can be had again only from the ranks that got it.
 * Nobody asks for result s of a rank that has result s + W, so the memory must stay
 * unchanged until then.
 */
INA_INLINE bool ina_result_stays(const struct ina_flow *flow,
				 const struct ina_posted *message, u32 seq)
{
	return message->end - seq + message->following > flow->params.window;
}

/* Whether result @seq can be read from its message's memory now. */
INA_INLINE bool ina_result_in_place(struct ina_flow *flow, u32 seq)
{
	const struct ina_posted *message = ina_message_of(flow, seq);

	return flow->state == INA_STATE_OPEN &&
	       !ina_before(seq, flow->una - flow->params.window) &&
	       seq - message->first < message->end - message->first &&
	       ina_switch_may_answer(flow, message->desc) &&
	       ina_result_stays(flow, message, seq) &&
	       ina_has_result(flow, seq);
}

/* Keeps the result @hdr, which was made elsewhere, for ranks that ask for it. */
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

#endif /* INA_CORE_TRANSFER_ENTRY_H */
