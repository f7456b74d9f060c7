/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * How a running job changes its table of reducers, or its block size. Rank 0
 * decides.
 *
 * Rank 0 holds back its contributions from some fragment H on, until every
 * sender has confirmed the new table. So a rank that lacks the table cannot have
 * result H, and with a window of W cannot contribute to H + W. The table
 * therefore applies to the messages that begin at H + W or later, and ranks
 * agree on where messages begin. A reducer needs no table: packets name it.
 */
#ifndef INA_CORE_OWNER_SHARES_H
#define INA_CORE_OWNER_SHARES_H

#include <core/transfer/message.h>

/**
 * ina_reducers_valid() - check a table of reducers
 * @reducer: a rank for each column
 * @size: the number of ranks
 *
 * Return: true if each is a rank of the job.
 */
bool ina_reducers_valid(const u8 reducer[INA_COLUMNS_MAX], u32 size);

/*
 * Asks for the valid table @reducer, in place of any that has not been announced
 * yet.
 */
void ina_shares_want(struct ina_flow *flow, const u8 reducer[INA_COLUMNS_MAX]);

/*
 * Makes the new table the current one, once no message of the old one is left
 * here.
 */
void ina_shares_complete(struct ina_flow *flow);

/*
 * For a busy flow: announces a change, and repeats that. Returns when to call
 * again.
 */
u64 ina_shares_tick(struct ina_flow *flow, u64 now);

/* Handles rank 0's new table, or at rank 0 a confirmation. */
void ina_shares_take(struct ina_flow *flow, const struct ina_packet *packet,
		     u32 len, u64 now);

/* The next packet that is owed. Its payload, if any, is flow->shares.next. */
INA_INLINE bool ina_shares_next(struct ina_flow *flow, struct ina_out *out)
{
	struct ina_shares *shares = &flow->shares;

	if (ina_ranks_empty(&shares->owed))
		return false;
	ina_out_begin(out, flow, INA_PKT_SHARES, shares->from,
		      ina_ranks_pop(&shares->owed));
	out->hdr.tag = shares->serial;
	out->hdr.desc = shares->next_blocks.fragments |
			shares->next_blocks.spread << 8 |
			shares->next_blocks.direct << 16;
	if (flow->rank)
		out->hdr.flags = INA_F_REPEAT;
	else
		out->len = sizeof(shares->next);
	return true;
}

#endif /* INA_CORE_OWNER_SHARES_H */
