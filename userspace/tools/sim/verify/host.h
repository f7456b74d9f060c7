/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Hosts that send real payloads and verify every result. host.c drives the
 * core's owner and imitates the XDP fast path. application.c posts what
 * messages.c picks, and results.c compares what comes back with the reference
 * arithmetic of integers.c and floats.c.
 *
 * May use: tools/sim/config, tools/sim/net, tools/sim/cluster, lib/math.
 */
#ifndef INA_SIM_VERIFY_HOST_H
#define INA_SIM_VERIFY_HOST_H

#include <tools/sim/net/world.h>

/**
 * sim_host_new() - put a new host on a node, and begin its handshake
 * @sim: the simulation
 * @node: the host's node
 */
void sim_host_new(struct sim *sim, u32 node);

/**
 * sim_host_free() - free a host, its buffers and its flow's memory
 * @sim: the simulation
 * @host: what sim_host_new() put on a node
 */
void sim_host_free(struct sim *sim, struct sim_host *host);

/* Lets the owner and the application do all that is due, and sets their timer. */
void sim_host_run(struct sim *sim, u32 node);

/* The host falls silent for good. */
void sim_kill(struct sim *sim, u32 host);
/* The application posts nothing for @span ns; its owner still answers. */
void sim_stall(struct sim *sim, u32 host, u64 span);
void sim_abort(struct sim *sim, u32 host);
/* Gives a host whose flow has started a reducer table, as inad would. */
void sim_share(struct sim *sim, u32 host, const u8 reducer[INA_COLUMNS_MAX]);

#endif /* INA_SIM_VERIFY_HOST_H */
