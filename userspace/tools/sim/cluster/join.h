/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The joins and routes that inad would make. */
#ifndef INA_SIM_CLUSTER_JOIN_H
#define INA_SIM_CLUSTER_JOIN_H

#include <tools/sim/net/world.h>

/* Fills the table of @job at endpoint @node, from the ranks that joined. */
void sim_table(struct sim *sim, u32 node, u32 job);

/**
 * sim_tables() - fill a job's table at every endpoint, from the ranks that joined
 * @sim: the simulation
 * @job: the job's index
 */
void sim_tables(struct sim *sim, u32 job);

/* The routes that inad would give @flow; returns how many endpoints they use. */
u32 sim_routes(const struct sim *sim, const struct ina_flow *flow,
	       u8 route[INA_COLUMNS_MAX]);

/**
 * sim_way() - the node that one of a host's routes leads to
 * @sim: the simulation
 * @node: the host's node
 * @way: 1 + the index of the host's endpoint
 */
u32 sim_way(const struct sim *sim, u32 node, u32 way);

/**
 * sim_join() - join a host at the endpoints, and give it its routes
 * @sim: the simulation
 * @node: a host whose flow has started
 */
void sim_join(struct sim *sim, u32 node);

#endif /* INA_SIM_CLUSTER_JOIN_H */
