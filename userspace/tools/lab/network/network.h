/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Creates a lab's namespaces and the links between them. A plain link is one
 * veth pair. Frames that XDP sends bypass the sender's qdiscs and nftables, so a
 * shaped or lossy link passes through a bridge of its own in a separate
 * namespace, the wire:
 *
 *     host3    |               wire               |  switch0
 *      eth0 ---+-- host3-down [host3] host3-up ---+-- host3 [br0]
 *
 * network.c builds this with the netlink calls of link.c. In the wire, queue.c
 * shapes and nftables.c drops and marks; if links delay or reorder, delay.c
 * replaces the bridges. routes.c routes a cluster's lab, and napi.c pins NAPI
 * threads. May use: control, plan, tools/lab/topology.
 */
#ifndef INA_TOOLS_LAB_NETWORK_NETWORK_H
#define INA_TOOLS_LAB_NETWORK_NETWORK_H

#include "tools/lab/topology/nodes.h"

/**
 * network_build() - create the namespaces and links, and wait for their carriers
 * @lab: from topology_plan()
 *
 * Context: after directory_mount(). Leaves the caller in one of the lab's network
 * namespaces.
 */
void network_build(struct lab *lab);

#endif /* INA_TOOLS_LAB_NETWORK_NETWORK_H */
