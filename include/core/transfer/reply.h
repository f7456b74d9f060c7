/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Turns a reducer's queue of replies into packets: new results for all ranks,
 * results that one rank asks for again, NACKs, and answers to queries.
 */
#ifndef INA_CORE_TRANSFER_REPLY_H
#define INA_CORE_TRANSFER_REPLY_H

#include "entry.h"
#include "route.h"

/* Whether this rank can send result @seq again. */
INA_INLINE bool ina_reducer_holds(struct ina_flow *flow, u32 seq)
{
	return ina_entry_state(ina_entry(flow, seq), seq) ==
		       INA_ENTRY_COMPLETE ||
	       ina_result_in_place(flow, seq);
}

/* Drops the first reply if it is a new result whose entry has since been reused. */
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

/* Makes @out a status: a NACK, or an answer to a query without the result. */
INA_INLINE void ina_reducer_peek_status(struct ina_flow *flow,
					const struct ina_queued *reply,
					struct ina_out *out)
{
	const struct ina_entry *entry = ina_entry(flow, reply->seq);

	out->hdr.type = INA_PKT_STATUS;
	out->hdr.rank = reply->rank;
	out->hdr.desc = reply->stamp;
	if (reply->status != INA_F_MADE || ina_reducer_holds(flow, reply->seq))
		out->hdr.flags = reply->status;
	if (ina_entry_state(entry, reply->seq) == INA_ENTRY_PARTIAL)
		out->hdr.ranks = entry->ranks;
	if (ina_before(reply->seq, flow->posted))
		ina_ranks_add(&out->hdr.ranks, flow->rank);
}

/* Describes the packet for the first reply, and leaves that in the queue. */
INA_INLINE void ina_reducer_peek(struct ina_flow *flow, struct ina_out *out)
{
	struct ina_queued *reply = ina_queue_head(&flow->replies);
	struct ina_entry *entry = ina_entry(flow, reply->seq);

	ina_out_begin(out, flow, INA_PKT_RESULT, reply->seq, reply->rank);
	out->hdr.reducer = flow->rank;
	if (reply->status || !ina_reducer_holds(flow, reply->seq)) {
		ina_reducer_peek_status(flow, reply, out);
		return;
	}
	if (ina_entry_state(entry, reply->seq) == INA_ENTRY_COMPLETE) {
		out->hdr.flags = entry->flags;
		out->hdr.desc = entry->desc;
		out->hdr.tag = entry->tag;
		out->at = ina_store_at(flow, reply->seq);
		out->len = entry->len;
	} else {
		out->hdr.flags = INA_F_MERGED;
		out->hdr.desc = ina_message_of(flow, reply->seq)->desc;
		out->hdr.tag = ina_message_of(flow, reply->seq)->tag;
		out->at = ina_ring_at(flow, reply->seq, &out->len);
	}
	if (reply->rank != INA_EVERYONE) {
		out->hdr.flags |= INA_F_REPEAT;
		out->hdr.ranks.word[0] = reply->stamp;
	} else if (ina_ranks_empty(&entry->via)) {
		out->rank = ina_ranks_first(&entry->ranks);
	} else {
		out->hdr.ranks = entry->via;
		out->way = entry->way;
		if (flow->forked)
			ina_route_fork(flow, out);
	}
	if (ina_is_pipelined(out->hdr.desc))
		out->len *= ina_gets_payload(out->hdr.desc,
					     out->rank == entry->root);
}

/* Notes that @out was sent. A result stays queued until all ranks have had it. */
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

#endif /* INA_CORE_TRANSFER_REPLY_H */
