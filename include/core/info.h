/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What a flow shows of itself. */
#ifndef INA_CORE_INFO_H
#define INA_CORE_INFO_H

#include <core/flow.h>

/* Safe on a flow that an application can write, and without its lock. */
INA_INLINE void ina_flow_info(const struct ina_flow *flow,
			      struct ina_info *info)
{
	info->state = flow->state;
	info->ring_bytes = flow->ring_bytes;
	info->payload_bytes = flow->terms.payload;
	info->window_bound = flow->terms.window;
	info->link_window = flow->windows.link / INA_ONE;
	info->aggregator_window = flow->windows.aggregator / INA_ONE;
	info->in_flight = flow->on_link;
	info->rtt_us = flow->rtt.smooth / INA_US;
	info->rto_us = ina_rto(&flow->rtt, &flow->tune, 0) / INA_US;
	info->endpoints = ina_min(flow->endpoints, INA_ENDPOINTS_MAX);
	info->endpoints_up = 0;
	for (u32 i = 0; i < INA_ENDPOINTS_MAX; i++)
		if (!ina_ranks_empty(&flow->endpoint[i + 1].reach))
			info->endpoints_up |= 1U << i;
	info->awaited = flow->awaited;
	info->counters = flow->count;
}

#endif /* INA_CORE_INFO_H */
