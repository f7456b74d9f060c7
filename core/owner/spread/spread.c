// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <core/owner/spread/spread.h>

u32 ina_spread_rows(u64 size, u64 capacity, u32 rows)
{
	u64 ring = 2 * (size - 1) * capacity;

	if (capacity >= size * INA_CAPACITY_LINK)
		return rows;
	return rows * ring /
	       (size * (size * INA_CAPACITY_LINK - capacity) + ring);
}

void ina_spread(u32 size, u32 columns, const u32 *capacity, u32 endpoints,
		u8 route[INA_COLUMNS_MAX])
{
	u32 rows = ina_max(columns / size, 1), merged;
	s64 credit[INA_ENDPOINTS_MAX] = {}, total = 0;

	for (u32 i = 0; i < endpoints; i++)
		total += capacity[i];
	merged = total ? ina_spread_rows(size, total, rows) : 0;
	for (u32 column = 0; column < INA_COLUMNS_MAX; column++) {
		/*
		 * Space the merged columns evenly, and stagger them between
		 * reducers.
		 */
		u32 phase =
			column / size * merged + column % size * rows / size;
		u32 best = 0;

		route[column] = 0;
		if (column >= columns || phase % rows >= merged)
			continue;
		for (u32 i = 0; i < endpoints; i++) {
			credit[i] += capacity[i];
			if (credit[i] > credit[best])
				best = i;
		}
		credit[best] -= total;
		route[column] = best + 1;
	}
}

u32 ina_spread_count(const struct ina_params *params, const u32 *capacity,
		     u32 endpoints, u16 *each)
{
	u8 route[INA_COLUMNS_MAX];
	u32 merged = 0;

	ina_spread(params->size, params->columns, capacity, endpoints, route);
	for (u32 column = 0; column < INA_COLUMNS_MAX; column++) {
		merged += !!route[column];
		if (each && route[column])
			each[route[column] - 1]++;
	}
	return merged;
}

u32 ina_spread_load(const struct ina_params *params, u32 columns, u64 rate,
		    u64 link)
{
	return ina_min(rate * params->size * columns * INA_CAPACITY_LINK /
			       ina_divisor(params->columns * (link ?: 1)),
		       INA_CAPACITY_IN_PATH);
}
