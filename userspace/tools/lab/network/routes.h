/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Addresses and routes of a lab that is built from a cluster description. */
#ifndef INA_TOOLS_LAB_NETWORK_ROUTES_H
#define INA_TOOLS_LAB_NETWORK_ROUTES_H

#include "tools/lab/topology/nodes.h"

/* Puts each node's one address on all its ports, and adds routes to every node. */
void routes_add(const struct lab *lab);

#endif /* INA_TOOLS_LAB_NETWORK_ROUTES_H */
