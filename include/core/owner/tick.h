/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A flow's timers: the pings and the deadline of each phase. */
#ifndef INA_CORE_OWNER_TICK_H
#define INA_CORE_OWNER_TICK_H

#include "control.h"
#include <core/transfer/fast_path.h>
#include <core/transfer/transfer.h>

#define INA_ENDPOINT_GRACE (500 * INA_MS) /* opening waits for endpoints' probes */
#define INA_FAULT_GRACE (1000 * INA_MS) /* a fault waits for earlier messages */
#define INA_SMALL_ANSWERS_MAX 16
#define INA_LINGERS_MAX 8 /* a close lasts at most this many linger_ms */

/**
 * ina_linger_max() - the longest that a flow stays after it has closed or failed
 * @tune: its tunables
 *
 * Return: the time in ns.
 */
INA_INLINE u64 ina_linger_max(const struct ina_tunables *tune)
{
	return INA_LINGERS_MAX * (tune->linger_ms * INA_MS);
}

/**
 * ina_flow_tick() - run a flow's timers
 * @flow: the flow, under its lock
 * @overhead: ina_overhead(), for the packet size that an MTU fault reports
 * @now: the time, in nanoseconds
 *
 * Return: when to call again; INA_NEVER for an idle flow.
 */
u64 ina_flow_tick(struct ina_flow *flow, u32 overhead, u64 now);

#endif /* INA_CORE_OWNER_TICK_H */
