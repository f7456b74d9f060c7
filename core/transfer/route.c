// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Probing of switch endpoints, which only an owner does. */

#include <core/transfer/route.h>

/* Whether @way leads to other reducers, and all of them have marked it down. */
static bool ina_route_down_at_all_reducers(struct ina_flow *flow, u32 way)
{
	const struct ina_ranks *marked_down_by =
		&ina_endpoint(flow, way)->marked_down_by;
	u32 columns = ina_flow_columns(flow);
	bool any = false;

	if (ina_ranks_empty(marked_down_by))
		return false;
	for (u32 column = 0; column < columns; column++) {
		u8 reducer = flow->params.reducer[column];

		if (reducer == flow->rank ||
		    ina_route_planned(flow, column, reducer) != way)
			continue;
		if (!ina_ranks_has(marked_down_by, reducer))
			return false;
		any = true;
	}
	return any;
}

u64 ina_route_tick(struct ina_flow *flow, u64 now)
{
	u64 next = INA_NEVER;

	for (u32 way = 1; way <= ina_flow_endpoints(flow); way++) {
		struct ina_endpoint *endpoint = ina_endpoint(flow, way);

		if (!endpoint->retrying)
			endpoint->retrying =
				ina_route_down_at_all_reducers(flow, way);
		if (endpoint->unlisted ||
		    ina_ranks_within(&flow->others, &endpoint->reach))
			continue;
		if (now >= endpoint->probe_at) {
			flow->control.probes_due |= 1U << way;
			endpoint->probing = true;
			endpoint->probe_at = now + endpoint->probe_gap;
			endpoint->probe_gap = ina_min(
				endpoint->probe_gap * 3 / 2, INA_PROBE_GAP_MAX);
		}
		next = ina_min(next, endpoint->probe_at);
	}
	return next;
}

void ina_route_take_probe(struct ina_flow *flow, const struct ina_hdr *hdr)
{
	struct ina_endpoint *endpoint = ina_endpoint(flow, hdr->reducer);

	if (!(hdr->flags & INA_F_REPEAT) || !endpoint->probing ||
	    !ina_ranks_has(&hdr->ranks, flow->rank))
		return;
	endpoint->sparse = !!(hdr->flags & INA_F_SPARSE);
	endpoint->reach = hdr->ranks;
	ina_ranks_keep(&endpoint->reach, &flow->others);
}
