/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Everything in a simulated cluster but the hosts. build.c lays out the nodes.
 * endpoint.c drives the core's switch, by way of headers.c in a study, and
 * usage.c counts its slots. join.c and groups.c set up what inad would.
 * overrides.c forces states that the core would not reach by itself.
 *
 * May use: tools/sim/config, tools/sim/net, lib/math.
 */
#ifndef INA_SIM_CLUSTER_BUILD_H
#define INA_SIM_CLUSTER_BUILD_H

#include <tools/sim/net/world.h>

/**
 * sim_begin() - make a world with jobs but no nodes
 * @scenario: copied
 *
 * The caller may change each job's ranks before sim_build().
 *
 * Return: the world, for sim_end().
 */
struct sim *sim_begin(const struct sim_scenario *scenario);

/**
 * sim_build() - add the network and the endpoints, but no hosts
 * @sim: the simulation
 */
void sim_build(struct sim *sim);

/**
 * sim_end() - free a simulation
 * @sim: the simulation, whose hosts the caller has freed
 */
void sim_end(struct sim *sim);

/**
 * sim_switch_counters() - the counters of all endpoints, added up
 * @sim: the simulation
 */
struct ina_switch_counters sim_switch_counters(const struct sim *sim);

/* Bytes of payload that the busiest direction of any rack's uplink carried. */
u64 sim_uplink_bytes(const struct sim *sim);

#endif /* INA_SIM_CLUSTER_BUILD_H */
