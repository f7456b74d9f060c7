// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <core/owner/info.h>

/*
 * Adds the oldest fragment's reducer to @awaited if it has left queries
 * unanswered. Other stragglers are named by the reducer's answers.
 */
static void ina_info_silent_reducer(const struct ina_flow *flow,
				    struct ina_ranks *awaited)
{
	u32 una = flow->una,
	    span = ina_at_most(flow->next - una, INA_WINDOW_MAX);

	for (u32 i = 0; i < span; i++) {
		const struct ina_fragment *fragment =
			ina_wrap(flow->fragment, una + i);

		if (!(fragment->flags & INA_FRAG_SENT))
			continue;
		if (fragment->flags & INA_FRAG_ASKED && fragment->backoff > 1)
			ina_ranks_add(awaited, fragment->reducer);
		return;
	}
}

void ina_flow_info(const struct ina_flow *flow, struct ina_info *info)
{
	info->state = flow->state;
	info->flags = ina_fast_flags(flow);
	info->fast_path_bytes = ina_fast_largest(flow);
	info->ring_bytes = flow->ring_bytes;
	info->payload_bytes = flow->params.payload;
	info->window_bound = flow->params.window;
	info->link_window = flow->windows.link / INA_ONE;
	info->aggregator_window = flow->windows.aggregator / INA_ONE;
	info->in_flight = flow->on_link;
	info->rtt_us = flow->rtt.smooth / INA_US;
	info->rto_us = ina_rto(&flow->rtt, &flow->tune, 0) / INA_US;
	info->endpoints = ina_flow_endpoints(flow);
	info->endpoints_up = 0;
	for (u32 i = 0; i < INA_ENDPOINTS_MAX; i++)
		if (!ina_ranks_empty(&flow->endpoint[i + 1].reach) &&
		    !flow->endpoint[i + 1].retrying)
			info->endpoints_up |= 1U << i;
	info->awaited = flow->awaited;
	if (ina_ranks_empty(&info->awaited))
		ina_info_silent_reducer(flow, &info->awaited);
	info->counters = flow->count;
}
