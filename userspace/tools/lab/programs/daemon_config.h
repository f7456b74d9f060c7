/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The files that the lab's inads read. */
#ifndef INA_TOOLS_LAB_PROGRAMS_DAEMON_CONFIG_H
#define INA_TOOLS_LAB_PROGRAMS_DAEMON_CONFIG_H

#include "tools/lab/topology/nodes.h"

/* Whether @node runs an inad, for its ranks or as a switch endpoint. */
bool daemon_needed(const struct lab *lab, const struct node *node);
/* Writes inad.conf in the node's folder. */
void daemon_write_config(const struct lab *lab, const struct node *node);
/* Writes a new cluster key, which all nodes share. */
void daemon_write_key(void);

#endif /* INA_TOOLS_LAB_PROGRAMS_DAEMON_CONFIG_H */
