// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <core/owner/spread/info.h>

static void ina_spread_info_shares(struct ina_host *host,
				   struct ina_spread_info *info)
{
	struct ina_flow *flow = &host->memory->flow;
	u32 columns = host->hs.params.columns;

	for (u32 column = 0; column < columns; column++) {
		u32 way = ina_route_planned(flow, column,
					    flow->params.reducer[column]);

		if (way)
			ina_wrap(info->endpoint, way - 1)->share += 1000;
	}
	for (u32 i = 0; i < INA_ENDPOINTS_MAX; i++)
		info->endpoint[i].share /= columns ?: 1;
}

void ina_host_spread_info(struct ina_host *host, struct ina_spread_info *info)
{
	const struct ina_agreement *agreement = &host->agreement;
	u64 total = 0, most = host->hs.params.size * INA_CAPACITY_LINK;
	const struct ina_endpoint_list *list;
	struct ina_endpoint_list own;
	u8 way[INA_ENDPOINTS_MAX];

	memset(info, 0, sizeof(*info));
	if (!host->memory)
		return;
	info->differing = agreement->differing;
	ina_spread_info_shares(host, info);
	list = ina_spread_ways(host, &own, way);
	for (u32 i = 0; i < own.count; i++)
		total += own.capacity[i];
	for (u32 i = 0; i < own.count; i++)
		info->endpoint[i].expected =
			own.capacity[i] * most / ina_max(total, most);
	for (u32 i = 0; i < list->count; i++)
		if (way[i])
			info->endpoint[way[i] - 1].carried =
				agreement->params.carried[i];
}
