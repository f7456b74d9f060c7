/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The joins and routes that inad would make. */
#ifndef INA_SIM_CLUSTER_JOIN_H
#define INA_SIM_CLUSTER_JOIN_H

#include <tools/sim/net/world.h>

/* Fills the table of @job at endpoint @node, or at all, from the ranks that joined. */
void sim_table(struct sim *sim, u32 node, u32 job);
void sim_tables(struct sim *sim, u32 job);
/* The routes that inad would give @flow; returns how many endpoints they use. */
u32 sim_routes(const struct sim *sim, const struct ina_flow *flow,
	       u8 route[INA_COLUMNS_MAX]);
/* The node that a host's @way leads to. */
u32 sim_way(const struct sim *sim, u32 node, u32 way);
/* Joins a host whose flow has started at the endpoints, and gives it its routes. */
void sim_join(struct sim *sim, u32 node);

#endif /* INA_SIM_CLUSTER_JOIN_H */
