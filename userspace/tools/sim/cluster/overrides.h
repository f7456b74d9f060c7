/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The one place where the simulator overwrites the core's running state. It
 * makes states that no real driver may: tiny windows, the published algorithms,
 * flows that are open without a handshake, and endpoints that have lost their
 * memory.
 */
#ifndef INA_SIM_CLUSTER_OVERRIDES_H
#define INA_SIM_CLUSTER_OVERRIDES_H

#include <tools/sim/net/world.h>

/**
 * sim_start_limited() - ina_host_start(), with the scenario's overrides
 * @sim: the simulation
 * @node: the host's node
 *
 * These are the policy, the window bound and the reducer buffers.
 */
void sim_start_limited(struct sim *sim, u32 node);

/**
 * sim_force_open() - open the flow of a study's rank, with all its endpoints up
 * @sim: the simulation
 * @node: the host's node
 * @flow: the flow, all zeros on entry
 */
void sim_force_open(struct sim *sim, u32 node, struct ina_flow *flow);

/**
 * sim_force_owner() - make an owner whose flow sim_force_open() has opened
 * @sim: the simulation
 * @node: the host's node
 *
 * Return: the owner, with the job's layout. The caller must free() it.
 */
struct ina_host *sim_force_owner(struct sim *sim, u32 node);

/**
 * sim_force_capacities() - announce random endpoint capacities, as if measured
 * @sim: the simulation
 * @host: rank 0's owner
 */
void sim_force_capacities(struct sim *sim, struct ina_host *host);

/* Clears all that a restart loses: slots, traces, kept results and layouts. */
void sim_wipe_endpoint(struct sim_endpoint *endpoint);

#endif /* INA_SIM_CLUSTER_OVERRIDES_H */
