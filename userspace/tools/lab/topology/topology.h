/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Decides which nodes and links a lab has, and changes nothing on the machine.
 * topology.c lays out racks, and fabric.c follows a cluster description. Both
 * fill the struct lab of nodes.h. May use: plan.
 */
#ifndef INA_TOOLS_LAB_TOPOLOGY_TOPOLOGY_H
#define INA_TOOLS_LAB_TOPOLOGY_TOPOLOGY_H

#include "nodes.h"

/**
 * topology_plan() - list a lab's nodes and edges
 * @lab: is filled in
 * @config: must outlive @lab
 */
void topology_plan(struct lab *lab, const struct lab_config *config);

#endif /* INA_TOOLS_LAB_TOPOLOGY_TOPOLOGY_H */
