/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The delay line: a process in the wire that delays, reorders and drops frames. */
#ifndef INA_TOOLS_LAB_NETWORK_DELAY_H
#define INA_TOOLS_LAB_NETWORK_DELAY_H

#include "tools/lab/topology/nodes.h"

/* Forks it. Leaves the caller in the wire. */
void delay_line_start(const struct lab *lab);

#endif /* INA_TOOLS_LAB_NETWORK_DELAY_H */
