/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* This machine's CPUs, idle time and link speeds. Any thread may call these. */
#ifndef INA_UTIL_CAPACITY_H
#define INA_UTIL_CAPACITY_H

#include <core/types.h>
#include <sched.h>

/**
 * ina_cpus_allowed() - count the CPUs that this process can keep busy
 * @cpus: if empty, gets those that this thread may run on
 *
 * Return: the size of @cpus, or the cgroups' CPU quota if that is lower.
 */
u32 ina_cpus_allowed(cpu_set_t *cpus);

/**
 * ina_cpus_idle() - measure how many CPUs are idle
 * @cpus: those to watch
 *
 * Context: Sleeps for 50 ms.
 */
u32 ina_cpus_idle(const cpu_set_t *cpus);

/**
 * ina_link_mbps() - read an interface's speed
 * @ifname: the interface
 *
 * Return: Mbit/s; 0 if it is down, or virtual with a speed that means nothing.
 */
u32 ina_link_mbps(const char *ifname);

/**
 * ina_link_mbps_at() - ina_link_mbps() by address
 * @addr: an address of the interface, or NULL for the fastest
 */
u32 ina_link_mbps_at(const struct ina_addr *addr);

#define INA_LANES_MAX 16
/*
 * The rate of one lane: about what one core handles. One window lasts 450 us at
 * this rate.
 */
#define INA_LANE_MBPS 25000

/**
 * ina_lanes_for() - choose a number of lanes
 * @mbps: the link's speed
 * @cpus: how many have nothing else to do
 *
 * Return: a power of two, up to INA_LANES_MAX.
 */
static inline u32 ina_lanes_for(u32 mbps, u32 cpus)
{
	u32 lanes = 1;

	while (lanes < INA_LANES_MAX && lanes * INA_LANE_MBPS < mbps &&
	       2 * lanes <= cpus)
		lanes *= 2;
	return lanes;
}

#endif /* INA_UTIL_CAPACITY_H */
