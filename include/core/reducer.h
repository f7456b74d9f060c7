/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A rank as reducer. It keeps 2W entries. A contribution to s proves that its
 * sender holds result s - W, so that all ranks contributed to s - W, so that
 * all hold result s - 2W: that entry is free to take.
 */
#ifndef INA_CORE_REDUCER_H
#define INA_CORE_REDUCER_H

#include <core/sender.h>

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

/*
 * Frees fragment @seq's entry, which all ranks are past. This rank may not
 * reduce in its place again before sequence numbers have wrapped.
 */
INA_INLINE void ina_reducer_forget(struct ina_flow *flow, u32 seq)
{
	struct ina_entry *entry = ina_entry(flow, seq);

	if (ina_before(entry->seq, flow->una - flow->terms.window))
		entry->state = INA_ENTRY_FREE;
}

/* A dedicated reducer gets no results. It trails the senders by a window. */
INA_INLINE void ina_reducer_follow(struct ina_flow *flow, u32 seq)
{
	u32 held = seq - flow->terms.window + 1;

	if (!ina_before(flow->una, held))
		return;
	flow->una = held;
	flow->frontier = held;
	flow->next = held;
	flow->posted = held;
}

/* Whether a packet is for this reducer and can still matter. */
INA_INLINE bool ina_reducer_concerned(struct ina_flow *flow,
				      const struct ina_hdr *hdr)
{
	struct ina_entry *entry = ina_entry(flow, hdr->seq);
	u32 seq = hdr->seq;

	if (ina_is_dedicated(flow, flow->rank))
		ina_reducer_follow(flow, seq);
	if (hdr->reducer != flow->rank ||
	    !ina_before(seq, flow->una + 2 * flow->terms.window)) {
		flow->count.malformed++;
		return false;
	}
	if (ina_before(seq, flow->una - flow->terms.window) ||
	    (entry->state && ina_before(seq, entry->seq))) {
		flow->count.duplicates++;
		return false;
	}
	return true;
}

/* Whether @rank's message is the entry's. If not, the flow is doomed. */
INA_INLINE bool ina_reducer_agrees(struct ina_flow *flow,
				   const struct ina_entry *entry, u8 rank,
				   struct ina_identity its, u64 now)
{
	return ina_ranks_agree(flow, entry->seq, ina_ranks_first(&entry->ranks),
			       ina_identity(entry->tag, entry->shape,
					    flow->rank),
			       rank, its, now);
}

/* Results go back the way the contributions came, where that still works. */
INA_INLINE void ina_reducer_announce(struct ina_flow *flow,
				     struct ina_entry *entry)
{
	u32 way = ina_route_planned(flow, entry->seq, flow->rank);

	entry->state = INA_ENTRY_COMPLETE;
	if (way && ina_ranks_empty(&ina_endpoint(flow, way)->reach))
		entry->flags |= INA_F_SHUNS;
	ina_route_keep_reached(flow, way, &entry->via);
	ina_ranks_drop(&entry->ranks, &entry->via);
	ina_queue_push(&flow->replies, entry->seq, INA_EVERYONE, 0);
	flow->count.reduced++;
}

/* Adds this rank's own part to @seq, if all the others' are there. */
INA_INLINE void ina_reducer_finish(struct ina_flow *flow, u32 seq, u64 now,
				   struct ina_move *move)
{
	struct ina_posted *message = ina_message_of(flow, seq);
	struct ina_entry *entry = ina_entry(flow, seq);
	u32 own_at, len;

	if (flow->state != INA_STATE_OPEN ||
	    seq - flow->una >= ina_span(flow) ||
	    ina_entry_state(entry, seq) != INA_ENTRY_PARTIAL ||
	    !ina_reducer_agrees(flow, entry, flow->rank,
				ina_identity_of(message), now) ||
	    !ina_ranks_within(&flow->senders, &entry->ranks))
		return;
	own_at = ina_ring_at(flow, seq, &len);
	/* The same message, but out of step: an earlier one differs. */
	if (len * !ina_bare_contributions(entry->shape) != entry->len ||
	    ina_reducer_of(flow, seq) != flow->rank)
		return;
	entry->len = len * !ina_bare_results(entry->shape);
	move->at = ina_store_at(flow, seq);
	move->own_at = own_at;
	move->len = len;
	move->shape = entry->shape;
	ina_reducer_announce(flow, entry);
	ina_sender_done(flow, seq, len, entry->flags, now);
}

/* Decides how a contribution joins its entry: the rule of disjoint sets. */
INA_INLINE u32 ina_reducer_admit(struct ina_flow *flow, struct ina_entry *entry,
				 const struct ina_hdr *hdr, u32 len, u64 now)
{
	u32 state = ina_entry_state(entry, hdr->seq);

	if (state == INA_ENTRY_FREE)
		return INA_MOVE_STORE;
	if (state == INA_ENTRY_COMPLETE ||
	    !ina_reducer_agrees(flow, entry, ina_ranks_first(&hdr->ranks),
				ina_identity(hdr->tag, hdr->shape, flow->rank),
				now) ||
	    len != entry->len)
		return INA_MOVE_NONE;
	if (!ina_ranks_overlap(&entry->ranks, &hdr->ranks))
		return INA_MOVE_MERGE;
	if (ina_ranks_within(&entry->ranks, &hdr->ranks) &&
	    !ina_ranks_within(&hdr->ranks, &entry->ranks))
		return INA_MOVE_STORE;
	return INA_MOVE_NONE;
}

INA_INLINE void ina_reducer_take(struct ina_flow *flow,
				 const struct ina_hdr *hdr, u32 len, u64 now,
				 struct ina_move *move)
{
	struct ina_entry *entry = ina_entry(flow, hdr->seq);

	if (len > flow->terms.payload || ina_ranks_empty(&hdr->ranks) ||
	    !ina_ranks_within(&hdr->ranks, &flow->senders)) {
		flow->count.malformed++;
		return;
	}
	if (!ina_reducer_concerned(flow, hdr))
		return;
	move->op = ina_reducer_admit(flow, entry, hdr, len, now);
	if (move->op == INA_MOVE_NONE) {
		flow->count.duplicates++;
		return;
	}
	if (move->op == INA_MOVE_STORE)
		*entry = (struct ina_entry){
			.tag = hdr->tag,
			.shape = hdr->shape,
			.seq = hdr->seq,
			.len = len,
			.state = INA_ENTRY_PARTIAL,
			.flags = hdr->flags & INA_F_VIA ? INA_F_MERGED : 0,
		};
	else
		entry->flags &= ~INA_F_MERGED;
	ina_ranks_join(&entry->ranks, &hdr->ranks);
	entry->flags |= hdr->flags & (INA_F_ECN | INA_F_COLLIDED);
	if (hdr->flags & INA_F_VIA)
		ina_ranks_join(&entry->via, &hdr->ranks);
	else if (!(hdr->flags & INA_F_REPEAT))
		entry->flags |= INA_F_REROUTED;
	move->op *= !!len;
	move->at = ina_store_at(flow, hdr->seq);
	move->len = len;
	move->shape = hdr->shape;
	if (!ina_is_dedicated(flow, flow->rank))
		ina_reducer_finish(flow, hdr->seq, now, move);
	else if (ina_ranks_within(&flow->senders, &entry->ranks))
		ina_reducer_announce(flow, entry);
}

/* Steps next over one of this rank's own fragments, which need no window. */
INA_INLINE bool ina_reducer_enter(struct ina_flow *flow, u64 now,
				  struct ina_move *move)
{
	u32 seq = flow->next, len;

	if (seq - flow->una >= ina_span(flow) ||
	    ina_reducer_of(flow, seq) != flow->rank)
		return false;
	flow->next++;
	if (ina_sending_ranks(flow) == 1) {
		ina_ring_at(flow, seq, &len);
		ina_sender_done(flow, seq, len, 0, now);
	} else {
		ina_reducer_finish(flow, seq, now, move);
	}
	return true;
}

INA_INLINE void ina_reducer_take_query(struct ina_flow *flow,
				       const struct ina_hdr *hdr, u64 now)
{
	if (!ina_ranks_has(&flow->others, hdr->rank)) {
		flow->count.malformed++;
		return;
	}
	if (!ina_reducer_concerned(flow, hdr))
		return;
	flow->asked_at = now;
	/* The other half of the queue is kept for results. */
	if (ina_queue_len(&flow->replies) < INA_QUEUE_MAX - INA_ENTRIES_MAX)
		ina_queue_push(&flow->replies, hdr->seq, hdr->rank, hdr->shape);
}

/* Drops the first reply if it is a result that nobody is owed any more. */
INA_INLINE bool ina_reducer_skip(struct ina_flow *flow)
{
	struct ina_queued *reply = ina_queue_head(&flow->replies);
	struct ina_entry *entry = ina_entry(flow, reply->seq);

	if (!ina_queue_len(&flow->replies) || reply->rank != INA_EVERYONE ||
	    ina_entry_state(entry, reply->seq) == INA_ENTRY_COMPLETE)
		return false;
	flow->replies.head++;
	return true;
}

INA_INLINE void ina_reducer_peek(struct ina_flow *flow, struct ina_out *out)
{
	struct ina_queued *reply = ina_queue_head(&flow->replies);
	struct ina_entry *entry = ina_entry(flow, reply->seq);
	u32 state = ina_entry_state(entry, reply->seq);

	ina_out_begin(out, flow, INA_PKT_STATUS, reply->seq, reply->rank);
	out->hdr.reducer = flow->rank;
	if (state != INA_ENTRY_COMPLETE) {
		out->hdr.rank = reply->rank;
		out->hdr.shape = reply->stamp;
		if (state == INA_ENTRY_PARTIAL)
			out->hdr.ranks = entry->ranks;
		if (ina_before(reply->seq, flow->posted))
			ina_ranks_add(&out->hdr.ranks, flow->rank);
		return;
	}
	out->hdr.type = INA_PKT_RESULT;
	out->hdr.flags = entry->flags;
	out->hdr.shape = entry->shape;
	out->hdr.tag = entry->tag;
	out->at = ina_store_at(flow, reply->seq);
	out->len = entry->len;
	if (reply->rank != INA_EVERYONE) {
		out->hdr.flags |= INA_F_REPEAT;
		out->hdr.ranks.word[0] = reply->stamp;
	} else if (ina_ranks_empty(&entry->via)) {
		out->rank = ina_ranks_first(&entry->ranks);
	} else {
		out->hdr.ranks = entry->via;
		out->way = ina_route_planned(flow, reply->seq, flow->rank);
		if (flow->forked)
			ina_route_fork(flow, out);
	}
}

INA_INLINE void ina_reducer_commit(struct ina_flow *flow,
				   const struct ina_out *out)
{
	struct ina_entry *entry = ina_entry(flow, out->hdr.seq);

	if (ina_queue_head(&flow->replies)->rank == INA_EVERYONE) {
		if (ina_ranks_empty(&entry->via))
			ina_ranks_remove(&entry->ranks, out->rank);
		ina_ranks_drop(&entry->via, &out->hdr.ranks);
		if (!ina_ranks_empty(&entry->ranks) ||
		    !ina_ranks_empty(&entry->via))
			return;
	}
	flow->replies.head++;
}

/* Whether the replies that are queued take more than one packet. */
INA_INLINE bool ina_reducer_backlog(struct ina_flow *flow)
{
	struct ina_queued *reply = ina_queue_head(&flow->replies);
	struct ina_entry *entry = ina_entry(flow, reply->seq);

	if (ina_queue_len(&flow->replies) != 1)
		return ina_queue_len(&flow->replies);
	return reply->rank == INA_EVERYONE &&
	       ina_ranks_count(&entry->ranks) +
			       (1 + flow->forked) *
				       !ina_ranks_empty(&entry->via) >
		       1;
}

#endif /* INA_CORE_REDUCER_H */
