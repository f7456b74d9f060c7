/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A rank as reducer: it takes contributions and queries, and queues the replies
 * that reply.h sends. Integers are merged here as they arrive. Floats are held and
 * added by the owner, since XDP cannot add them.
 */
#ifndef INA_CORE_TRANSFER_REDUCER_H
#define INA_CORE_TRANSFER_REDUCER_H

#include "nack.h"
#include "reply.h"
#include "result.h"
#include "sender.h"

/**
 * ina_reducer_follow() - advance a dedicated reducer's window
 * @flow: the flow, locked by the caller
 * @seq: a fragment that some rank has sent
 *
 * A dedicated reducer gets no results, so its una stays one window behind @seq.
 */
INA_INLINE void ina_reducer_follow(struct ina_flow *flow, u32 seq)
{
	u32 held = seq - flow->params.window + 1;

	if (!ina_before(flow->una, held))
		return;
	flow->una = held;
	flow->frontier = held;
	flow->next = held;
	flow->posted = held;
}

/**
 * ina_reducer_concerned() - check that a contribution or a query is for this reducer
 * @flow: the flow, locked by the caller
 * @hdr: the packet's header
 *
 * Return: true if it is, and is not too old. Otherwise it is counted as malformed or
 * as a duplicate.
 */
INA_INLINE bool ina_reducer_concerned(struct ina_flow *flow,
				      const struct ina_hdr *hdr)
{
	struct ina_entry *entry = ina_entry(flow, hdr->seq);
	u32 seq = hdr->seq;

	if (ina_is_dedicated(flow, flow->rank))
		ina_reducer_follow(flow, seq);
	if (hdr->reducer != flow->rank ||
	    !ina_before(seq, flow->una + 2 * flow->params.window)) {
		flow->count.malformed++;
		return false;
	}
	if (ina_before(seq, flow->una - flow->params.window) ||
	    (entry->state && ina_before(seq, entry->seq))) {
		flow->count.duplicates++;
		return false;
	}
	return true;
}

/* Whether @rank's message is the same as the entry's. If not, a fault is recorded. */
INA_INLINE bool ina_reducer_agrees(struct ina_flow *flow,
				   const struct ina_entry *entry, u8 rank,
				   struct ina_identity its, u64 now)
{
	return ina_ranks_agree(flow, entry->seq, ina_ranks_first(&entry->ranks),
			       ina_identity(entry->tag, entry->desc,
					    entry->root),
			       rank, its, now);
}

/**
 * ina_reducer_announce() - mark an entry complete, and queue its result for all
 *	senders
 * @flow: the flow, locked by the caller
 * @entry: the fragment's entry
 * @column: the fragment's column
 *
 * The result goes back the way that each contribution came, if that still works.
 */
INA_INLINE void ina_reducer_announce(struct ina_flow *flow,
				     struct ina_entry *entry, u32 column)
{
	u32 way = ina_route_planned(flow, column, flow->rank);

	entry->state = INA_ENTRY_COMPLETE;
	entry->way = way;
	if (way && ina_ranks_empty(&ina_endpoint(flow, way)->reach))
		entry->flags |= INA_F_ENDPOINT_DOWN;
	ina_ranks_keep(&entry->ranks, &flow->senders);
	ina_route_keep_reached(flow, way, &entry->via);
	ina_ranks_drop(&entry->ranks, &entry->via);
	ina_queue_push(&flow->replies,
		       (struct ina_queued){ .seq = entry->seq,
					    .rank = INA_EVERYONE });
	if (ina_is_dedicated(flow, flow->rank) &&
	    flow->all_sent - entry->seq > 2 * flow->params.window)
		flow->all_sent = entry->seq;
	flow->count.reduced++;
}

/**
 * ina_reducer_ready() - whether a sum can be finished
 * @flow: the flow, locked by the caller
 * @seq: the fragment's sequence number
 * @now: the monotonic time in ns
 *
 * Return: true if this rank has posted the fragment, and all other ranks have
 * contributed to it.
 */
INA_INLINE bool ina_reducer_ready(struct ina_flow *flow, u32 seq, u64 now)
{
	struct ina_posted *message = ina_message_of(flow, seq);
	struct ina_entry *entry = ina_entry(flow, seq);
	u32 len;

	if (flow->state != INA_STATE_OPEN ||
	    seq - flow->una >= ina_span(flow) ||
	    ina_entry_state(entry, seq) != INA_ENTRY_PARTIAL ||
	    !ina_reducer_agrees(flow, entry, flow->rank,
				ina_identity_of(message), now) ||
	    !ina_ranks_within(&flow->senders, &entry->ranks))
		return false;
	ina_ring_at(flow, seq, &len);
	/* These differ only if the ranks disagreed on an earlier message. */
	return (!entry->len || entry->len == len) &&
	       entry->desc == message->desc &&
	       ina_reducer_of(flow, seq) == flow->rank;
}

/**
 * ina_reducer_complete() - announce the result of a reducer that also sends
 * @flow: the flow, locked by the caller
 * @entry: the fragment's entry
 * @len: the result's length
 *
 * The caller must have written the result before it drops the lock.
 */
INA_INLINE void ina_reducer_complete(struct ina_flow *flow,
				     struct ina_entry *entry, u32 len)
{
	entry->len = len * !ina_results_header_only(entry->desc);
	ina_reducer_announce(flow, entry, ina_column(flow, entry->seq));
}

/**
 * ina_reducer_own_work() - the reducer's own steps that finish a fragment
 * @desc: the message descriptor
 *
 * Return: a mask of INA_OWN_* bits.
 */
INA_INLINE u32 ina_reducer_own_work(u32 desc)
{
	if (INA_DESC_KIND(desc) == INA_KIND_PIPELINED_BROADCAST)
		return INA_OWN_WRITE;
	if (INA_DESC_KIND(desc) == INA_KIND_PIPELINED_REDUCE)
		return INA_OWN_MERGE;
	return ina_contributions_header_only(desc) ?
		       INA_OWN_COPY :
		       INA_OWN_MERGE | INA_OWN_WRITE;
}

/*
 * If all other ranks are in, adds this rank's contribution and completes @seq. For
 * floats it only flags the work for the owner.
 */
INA_INLINE void ina_reducer_finish(struct ina_flow *flow, u32 seq, u64 now,
				   struct ina_move *move)
{
	struct ina_entry *entry = ina_entry(flow, seq);
	u32 len;

	if (!ina_reducer_ready(flow, seq, now))
		return;
	if (ina_is_ordered(entry->desc)) {
		if (!flow->stage.due)
			flow->stage.due_from = seq;
		flow->stage.due = true;
		return;
	}
	move->own_at = ina_ring_at(flow, seq, &len);
	move->at = ina_store_at(flow, seq);
	move->own = ina_reducer_own_work(entry->desc);
	move->own_len = len;
	move->desc = entry->desc;
	move->seq = seq;
	ina_reducer_complete(flow, entry, len);
	ina_sender_done(flow, seq, len, entry->flags, now);
}

/**
 * ina_reducer_expects() - check a contribution against its entry
 * @flow: the flow, locked by the caller
 * @entry: the fragment's entry
 * @hdr: the packet's header
 * @len: the payload's length in bytes
 * @now: the monotonic time in ns
 *
 * Return: true if the entry is free, or is an unfinished sum of the same message.
 */
INA_INLINE bool ina_reducer_expects(struct ina_flow *flow,
				    const struct ina_entry *entry,
				    const struct ina_hdr *hdr, u32 len, u64 now)
{
	u32 state = ina_entry_state(entry, hdr->seq);

	if (state != INA_ENTRY_PARTIAL)
		return state == INA_ENTRY_FREE;
	return ina_reducer_agrees(flow, entry, ina_ranks_first(&hdr->ranks),
				  ina_identity(hdr->tag, hdr->desc,
					       ina_root_of(hdr)),
				  now) &&
	       hdr->desc == entry->desc &&
	       (len == entry->len || !len || !entry->len);
}

/*
 * Decides how integers join their entry. Disjoint sets of ranks are merged, a
 * superset replaces the entry, and all else is dropped, so no rank counts twice.
 */
INA_INLINE u32 ina_reducer_admit(struct ina_flow *flow, struct ina_entry *entry,
				 const struct ina_hdr *hdr, u32 len, u64 now)
{
	if (!ina_reducer_expects(flow, entry, hdr, len, now))
		return INA_MOVE_NONE;
	if (ina_entry_state(entry, hdr->seq) == INA_ENTRY_FREE)
		return INA_MOVE_STORE;
	if (!ina_ranks_overlap(&entry->ranks, &hdr->ranks))
		return INA_MOVE_MERGE;
	if (ina_ranks_within(&entry->ranks, &hdr->ranks) &&
	    !ina_ranks_within(&hdr->ranks, &entry->ranks))
		return INA_MOVE_STORE;
	return INA_MOVE_NONE;
}

/**
 * ina_reducer_note() - record a contribution's ranks and flags in its entry
 * @flow: the flow, locked by the caller
 * @entry: the fragment's entry
 * @hdr: the packet's header
 * @len: the payload's length in bytes
 * @first: it starts the entry, or replaces all that was in it
 */
INA_INLINE void ina_reducer_note(struct ina_flow *flow, struct ina_entry *entry,
				 const struct ina_hdr *hdr, u32 len, bool first)
{
	if (first)
		ina_entry_open(flow, entry, hdr, len);
	else
		entry->flags &= ~INA_F_MERGED;
	entry->len = ina_max(entry->len, len);
	ina_ranks_join(&entry->ranks, &hdr->ranks);
	entry->flags |= hdr->flags & (INA_F_ECN | INA_F_COLLIDED);
	if (hdr->flags & INA_F_VIA)
		ina_ranks_join(&entry->via, &hdr->ranks);
	else if (!(hdr->flags & INA_F_REPEAT))
		entry->flags |= INA_F_REROUTED;
}

/* Fills in @move, whose op is set, for the contribution @hdr. */
INA_INLINE void ina_reducer_move(struct ina_flow *flow,
				 const struct ina_hdr *hdr, u32 len,
				 struct ina_move *move)
{
	bool from_root = ina_ranks_has(&hdr->ranks, hdr->root);

	if (!ina_sends_payload(hdr->desc, from_root))
		move->op = INA_MOVE_NONE;
	else if (INA_DESC_KIND(hdr->desc) == INA_KIND_PIPELINED_BROADCAST)
		move->op = INA_MOVE_STORE;
	move->at = ina_store_at(flow, hdr->seq);
	/* For zeros, take a full payload: this rank may not know the length yet. */
	move->zeros = !len;
	move->len = len ?: flow->params.payload;
	move->desc = hdr->desc;
}

/* Takes a contribution of integers, or of words that are only copied. */
INA_INLINE void ina_reducer_take(struct ina_flow *flow,
				 const struct ina_hdr *hdr, u32 len, u64 now,
				 struct ina_move *move)
{
	struct ina_entry *entry = ina_entry(flow, hdr->seq);

	if (len > flow->params.payload || ina_ranks_empty(&hdr->ranks) ||
	    !ina_ranks_within(&hdr->ranks, &flow->senders)) {
		flow->count.malformed++;
		return;
	}
	if (!ina_reducer_concerned(flow, hdr))
		return;
	move->op = ina_reducer_admit(flow, entry, hdr, len, now);
	if (move->op == INA_MOVE_NONE) {
		ina_nack_duplicate(flow, hdr);
		return;
	}
	ina_reducer_note(flow, entry, hdr, len, move->op == INA_MOVE_STORE);
	ina_reducer_move(flow, hdr, len, move);
	if (!ina_is_dedicated(flow, flow->rank))
		ina_reducer_finish(flow, hdr->seq, now, move);
	else if (ina_ranks_within(&flow->senders, &entry->ranks))
		ina_reducer_announce(flow, entry,
				     ina_column_of_seq(flow, hdr->seq));
}

/**
 * ina_reducer_has_all() - whether a fragment is done or lacks no other rank
 * @flow: the flow
 * @seq: a fragment that this rank reduces
 */
INA_INLINE bool ina_reducer_has_all(struct ina_flow *flow, u32 seq)
{
	const struct ina_entry *entry = ina_entry(flow, seq);

	return ina_has_result(flow, seq) || ina_ranks_empty(&flow->senders) ||
	       (ina_entry_state(entry, seq) == INA_ENTRY_PARTIAL &&
		ina_ranks_within(&flow->senders, &entry->ranks));
}

/*
 * Advances flow->next over a fragment that this rank reduces itself, and returns
 * true. A float fragment that a switch should add is left to be sent instead,
 * unless all other ranks are in: no later packet would then finish the sum.
 */
INA_INLINE bool ina_reducer_enter(struct ina_flow *flow, u64 now,
				  struct ina_move *move)
{
	u32 seq = flow->next, len, column;

	if (seq - flow->una >= ina_span(flow))
		return false;
	column = ina_column(flow, seq);
	if (ina_reducer_in(flow, seq, column) != flow->rank ||
	    (!ina_reducer_has_all(flow, seq) &&
	     ina_sender_way(flow, ina_message_of(flow, seq)->desc, column,
			    flow->rank)))
		return false;
	flow->next++;
	flow->pacer.fragments++;
	if (ina_sending_ranks(flow) == 1) {
		ina_ring_at(flow, seq, &len);
		ina_sender_done(flow, seq, len, 0, now);
	} else {
		ina_reducer_finish(flow, seq, now, move);
	}
	return true;
}

/*
 * Queues the answer to a query. Normally a sender asks its reducer. A reducer may
 * also ask any rank for a result that a switch made, and is answered if it has it.
 */
INA_INLINE void ina_reducer_take_query(struct ina_flow *flow,
				       const struct ina_hdr *hdr, u64 now)
{
	struct ina_queued reply = { .seq = hdr->seq,
				    .rank = hdr->rank,
				    .stamp = hdr->desc };

	if (!ina_ranks_has(&flow->others, hdr->rank)) {
		flow->count.malformed++;
		return;
	}
	if (hdr->rank == hdr->reducer ? !ina_reducer_holds(flow, hdr->seq) :
					!ina_reducer_concerned(flow, hdr))
		return;
	flow->asked_at = now;
	if (hdr->flags & INA_F_NO_PAYLOAD)
		reply.status = INA_F_MADE;
	ina_flow_reply(flow, reply);
}

#endif /* INA_CORE_TRANSFER_REDUCER_H */
