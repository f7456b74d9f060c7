// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <core/owner/shares.h>

bool ina_reducers_valid(const u8 reducer[INA_COLUMNS_MAX], u32 size)
{
	for (u32 i = 0; i < INA_COLUMNS_MAX; i++)
		if (reducer[i] >= size)
			return false;
	return true;
}

void ina_shares_want(struct ina_flow *flow, const u8 reducer[INA_COLUMNS_MAX])
{
	memcpy(flow->shares.wanted, reducer, INA_COLUMNS_MAX);
	flow->shares.wants = !flow->rank;
}

void ina_shares_complete(struct ina_flow *flow)
{
	u32 first = flow->una == flow->posted ?
			    flow->una :
			    ina_message_of(flow, flow->una)->first;

	if (!ina_has_new_shares(flow, first))
		return;
	flow->count.share_changes += !!memcmp(flow->params.reducer,
					      flow->shares.next,
					      ina_flow_columns(flow));
	memcpy(flow->params.reducer, flow->shares.next, INA_COLUMNS_MAX);
	flow->params.blocks = flow->shares.next_blocks;
	ina_windows_set_blocks(&flow->windows, flow->params.blocks,
			       flow->params.size);
	flow->shares.changing = false;
}

static void ina_shares_begin(struct ina_flow *flow,
			     const u8 reducer[INA_COLUMNS_MAX],
			     struct ina_blocks blocks, u32 from)
{
	memcpy(flow->shares.next, reducer, INA_COLUMNS_MAX);
	flow->shares.from = from;
	flow->shares.changing = true;
	flow->shares.next_blocks = blocks;
	flow->shares.serial++;
	for (u32 i = 0;
	     i < ina_at_most(flow->messages_posted - flow->messages_done,
			     INA_MESSAGES_MAX);
	     i++)
		ina_message_cut(flow, ina_wrap(flow->message,
					       flow->messages_done + i));
}

static void ina_shares_announce(struct ina_flow *flow)
{
	struct ina_shares *shares = &flow->shares;
	const u8 *reducer = shares->wants ? shares->wanted :
					    flow->params.reducer;
	bool same = !shares->wants || !memcmp(reducer, flow->params.reducer,
					      ina_flow_columns(flow));

	shares->wants = false;
	if (same && !memcmp(&shares->wanted_blocks, &flow->params.blocks,
			    sizeof(shares->wanted_blocks)))
		return;
	shares->hold = flow->una + ina_span(flow);
	ina_shares_begin(flow, reducer, shares->wanted_blocks,
			 shares->hold + flow->params.window);
	shares->unconfirmed = flow->senders;
	shares->holding = !ina_ranks_empty(&flow->senders);
	shares->tell_at = 0;
	shares->tries = 0;
}

u64 ina_shares_tick(struct ina_flow *flow, u64 now)
{
	struct ina_shares *shares = &flow->shares;

	if (!flow->rank && !shares->changing)
		ina_shares_announce(flow);
	if (!shares->holding)
		return INA_NEVER;
	if (now >= shares->tell_at) {
		shares->owed = shares->unconfirmed;
		shares->tell_at =
			now + ina_rto(&flow->rtt, &flow->tune, shares->tries++);
	}
	return shares->tell_at;
}

static void ina_shares_take_confirmation(struct ina_flow *flow,
					 const struct ina_hdr *hdr, u64 now)
{
	struct ina_shares *shares = &flow->shares;

	if (!shares->holding || hdr->tag != shares->serial)
		return;
	ina_ranks_remove(&shares->unconfirmed, hdr->rank);
	shares->holding = !ina_ranks_empty(&shares->unconfirmed);
	/* The held fragments leave now, so the deadline starts anew. */
	if (!shares->holding)
		flow->progress_at = now;
}

void ina_shares_take(struct ina_flow *flow, const struct ina_packet *packet,
		     u32 len, u64 now)
{
	const struct ina_hdr *hdr = &packet->hdr;
	struct ina_blocks blocks = { hdr->desc, hdr->desc >> 8 & 1,
				     hdr->desc >> 16 & 1 };
	struct ina_shares *shares = &flow->shares;

	if (!flow->rank) {
		ina_shares_take_confirmation(flow, hdr, now);
		return;
	}
	if (hdr->rank || !blocks.fragments || len != sizeof(packet->reducer) ||
	    !ina_reducers_valid(packet->reducer, flow->params.size)) {
		flow->count.malformed++;
		return;
	}
	ina_shares_complete(flow);
	/*
	 * A rank that has not completed the previous change does not confirm, so
	 * rank 0 repeats this.
	 */
	if (hdr->tag == shares->serial + 1 && !shares->changing)
		ina_shares_begin(flow, packet->reducer, blocks, hdr->seq);
	if (hdr->tag == shares->serial)
		ina_ranks_add(&shares->owed, 0);
}
