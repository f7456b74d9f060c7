/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Loss and ECN marking by nftables. Both calls leave the caller in the wire. */
#ifndef INA_TOOLS_LAB_NETWORK_NFTABLES_H
#define INA_TOOLS_LAB_NETWORK_NFTABLES_H

#include "tools/lab/topology/nodes.h"

/* Drops a random share of the frames that cross the wire's bridges. */
void nftables_add_loss(const struct lab *lab);
/* Sets ECN CE on the packets that exceed a rate, in each direction of each link. */
void nftables_add_marking(const struct lab *lab);

#endif /* INA_TOOLS_LAB_NETWORK_NFTABLES_H */
