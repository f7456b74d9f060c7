// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <inad/log/log.h>
#include <inad/xdp/interface.h>
#include <util/capacity.h>

#include "sizing.h"

#define WORKER_MBPS 10000
#define DEFAULT_WORKERS_MAX 32
#define DEFAULT_WORKERS_WITHOUT_SPEED 8

/*
 * Half of the idle CPUs are left to the kernel's side of receiving. A machine
 * that is starting may be busy for just that moment, so a quarter always counts.
 */
u32 sizing_workers(u64 mbps, u32 allowed, u32 idle)
{
	u32 cpus = ina_max(ina_min(idle, allowed) / 2, allowed / 4);
	u64 wanted = mbps ? (mbps + WORKER_MBPS - 1) / WORKER_MBPS :
			    DEFAULT_WORKERS_WITHOUT_SPEED;

	return ina_max(ina_min(ina_min(wanted, DEFAULT_WORKERS_MAX), cpus), 1);
}

/* Bonds, bridges and VLANs only repeat the speeds of their ports. */
static u64 speed_of_ports(void)
{
	const struct interface *interface;
	u64 mbps = 0;

	LIST_FOREACH(interface, &interfaces, link)
		if (!interface->bridge && !interface->bond && !interface->vlan)
			mbps += ina_link_mbps(interface->name);
	return mbps;
}

u32 sizing_default_workers(void)
{
	cpu_set_t cpus = {};
	u32 allowed = ina_cpus_allowed(&cpus), idle, count;
	u64 mbps = speed_of_ports();
	char speed[32] = "unknown speed";

	if (mbps)
		snprintf(speed, sizeof(speed), "%g Gbit/s", mbps / 1e3);
	if (sizing_workers(mbps, allowed, allowed) == 1) {
		log_info("workers: 1, for interfaces of %s and %u CPUs", speed,
			 allowed);
		return 1;
	}
	idle = ina_cpus_idle(&cpus);
	count = sizing_workers(mbps, allowed, idle);
	log_info("workers: %u, for interfaces of %s and %u idle of %u CPUs",
		 count, speed, (u32)ina_min(idle, allowed), allowed);
	return count;
}

u64 sizing_workers_of(u64 token, u32 first, u32 end, u32 count)
{
	u64 workers = 0;

	for (u32 rank = first; rank < end && rank < first + count; rank++)
		workers |= 1ULL << ((u8)token + rank) % count;
	return workers;
}

u32 sizing_quota(u32 quota, u64 workers, u32 number)
{
	u32 count = __builtin_popcountll(workers);
	u32 before = __builtin_popcountll(workers & ((1ULL << number) - 1));

	if (!quota || !(workers >> number & 1))
		return !!quota;
	return ina_max(quota / count + (before < quota % count), 1);
}
