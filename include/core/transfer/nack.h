/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A reducer's NACKs. It tells a rank that its contribution is missing, once the
 * rank is known to have sent later ones. A switch does the same in core/switch/.
 */
#ifndef INA_CORE_TRANSFER_NACK_H
#define INA_CORE_TRANSFER_NACK_H

#include "entry.h"
#include "route.h"

/*
 * Whether the contributions that @entry lacks may be waiting in a switch's slot.
 * Once a switch has passed on one float contribution of a group, it holds none of
 * the others.
 */
INA_INLINE bool ina_nack_may_be_held(struct ina_flow *flow,
				     const struct ina_entry *entry)
{
	u32 column = ina_is_dedicated(flow, flow->rank) ?
			     ina_column_of_seq(flow, entry->seq) :
			     ina_column(flow, entry->seq);

	if (ina_is_pipelined(entry->desc))
		return false;
	if (!ina_ranks_empty(&entry->via))
		return !ina_is_ordered(entry->desc);
	return ina_route_usable(
		flow, ina_route_planned(flow, column, flow->rank), flow->rank);
}

/* Sets @missing to the ranks to NACK for fragment @seq, which all ranks have sent. */
INA_INLINE void ina_nack_missing(struct ina_flow *flow, u32 seq,
				 struct ina_ranks *missing)
{
	const struct ina_entry *entry = ina_entry(flow, seq);

	if (ina_entry_state(entry, seq) != INA_ENTRY_PARTIAL ||
	    ina_nack_may_be_held(flow, entry))
		return;
	*missing = flow->senders;
	ina_ranks_drop(missing, &entry->ranks);
}

/* Queues one NACK, or looks at one more entry. False if there is nothing to do. */
INA_INLINE bool ina_nack_step(struct ina_flow *flow)
{
	if (!ina_ranks_empty(&flow->unnacked)) {
		ina_flow_reply(flow,
			       (struct ina_queued){
				       .seq = flow->nacked - 1,
				       .rank = ina_ranks_pop(&flow->unnacked),
				       .status = INA_F_MISSING });
		return true;
	}
	if (flow->all_sent - flow->nacked > 2 * flow->params.window ||
	    !ina_entry_may_exist(flow, flow->nacked))
		flow->nacked = flow->all_sent;
	if (flow->nacked == flow->all_sent)
		return false;
	ina_nack_missing(flow, flow->nacked++, &flow->unnacked);
	return true;
}

/**
 * ina_nack_duplicate() - count a duplicate contribution, and tell its sender
 * @flow: the flow, locked by the caller
 * @hdr: the contribution; nobody is told if it is a sum of several ranks
 *
 * The sender learns from this that it resent too early.
 */
INA_INLINE void ina_nack_duplicate(struct ina_flow *flow,
				   const struct ina_hdr *hdr)
{
	u8 rank = ina_ranks_first(&hdr->ranks);

	flow->count.duplicates++;
	/* A resend that flushed a slot says nothing about reordering. */
	if (ina_ranks_count(&hdr->ranks) == 1 && rank != flow->rank &&
	    !(hdr->flags & INA_F_REPEAT && hdr->flags & INA_F_BYPASS))
		ina_flow_reply(
			flow, (struct ina_queued){ .seq = hdr->seq,
						   .rank = rank,
						   .status = INA_F_DUPLICATE });
}

#endif /* INA_CORE_TRANSFER_NACK_H */
