/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Blocks: runs of fragments with one reducer and one route, which an owner sends
 * with one call. A large block saves CPU time, but keeps one reducer's link busy
 * while others idle. So rank 0 measures the job's rate, makes a block what the
 * job moves in a millisecond, and announces that as it does new shares.
 */
#ifndef INA_CORE_BLOCK_H
#define INA_CORE_BLOCK_H

#include <core/transfer/reducer.h>
#include "route_table.h"
#include "shares.h"
#include "state.h"

/* A sample of the rate ends with so many fragments, or after so long. */
#define INA_METER_FRAGMENTS 256
#define INA_METER_TIME (100 * INA_MS)
/* Stragglers lower the rate for a while, so blocks shrink only after this. */
#define INA_BLOCK_PATIENCE (1000 * INA_MS)
/* Without a switch, a block for every reducer takes at most so many ms. */
#define INA_BLOCK_ROW_MS 8
#define INA_BLOCK_REVIEW_GAP (10 * INA_MS)

/* Whether everything goes by one endpoint, so that no reducer's link matters. */
INA_INLINE bool ina_block_one_way(struct ina_flow *flow)
{
	for (u32 column = 1; column < ina_flow_columns(flow); column++)
		if (*ina_wrap(flow->route, column) != flow->route[0])
			return false;
	return flow->route[0] &&
	       ina_ranks_within(&flow->others,
				&ina_endpoint(flow, flow->route[0])->reach);
}

/* The blocks for a job that completes @rate fragments in a millisecond. */
INA_INLINE struct ina_blocks ina_block_fit(struct ina_flow *flow, u64 rate)
{
	u32 window = ina_min(ina_windows_limit(&flow->windows, &flow->tune),
			     flow->terms.window);
	u32 most = ina_min(ina_block_max(flow->terms.payload), window / 4);
	bool spread = !ina_block_one_way(flow);
	bool direct = flow->shares.wanted_blocks.direct;
	u32 fragments = 1;

	/* These reducers are told no size, and a plan's shares are exact. */
	if (flow->terms.dedicated || flow->by_reducer)
		return (struct ina_blocks){ 1, false, direct };
	if (spread) {
		rate = ina_min(rate, rate * INA_BLOCK_ROW_MS /
					     ina_divisor(flow->terms.size));
		most = ina_min(most,
			       window / 2 / ina_divisor(flow->terms.size));
	}
	while (2 * fragments <= rate && fragments < most)
		fragments *= 2;
	/* Half of the largest block is as near as a power of two comes. */
	if (2 * fragments > most)
		fragments = ina_max(most, 1);
	return (struct ina_blocks){ fragments, spread && fragments > 1,
				    direct };
}

/* For rank 0 of a busy flow: notices that endpoints have failed, or returned. */
INA_INLINE void ina_block_review(struct ina_host *host, u64 now)
{
	struct ina_flow *flow = &host->memory->flow;

	if (now < host->meter.review_at ||
	    host->search.phase != INA_SEARCH_STEADY)
		return;
	host->meter.review_at = now + INA_BLOCK_REVIEW_GAP;
	flow->shares.wanted_blocks.direct = ina_route_mostly_direct(flow, true);
}

/* For rank 0 of a busy flow. */
INA_INLINE void ina_block_tick(struct ina_host *host, u64 now)
{
	struct ina_flow *flow = &host->memory->flow;
	struct ina_blocks *blocks = &flow->shares.wanted_blocks, fit;
	struct ina_meter *meter = &host->meter;
	u64 fragments = flow->count.fragments - meter->fragments;
	u64 busy = flow->busy + (now - flow->busy_since) - meter->busy;

	if (!busy || (fragments < INA_METER_FRAGMENTS && busy < INA_METER_TIME))
		return;
	meter->fragments += fragments;
	meter->busy += busy;
	fit = ina_block_fit(flow, fragments * INA_MS / ina_divisor(busy));
	/* With nothing waiting to be sent, the rate says little of the links. */
	if (2 * fit.fragments >= blocks->fragments ||
	    flow->next == flow->posted)
		meter->fitted_at = now;
	if (fit.fragments > blocks->fragments || fit.spread != blocks->spread ||
	    flow->by_reducer || now > meter->fitted_at + INA_BLOCK_PATIENCE)
		*blocks = fit;
}

/* Notes that the new fragment @out has been sent. */
INA_INLINE void ina_block_begin(struct ina_host *host,
				const struct ina_out *out)
{
	const struct ina_posted *message =
		ina_message_of(&host->memory->flow, out->hdr.seq);
	u32 index = out->hdr.seq - message->first;

	host->block = *out;
	host->block_left =
		ina_min(message->block - index % ina_divisor(message->block),
			message->end - out->hdr.seq) -
		1;
}

/*
 * Makes host->block the next fragment of its block, if that can go now. It has
 * the same reducer and way, as long as the flow has taken nothing in between.
 */
INA_INLINE bool ina_block_step(struct ina_host *host, u64 now)
{
	struct ina_flow *flow = &host->memory->flow;
	struct ina_out *out = &host->block;
	u32 seq = flow->next;

	if (host->tick_due || seq != out->hdr.seq + 1 ||
	    !ina_sender_room(flow) ||
	    (out->rank == flow->rank && ina_reducer_has_all(flow, seq)) ||
	    !ina_sender_admit(flow, out))
		return false;
	out->hdr.seq = seq;
	out->at += flow->terms.payload;
	if (!--host->block_left && out->len)
		ina_ring_at(flow, seq, &out->len);
	ina_sender_commit_new(flow, out, now);
	flow->count.sent++;
	return true;
}

/* Whether the next datagram may be one more of the last one's block. */
INA_INLINE bool ina_block_unfinished(const struct ina_host *host)
{
	return host->block_left;
}

/* Smaller blocks may share a batch, to save calls. */
#define INA_BLOCK_ALONE 16

/* Whether @hdr, just written, ends a block that is to be a batch of its own. */
INA_INLINE bool ina_block_ends_with(struct ina_host *host,
				    const struct ina_hdr *hdr)
{
	return !host->block_left && hdr->type == INA_PKT_CONTRIBUTION &&
	       !(hdr->flags & INA_F_REPEAT) &&
	       ina_message_of(&host->memory->flow, hdr->seq)->block >=
		       INA_BLOCK_ALONE;
}

/* Whether the next block is to wait until the window has room for all of it. */
INA_INLINE bool ina_block_waits(struct ina_flow *flow)
{
	const struct ina_posted *message = ina_message_of(flow, flow->next);
	u32 block = ina_min(message->block, message->end - flow->next);

	return ina_sender_room(flow) < block && flow->on_link >= block &&
	       (flow->next - message->first) % ina_divisor(message->block) == 0;
}

#endif /* INA_CORE_BLOCK_H */
