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

/* ina_host_start(), with the scenario's policy, window bound and reducer buffers. */
void sim_start_limited(struct sim *sim, u32 node);
/* Opens the zeroed @flow of a study's rank, with all its endpoints up. */
void sim_force_open(struct sim *sim, u32 node, struct ina_flow *flow);
/* An owner to free(), around such a flow and with the job's layout. */
struct ina_host *sim_force_owner(struct sim *sim, u32 node);
/* Has rank 0 announce random endpoint capacities, as if it had measured them. */
void sim_force_capacities(struct sim *sim, struct ina_host *host);
/* Clears all that a restart loses: slots, traces, kept results and layouts. */
void sim_wipe_endpoint(struct sim_endpoint *endpoint);

#endif /* INA_SIM_CLUSTER_OVERRIDES_H */
