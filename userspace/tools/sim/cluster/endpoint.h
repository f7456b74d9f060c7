/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A driver for the core's switch endpoint. */
#ifndef INA_SIM_CLUSTER_ENDPOINT_H
#define INA_SIM_CLUSTER_ENDPOINT_H

#include <tools/sim/net/world.h>

/* Puts an endpoint with empty tables on @node. */
void sim_endpoint_new(struct sim *sim, u32 node);
void sim_endpoint_free(struct sim_endpoint *endpoint);
/* All endpoints lose their state, and take no packet for @span ns. */
void sim_restart_endpoints(struct sim *sim, u64 span);

#endif /* INA_SIM_CLUSTER_ENDPOINT_H */
