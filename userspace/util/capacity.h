/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What this machine has to work with: CPUs, idle time and link speeds. */
#ifndef INA_UTIL_CAPACITY_H
#define INA_UTIL_CAPACITY_H

#include <core/types.h>
#include <sched.h>

/*
 * Fills @cpus, unless it has some, with those that this thread may run on.
 * Returns how many of them its cgroups' quotas let it keep busy.
 */
u32 ina_cpus_allowed(cpu_set_t *cpus);
/* How many of @cpus are idle. It watches them for 50 ms. */
u32 ina_cpus_idle(const cpu_set_t *cpus);

/* In Mbit/s. 0 if it is down, or virtual with a speed that means nothing. */
u32 ina_link_mbps(const char *ifname);
/* The same for the interface that has @addr, or with NULL for the fastest. */
u32 ina_link_mbps_at(const struct ina_addr *addr);

#endif /* INA_UTIL_CAPACITY_H */
