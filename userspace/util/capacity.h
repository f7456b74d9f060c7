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

#define INA_LANES_MAX 16
/* One core takes about so much, and one window holds it for 450 us. */
#define INA_LANE_MBPS 25000

/* For a link of @mbps, with @cpus that have nothing else to do. */
static inline u32 ina_lanes_for(u32 mbps, u32 cpus)
{
	u32 lanes = 1;

	while (lanes < INA_LANES_MAX && lanes * INA_LANE_MBPS < mbps &&
	       2 * lanes <= cpus)
		lanes *= 2;
	return lanes;
}

#endif /* INA_UTIL_CAPACITY_H */
