/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* An owner's changes to a flow's table of routes. */
#ifndef INA_CORE_OWNER_ROUTE_TABLE_H
#define INA_CORE_OWNER_ROUTE_TABLE_H

#include <core/transfer/route.h>

/**
 * ina_route_set() - replace a flow's routes
 * @flow: the flow, under its lock
 * @endpoints: how many there are now
 * @kept: bit i is set if endpoint i is the same as before, and keeps its state
 * @route: for each column, 0 for direct or i + 1 for endpoint i
 */
void ina_route_set(struct ina_flow *flow, u32 endpoints, u32 kept,
		   const u8 route[INA_COLUMNS_MAX]);

/**
 * ina_route_set_back() - set the endpoints by which this reducer's results return
 * @flow: after ina_route_set()
 * @back: for each rank, numbered as in a route; all 0 unless several endpoints
 *     send to this reducer
 */
void ina_route_set_back(struct ina_flow *flow, const u8 back[INA_RANKS_MAX]);

/**
 * ina_route_change() - begin a change of routes
 * @flow: the flow
 * @at_once: whether it takes effect immediately
 * @from: otherwise, the fragment at which it does
 *
 * Return: the table to fill in.
 */
u8 *ina_route_change(struct ina_flow *flow, bool at_once, u32 from);

/* Ends a change once no block of the old table is in flight. */
void ina_route_complete_change(struct ina_flow *flow);

/**
 * ina_route_keep_listed() - stop using and probing the endpoints that are not listed
 * @flow: the flow
 * @listed: a bit for each endpoint to keep, counted from 1
 */
void ina_route_keep_listed(struct ina_flow *flow, u32 listed);

/*
 * Whether at least half of the columns have no endpoint, or with @working none
 * that works. Always false under a plan: a direct job pipelines its reduces,
 * which would add floats in other reducers' groups.
 */
bool ina_route_mostly_direct(struct ina_flow *flow, bool working);

#endif /* INA_CORE_OWNER_ROUTE_TABLE_H */
