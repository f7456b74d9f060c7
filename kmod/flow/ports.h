/* SPDX-License-Identifier: GPL-2.0 */
/* Which UDP port a flow gets. All under ina_mutex. */
#ifndef INA_KMOD_FLOW_PORTS_H
#define INA_KMOD_FLOW_PORTS_H

#include "sock.h"

/* Opens the flow's UDP socket and binds its port. Returns 0 or a negative errno. */
int ina_port_take(struct ina_sock *isk);

/* Binds the port that @ended has just freed for a rank 0 that waits for it. */
void ina_port_hand_over(const struct ina_sock *ended);

#endif /* INA_KMOD_FLOW_PORTS_H */
