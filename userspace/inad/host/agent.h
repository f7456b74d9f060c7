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

/**
 * flow_route() - choose a flow's routes, and update its joins and XDP entry
 * @flow: follows its own routes if it has any, else a plan, else the config
 */
void flow_route(struct flow *flow);

/**
 * flow_set_dscp() - tell XDP of a changed tunable
 * @flow: an open flow
 * @dscp: the value that its owner now uses
 */
void flow_set_dscp(struct flow *flow, u32 dscp);

/**
 * flows_refresh() - route all flows again, after the config, plans or network changed
 */
void flows_refresh(void);

/**
 * flow_refuse() - log a refusal, and store it for the flow's owner
 * @flow: gets it in @no_switch and @no_fast_path
 * @reason: completes "inad refused the flow:"
 */
void flow_refuse(struct flow *flow, const char *reason);

/**
 * flow_open() - admit a flow, list it and route it
 * @flow: filled in by its owner
 *
 * Return: false if it is refused, with the reason in @no_switch and @no_fast_path.
 */
bool flow_open(struct flow *flow);

/**
 * flow_close() - leave a flow's switches, release its fast path and unlist it
 * @flow: open; its owner frees it
 */
void flow_close(struct flow *flow);

#endif /* INA_INAD_HOST_AGENT_H */
