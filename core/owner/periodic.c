// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <core/owner/periodic.h>

/* Moves load among the endpoints. Returns when to call again. */
static u64 ina_host_tick_spread(struct ina_host *host, u64 now)
{
	struct ina_flow *flow = &host->memory->flow;
	u64 next = INA_NEVER;

	if (flow->state > INA_STATE_OPEN)
		return INA_NEVER;
	ina_route_complete_change(flow);
	if (!flow->rank && ina_flow_busy(flow))
		next = ina_search_tick(host, now);
	return ina_min(next, ina_spread_repeat(host, now));
}

void ina_host_tick(struct ina_host *host, u64 now)
{
	struct ina_flow *flow = &host->memory->flow;

	flow->events_pending = false;
	if (!host->told)
		ina_groups_freeze(host);
	ina_groups_agree(host, now);
	if (!flow->rank && ina_flow_busy(flow))
		ina_block_review(host, now);
	if (host->batches && !flow->rank && ina_flow_busy(flow))
		ina_block_tick(host, now);
	host->timer_at = ina_flow_tick(
		flow, ina_overhead(ina_addr_is_v4(&host->hs.job.root)), now);
	host->timer_at =
		ina_min(host->timer_at, ina_host_tick_spread(host, now));
	host->timer_at = ina_min(host->timer_at, ina_fast_tick(host, now));
	ina_groups_tick(host);
	/* A flow that just failed has repairs to drop. */
	for (u32 i = 0; i < INA_QUEUE_MAX && ina_repair_skip(flow); i++)
		;
}

void ina_host_fill_control(struct ina_host *host, const struct ina_out *out,
			   struct ina_packet *packet)
{
	struct ina_flow *flow = &host->memory->flow;

	memset(packet->payload, 0, out->len);
	if (out->hdr.type == INA_PKT_ABORT)
		packet->fault = flow->control.fault;
	if (ina_is_spread(&out->hdr) && out->len)
		ina_spread_fill(host, (void *)packet->payload);
	else if (out->hdr.type == INA_PKT_SHARES)
		memcpy(packet->reducer, flow->shares.next, out->len);
	if (out->hdr.type == INA_PKT_LAYOUT)
		packet->layout = host->layout;
	if (out->hdr.type == INA_PKT_PING && out->len)
		ina_groups_greet(host, &packet->greeting);
}
