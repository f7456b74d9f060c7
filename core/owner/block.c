// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <core/owner/block.h>

/* A sample of the job's rate ends after this many fragments, or this time. */
#define INA_METER_FRAGMENTS 256
#define INA_METER_TIME (100 * INA_MS)
/*
 * Blocks shrink only if the rate stays low for this long, as stragglers lower it
 * briefly.
 */
#define INA_BLOCK_SHRINK_DELAY (1000 * INA_MS)
/* Without a switch, one block for every reducer may take at most this many ms. */
#define INA_BLOCK_ROW_MS 8
#define INA_BLOCK_REVIEW_GAP (10 * INA_MS)

/*
 * Whether one working endpoint merges all columns, so that no reducer's link
 * limits the job.
 */
static bool ina_block_one_way(struct ina_flow *flow)
{
	for (u32 column = 1; column < ina_flow_columns(flow); column++)
		if (*ina_wrap(flow->route, column) != flow->route[0])
			return false;
	return flow->route[0] &&
	       ina_ranks_within(&flow->others,
				&ina_endpoint(flow, flow->route[0])->reach);
}

/* The blocks for a job that completes @rate fragments in a millisecond. */
static struct ina_blocks ina_block_fit(struct ina_flow *flow, u64 rate)
{
	u32 window = ina_min(ina_windows_limit(&flow->windows, &flow->tune),
			     flow->params.window);
	u32 most = ina_min(ina_block_max(flow->params.payload), window / 4);
	bool spread = !ina_block_one_way(flow);
	bool direct = flow->shares.wanted_blocks.direct;
	u32 fragments = 1;

	/*
	 * Dedicated reducers are not told the block size, and blocks would blur
	 * a plan's exact shares.
	 */
	if (flow->params.dedicated || flow->by_reducer)
		return (struct ina_blocks){ 1, false, direct };
	if (spread) {
		rate = ina_min(rate, rate * INA_BLOCK_ROW_MS /
					     ina_divisor(flow->params.size));
		most = ina_min(most,
			       window / 2 / ina_divisor(flow->params.size));
	}
	while (2 * fragments <= rate && fragments < most)
		fragments *= 2;
	/*
	 * The limit need not be a power of two: round up to it from above its
	 * half.
	 */
	if (2 * fragments > most)
		fragments = ina_max(most, 1);
	return (struct ina_blocks){ fragments, spread && fragments > 1,
				    direct };
}

void ina_block_review(struct ina_host *host, u64 now)
{
	struct ina_flow *flow = &host->memory->flow;

	if (now < host->meter.review_at ||
	    host->search.phase != INA_SEARCH_STEADY)
		return;
	host->meter.review_at = now + INA_BLOCK_REVIEW_GAP;
	flow->shares.wanted_blocks.direct = ina_route_mostly_direct(flow, true);
}

void ina_block_tick(struct ina_host *host, u64 now)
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
	/*
	 * Do not shrink blocks for a rate that the application limits, not the
	 * links.
	 */
	if (2 * fit.fragments >= blocks->fragments ||
	    flow->next == flow->posted)
		meter->fitted_at = now;
	if (fit.fragments > blocks->fragments || fit.spread != blocks->spread ||
	    flow->by_reducer || now > meter->fitted_at + INA_BLOCK_SHRINK_DELAY)
		*blocks = fit;
}
