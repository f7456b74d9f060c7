// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <core/owner/route_table.h>

void ina_route_set(struct ina_flow *flow, u32 endpoints, u32 kept,
		   const u8 route[INA_COLUMNS_MAX])
{
	flow->endpoints = endpoints;
	flow->forked = false;
	flow->shares.rerouting = false;
	for (u32 i = 0; i < INA_COLUMNS_MAX; i++)
		flow->route[i] = route[i] <= endpoints ? route[i] : 0;
	for (u32 i = 0; i < INA_ENDPOINTS_MAX; i++) {
		if (i >= endpoints || !(kept >> i & 1))
			flow->endpoint[i + 1] = (struct ina_endpoint){
				.probe_gap = INA_MS,
				.hold = INA_HOLD_MIN,
			};
		flow->endpoint[i + 1].unlisted = false;
	}
}

void ina_route_set_back(struct ina_flow *flow, const u8 back[INA_RANKS_MAX])
{
	for (u32 way = 0; way <= INA_ENDPOINTS_MAX; way++)
		ina_ranks_clear(&flow->endpoint[way].copies);
	for (u32 rank = 0; rank < INA_RANKS_MAX; rank++) {
		u8 way = back[rank] <= flow->endpoints ? back[rank] : 0;

		flow->back[rank] = way;
		flow->forked |= !!way;
		if (way)
			ina_ranks_add(&ina_endpoint(flow, way)->copies, rank);
	}
}

static void ina_route_end_change(struct ina_flow *flow)
{
	if (!flow->shares.rerouting)
		return;
	memcpy(flow->route, flow->shares.route, INA_COLUMNS_MAX);
	flow->shares.rerouting = false;
	ina_flow_forget_congestion(flow);
}

u8 *ina_route_change(struct ina_flow *flow, bool at_once, u32 from)
{
	ina_route_end_change(flow);
	if (at_once)
		return flow->route;
	flow->shares.rerouting = true;
	flow->shares.route_from = from;
	return flow->shares.route;
}

void ina_route_complete_change(struct ina_flow *flow)
{
	if (!ina_before(flow->una, flow->shares.route_from +
					   ina_block_max(INA_PAYLOAD_MIN)))
		ina_route_end_change(flow);
}

void ina_route_keep_listed(struct ina_flow *flow, u32 listed)
{
	for (u32 way = 1; way <= INA_ENDPOINTS_MAX; way++) {
		struct ina_endpoint *endpoint = ina_endpoint(flow, way);

		endpoint->unlisted = !(listed >> way & 1);
		if (endpoint->unlisted) {
			ina_ranks_clear(&endpoint->reach);
			endpoint->probing = false;
		}
	}
}

bool ina_route_mostly_direct(struct ina_flow *flow, bool working)
{
	u32 columns = ina_flow_columns(flow);
	int lead = 0;

	if (flow->by_reducer || flow->own_groups)
		return false;
	for (u32 column = 0; column < columns; column++) {
		u8 reducer = flow->params.reducer[column];
		u32 way = ina_route_planned(flow, column, reducer);

		if (working)
			way = ina_route_usable(flow, way, reducer);
		if (reducer != flow->rank || way)
			lead += way ? 1 : -1;
	}
	return lead <= 0;
}
