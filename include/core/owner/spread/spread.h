/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Balancing a job's load over its switch endpoints. This file computes routes
 * from capacities. A config's capacities are only the first guess: rank 0
 * measures the job (meter), tries lower and higher ones (search, raise, trial),
 * and tells the other ranks (agree). info reports the result. Locking is as in
 * owner/host.h.
 *
 * May use: core/transfer.
 */
#ifndef INA_CORE_OWNER_SPREAD_SPREAD_H
#define INA_CORE_OWNER_SPREAD_SPREAD_H

#include <core/packet.h>

/* Capacities are in thousandths of a host's link. */
#define INA_CAPACITY_LINK 1000
/* An endpoint in the forwarding path has a link for every host. */
#define INA_CAPACITY_IN_PATH (INA_RANKS_MAX * INA_CAPACITY_LINK)

/**
 * ina_spread_rows() - how many of a reducer's columns to merge at switches
 * @size: the number of ranks, n
 * @capacity: of all endpoints together
 * @rows: the columns that each reducer has
 *
 * With a share f merged, a host's link carries f + (1 - f) 2(n - 1)/n messages
 * and the endpoints' links n f between them. The job is quickest when both are
 * full.
 *
 * Return: f times @rows, rounded down.
 */
u32 ina_spread_rows(u64 size, u64 capacity, u32 rows);

/**
 * ina_spread() - compute routes that load each endpoint by its capacity
 * @size: the number of ranks, which take turns as reducer
 * @columns: how many are in use
 * @capacity: of each endpoint
 * @endpoints: how many
 * @route: gets, for each column, 0 for direct or i + 1 for endpoint i
 */
void ina_spread(u32 size, u32 columns, const u32 *capacity, u32 endpoints,
		u8 route[INA_COLUMNS_MAX]);

/* How many columns are merged; @each, if given, gets those of each endpoint. */
u32 ina_spread_count(const struct ina_params *params, const u32 *capacity,
		     u32 endpoints, u16 *each);

/* The capacity that @columns take at the job's @rate, if a link carries @link. */
u32 ina_spread_load(const struct ina_params *params, u32 columns, u64 rate,
		    u64 link);

#endif /* INA_CORE_OWNER_SPREAD_SPREAD_H */
