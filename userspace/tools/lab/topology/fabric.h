/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The nodes and links of a lab that is built from a cluster description. */
#ifndef INA_TOOLS_LAB_TOPOLOGY_FABRIC_H
#define INA_TOOLS_LAB_TOPOLOGY_FABRIC_H

#include "nodes.h"

/* Fills @lab from @lab->config->cluster. */
void fabric_plan(struct lab *lab);

#endif /* INA_TOOLS_LAB_TOPOLOGY_FABRIC_H */
