/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A message as fragments: where each lies, who reduces it, and which direction
 * carries its payload.
 *
 *	kind		reducer			contribution	result
 *	allreduce	by its column		payload		payload
 *	broadcast	the root		header only	payload
 *	reduce		the root		payload		header only
 *	allgather	whose part it is in	header only	payload
 *	reduce-scatter	whose part it is in	payload		header only
 *
 * The parts of an allgather or a reduce-scatter are interleaved fragment by
 * fragment, so that all links work at once.
 *
 * Without a switch, the root's link would carry a broadcast or a reduce once for
 * each rank. These are then pipelined: the other ranks take turns as reducer, and
 * packets whose receiver needs no payload are header-only.
 *
 * In all other cases, a header-only packet stands for a fragment of zeros.
 */
#ifndef INA_CORE_TRANSFER_MESSAGE_H
#define INA_CORE_TRANSFER_MESSAGE_H

#include "flow.h"

_Static_assert(INA_BLOCK_ALIGN == INA_GRANULE, "padding must stay in a part");

INA_INLINE bool ina_kind_is(u32 kind, u32 one, u32 other)
{
	return (1U << one | 1U << other) >> (kind & 7) & 1;
}

INA_INLINE bool ina_kind_rooted(u32 kind)
{
	return ina_kind_is(kind, INA_KIND_BROADCAST, INA_KIND_REDUCE);
}

/**
 * ina_is_pipelined() - whether a broadcast or a reduce has its pipelined form
 * @desc: the message descriptor
 *
 * Return: true if ranks other than the root are its reducers.
 */
INA_INLINE bool ina_is_pipelined(u32 desc)
{
	return ina_kind_is(INA_DESC_KIND(desc), INA_KIND_PIPELINED_BROADCAST,
			   INA_KIND_PIPELINED_REDUCE);
}

#define INA_DESC_PIPELINED \
	((u32)(INA_KIND_PIPELINED_BROADCAST - INA_KIND_BROADCAST) << INA_DESC_KIND_SHIFT)
_Static_assert(INA_KIND_PIPELINED_REDUCE - INA_KIND_PIPELINED_BROADCAST ==
		       INA_KIND_REDUCE - INA_KIND_BROADCAST,
	       "one number turns either kind into its pipelined form");

/* @desc with the kind that the application gave. */
INA_INLINE u32 ina_desc_as_posted(u32 desc)
{
	return desc - ina_is_pipelined(desc) * INA_DESC_PIPELINED;
}

/**
 * ina_kind_in_blocks() - whether a message is an allgather or a reduce-scatter
 * @kind: an INA_KIND_* value
 */
INA_INLINE bool ina_kind_in_blocks(u32 kind)
{
	return ina_kind_is(kind, INA_KIND_ALLGATHER, INA_KIND_REDUCE_SCATTER);
}

INA_INLINE bool ina_contributions_header_only(u32 desc)
{
	return ina_kind_is(INA_DESC_KIND(desc), INA_KIND_BROADCAST,
			   INA_KIND_ALLGATHER);
}

INA_INLINE bool ina_results_header_only(u32 desc)
{
	return ina_kind_is(INA_DESC_KIND(desc), INA_KIND_REDUCE,
			   INA_KIND_REDUCE_SCATTER);
}

/**
 * ina_sends_payload() - whether a rank's contributions carry payload
 * @desc: the message descriptor
 * @is_root: the rank is the message's root
 *
 * Return: false if they are header-only.
 */
INA_INLINE bool ina_sends_payload(u32 desc, bool is_root)
{
	if (INA_DESC_KIND(desc) == INA_KIND_PIPELINED_BROADCAST)
		return is_root;
	return !ina_contributions_header_only(desc);
}

/**
 * ina_gets_payload() - whether the results sent to a rank carry payload
 * @desc: the message descriptor
 * @is_root: the rank is the message's root
 *
 * Return: false if they are header-only.
 */
INA_INLINE bool ina_gets_payload(u32 desc, bool is_root)
{
	if (ina_is_pipelined(desc))
		return is_root ==
		       (INA_DESC_KIND(desc) == INA_KIND_PIPELINED_REDUCE);
	return !ina_results_header_only(desc);
}

/* The root of the contribution @hdr's message, if that has one. */
INA_INLINE u8 ina_root_of(const struct ina_hdr *hdr)
{
	return ina_is_pipelined(hdr->desc) ? hdr->root : hdr->reducer;
}

/**
 * ina_message_error() - validate a message by itself
 * @message: the message
 * @ring_bytes: the size of the ring
 * @err: gets a negative errno, which counts only if the message is invalid
 *
 * Return: a static string that says what is wrong, or NULL.
 */
const char *ina_message_error(const struct ina_message *message, u32 ring_bytes,
			      int *err);

/* The number of parts in @message: one for each sending rank, or 1. */
INA_INLINE u32 ina_message_parts(const struct ina_flow *flow,
				 const struct ina_message *message)
{
	return ina_kind_in_blocks(message->kind) ? ina_sending_ranks(flow) : 1;
}

/**
 * ina_message_error_in_flow() - validate a message, also against the flow's job
 * @flow: the flow, locked by the caller
 * @message: the message
 * @err: gets a negative errno, which counts only if the message is invalid
 *
 * Return: a static string that says what is wrong, or NULL.
 */
const char *ina_message_error_in_flow(const struct ina_flow *flow,
				      const struct ina_message *message,
				      int *err);

/**
 * ina_message_desc() - pack a message's length, operation, type and kind
 * @message: a valid message
 *
 * Return: the message descriptor that its packets carry.
 */
INA_INLINE u32 ina_message_desc(const struct ina_message *message)
{
	return INA_DESC(message->bytes, message->op, message->width) |
	       (message->type == INA_WORD_FLOAT) * INA_DESC_FLOAT |
	       (message->type == INA_WORD_BFLOAT) * INA_DESC_BFLOAT |
	       (u32)message->kind << INA_DESC_KIND_SHIFT;
}

/**
 * ina_identity() - what ranks must agree on for a message
 * @tag: its tag
 * @desc: the message descriptor
 * @root: its root, which is ignored if its kind has none
 *
 * Return: a value that is the same for the plain and the pipelined form.
 */
INA_INLINE struct ina_identity ina_identity(u64 tag, u32 desc, u8 root)
{
	desc = ina_desc_as_posted(desc);
	return (struct ina_identity){
		tag, desc, root * ina_kind_rooted(INA_DESC_KIND(desc))
	};
}

INA_INLINE struct ina_message ina_message_from(struct ina_identity identity)
{
	return (struct ina_message){
		.tag = identity.tag,
		.bytes = INA_DESC_BYTES(identity.desc),
		.op = INA_DESC_OP(identity.desc),
		.width = INA_DESC_WIDTH(identity.desc),
		.kind = INA_DESC_KIND(identity.desc),
		.type = INA_DESC_TYPE(identity.desc),
		.root = identity.root,
	};
}

/**
 * ina_ranks_agree() - compare two ranks' messages, and record a fault if they differ
 * @flow: the flow, locked by the caller
 * @seq: the fragment's sequence number
 * @one: a rank
 * @its: that rank's message at @seq
 * @other: another rank
 * @others: that rank's message
 * @now: the monotonic time in ns
 *
 * Return: true if they are the same.
 */
INA_INLINE bool ina_ranks_agree(struct ina_flow *flow, u32 seq, u8 one,
				struct ina_identity its, u8 other,
				struct ina_identity others, u64 now)
{
	struct ina_fault *fault;

	if (!((its.tag ^ others.tag) | (its.desc ^ others.desc) |
	      (its.root ^ others.root)))
		return true;
	fault = ina_flow_defer_fault(flow, INA_CAUSE_MISMATCH, seq, now);
	if (fault) {
		fault->rank[0] = one;
		fault->message[0] = ina_message_from(its);
		fault->rank[1] = other;
		fault->message[1] = ina_message_from(others);
	}
	return false;
}

/**
 * ina_message_of() - the message that a fragment belongs to
 * @flow: the flow, locked by the caller
 * @seq: from una up to posted, as for all functions below
 *
 * Return: the message.
 */
INA_INLINE struct ina_posted *ina_message_of(struct ina_flow *flow, u32 seq)
{
	return ina_wrap(flow->message, *ina_wrap(flow->message_of, seq));
}

/**
 * ina_identity_of() - the identity made of a message's tag, descriptor and root
 * @message: the posted message
 */
INA_INLINE struct ina_identity ina_identity_of(const struct ina_posted *message)
{
	return ina_identity(message->tag, message->desc, message->root);
}

/**
 * ina_has_new_shares() - whether a message uses the new reducer table
 * @flow: the flow
 * @first: the message's first fragment
 */
INA_INLINE bool ina_has_new_shares(const struct ina_flow *flow, u32 first)
{
	return flow->shares.changing && !ina_before(first, flow->shares.from);
}

/**
 * ina_message_cut() - decide a posted message's blocks and form
 * @flow: the flow, locked by the caller
 * @message: the message
 *
 * Sets the size of its blocks and the column of the first, and makes a broadcast or a
 * reduce pipelined if the job has no working switch.
 */
INA_INLINE void ina_message_cut(const struct ina_flow *flow,
				struct ina_posted *message)
{
	struct ina_blocks blocks = ina_has_new_shares(flow, message->first) ?
					   flow->shares.next_blocks :
					   flow->params.blocks;
	u32 fragments = message->end - message->first, size = flow->params.size;

	message->block = message->parts > 1 ? 1 : blocks.fragments;
	message->column = (message->first - flow->params.first_seq) /
			  ina_divisor(message->block) %
			  ina_divisor(flow->params.columns);
	message->desc = ina_desc_as_posted(message->desc);
	if (blocks.direct && ina_kind_rooted(INA_DESC_KIND(message->desc)) &&
	    ina_sending_ranks(flow) > 2 && fragments > 1)
		message->desc += INA_DESC_PIPELINED;
	if (blocks.spread)
		message->block =
			ina_min(message->block,
				(fragments + size - 1) / ina_divisor(size));
}

/**
 * ina_column() - a fragment's column, which selects its reducer and its way
 * @flow: the flow, locked by the caller
 * @seq: the fragment's sequence number
 *
 * Return: the column. Consecutive blocks take the job's columns in turn.
 */
INA_INLINE u32 ina_column(struct ina_flow *flow, u32 seq)
{
	const struct ina_posted *message = ina_message_of(flow, seq);

	return (message->column +
		(seq - message->first) / ina_divisor(message->block)) %
	       ina_divisor(flow->params.columns);
}

/* The reducer of fragment @seq, which is in @column. */
INA_INLINE u8 ina_reducer_in(struct ina_flow *flow, u32 seq, u32 column)
{
	struct ina_posted *message = ina_message_of(flow, seq);

	if (ina_is_pipelined(message->desc)) {
		u32 turn =
			(message->column +
			 (seq - message->first) / ina_divisor(message->block)) %
			ina_divisor(ina_sending_ranks(flow) - 1);

		return turn + (turn >= message->root);
	}
	if (INA_DESC_KIND(message->desc) != INA_KIND_ALLREDUCE)
		return message->root +
		       (seq - message->first) % ina_divisor(message->parts);
	if (ina_has_new_shares(flow, message->first))
		return *ina_wrap(flow->shares.next, column);
	return *ina_wrap(flow->params.reducer, column);
}

/**
 * ina_reducer_of() - which rank sums a fragment if no switch does
 * @flow: the flow, locked by the caller
 * @seq: the fragment's sequence number
 *
 * Return: the rank.
 */
INA_INLINE u8 ina_reducer_of(struct ina_flow *flow, u32 seq)
{
	return ina_reducer_in(flow, seq, ina_column(flow, seq));
}

/**
 * ina_ring_at() - where a fragment lies in the ring
 * @flow: the flow, locked by the caller
 * @seq: the fragment's sequence number
 * @len: gets its length, padded to whole granules
 *
 * Return: an offset in struct ina_memory.
 */
INA_INLINE u32 ina_ring_at(struct ina_flow *flow, u32 seq, u32 *len)
{
	struct ina_posted *message = ina_message_of(flow, seq);
	u32 index = seq - message->first, parts = ina_divisor(message->parts);
	u32 start = index / parts * flow->params.payload;

	*len = ina_pad(
		ina_min(message->part_bytes - start, flow->params.payload));
	return INA_RING_AT + message->offset +
	       index % parts * message->part_bytes + start;
}

#endif /* INA_CORE_TRANSFER_MESSAGE_H */
