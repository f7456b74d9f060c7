/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * host/ is the host agent. For each flow on this machine it chooses the routes,
 * keeps the leases at the switch endpoints, and sets up the XDP fast path. Main
 * thread only.
 *
 * owner/ learns of a flow and calls flow_open(). agent.c routes it, by the config
 * (labels.c, names.c) or by a plan (flow_plan.c). fast_path.c makes its memory, and
 * fast_links.c picks its interfaces. info_poll.c and totals.c collect counters for
 * reports, and probe.c tests an endpoint.
 *
 * May use: control, xdp, inad/log, inad/net, inad/xdp, inad/connection, inad/joins.
 */
#ifndef INA_INAD_HOST_AGENT_H
#define INA_INAD_HOST_AGENT_H

#include "flow.h"

void flow_route(struct flow *flow);
void flow_set_dscp(struct flow *flow, u32 dscp);
void flows_refresh(void);
void flow_refuse(struct flow *flow, const char *reason);
bool flow_open(struct flow *flow);
void flow_close(struct flow *flow);

#endif /* INA_INAD_HOST_AGENT_H */
