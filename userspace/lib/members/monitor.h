/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The monitor: a UDP socket and a thread by which a process's ranks probe the
 * others and answer them. It is separate from the flows, since only a host's
 * leader has one, and since survivors need it after theirs have failed. All
 * jobs that use one network share a monitor, so a process takes one port for
 * them.
 *
 * These calls take the monitor's lock themselves.
 */
#ifndef INA_LIB_MEMBERS_MONITOR_H
#define INA_LIB_MEMBERS_MONITOR_H

#include "state.h"

/*
 * Finds or starts this process's monitor for @network, and takes a reference.
 * @env gives its ports and CPUs. Returns 0 or a negative errno.
 */
int ina_monitor_get(const struct ina_env *env,
		    const struct ina_monitor_network *network,
		    struct ina_monitor **monitor, char error[INA_ERROR_BYTES]);

/**
 * ina_monitor_hold() - take another reference to a monitor
 * @monitor: the monitor, or NULL for that of @ms
 * @ms: may be NULL
 *
 * Return: the monitor, or NULL if both arguments are.
 */
struct ina_monitor *ina_monitor_hold(struct ina_monitor *monitor,
				     const struct ina_membership *ms);

/**
 * ina_monitor_put() - drop a reference
 * @monitor: is freed with the last
 *
 * Context: The last call waits for the monitor's thread to end.
 */
void ina_monitor_put(struct ina_monitor *monitor);

#endif /* INA_LIB_MEMBERS_MONITOR_H */
