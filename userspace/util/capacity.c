// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <ctype.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "capacity.h"
#include "cgroup.h"
#include "macros.h"
#include "util/net/udp.h"

#define WATCH_NS (50 * INA_MS)

/* The columns of a CPU's line in /proc/stat that count its time once. */
enum {
	TICKS_IDLE = 3,
	TICKS_IOWAIT,
	TICKS_COLUMNS = 8
};

struct ticks {
	u64 idle, all;
};

u32 ina_cpus_allowed(cpu_set_t *cpus)
{
	u32 quota = ina_cgroup_cpus("/proc/self/cgroup", "/sys/fs/cgroup");

	if (!CPU_COUNT(cpus) && sched_getaffinity(0, sizeof(*cpus), cpus))
		memset(cpus, 0xff, sizeof(*cpus));
	return ina_min((u32)CPU_COUNT(cpus), quota);
}

/* Returns how many of @cpus are online. */
static u32 count_ticks(const cpu_set_t *cpus, struct ticks *ticks)
{
	FILE *file = fopen("/proc/stat", "re");
	char line[512], *rest;
	u32 online = 0;

	*ticks = (struct ticks){};
	if (!file)
		return 0;
	while (fgets(line, sizeof(line), file) && !strncmp(line, "cpu", 3)) {
		if (!isdigit((u8)line[3]) ||
		    !CPU_ISSET(strtoul(line + 3, &rest, 10), cpus))
			continue;
		online++;
		for (int i = 0; i < TICKS_COLUMNS; i++) {
			u64 count = strtoull(rest, &rest, 10);

			ticks->all += count;
			if (i == TICKS_IDLE || i == TICKS_IOWAIT)
				ticks->idle += count;
		}
	}
	fclose(file);
	return online;
}

u32 ina_cpus_idle(const cpu_set_t *cpus)
{
	u64 online, all;
	struct ticks before, after;

	count_ticks(cpus, &before);
	nanosleep(&(struct timespec){ .tv_nsec = WATCH_NS }, NULL);
	online = count_ticks(cpus, &after);
	/* Where the kernel does not say, none is known to be busy. */
	if (after.all <= before.all)
		return CPU_COUNT(cpus);
	all = after.all - before.all;
	if (after.idle < before.idle)
		return 0;
	return (online * ina_min(after.idle - before.idle, all) + all / 2) /
	       all;
}

static bool ask_driver(int fd, const char *ifname, void *request)
{
	struct ifreq ifr = { .ifr_data = request };

	snprintf(ifr.ifr_name, sizeof(ifr.ifr_name), "%s", ifname);
	return !ioctl(fd, SIOCETHTOOL, &ifr);
}

static bool invents_speed(const char *driver)
{
	static const char *const drivers[] = { "veth", "virtio_net", "tun",
					       "vmxnet3" };

	for (size_t i = 0; i < ARRAY_SIZE(drivers); i++)
		if (!strcmp(driver, drivers[i]))
			return true;
	return false;
}

/* Uses ethtool's ioctl, since sysfs may show another network namespace. */
u32 ina_link_mbps(const char *ifname)
{
	struct ethtool_drvinfo info = { .cmd = ETHTOOL_GDRVINFO };
	struct ethtool_cmd settings = { .cmd = ETHTOOL_GSET };
	int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	u32 mbps = 0;

	if (fd < 0)
		return 0;
	if (ask_driver(fd, ifname, &info) && !invents_speed(info.driver) &&
	    ask_driver(fd, ifname, &settings))
		mbps = (u32)settings.speed_hi << 16 | settings.speed;
	close(fd);
	return mbps == (u32)SPEED_UNKNOWN ? 0 : mbps;
}

static bool has_address(const struct ifaddrs *entry,
			const struct ina_addr *addr)
{
	const union ina_sockaddr *name = (const void *)entry->ifa_addr;
	struct ina_addr own;

	if (!name ||
	    (name->any.sa_family != AF_INET && name->any.sa_family != AF_INET6))
		return false;
	own = ina_addr_from_socket(name);
	return !addr || !memcmp(own.ip, addr->ip, sizeof(own.ip));
}

u32 ina_link_mbps_at(const struct ina_addr *addr)
{
	struct ifaddrs *list;
	u32 fastest = 0;

	if (getifaddrs(&list))
		return 0;
	for (const struct ifaddrs *each = list; each; each = each->ifa_next) {
		u32 mbps = has_address(each, addr) ?
				   ina_link_mbps(each->ifa_name) :
				   0;

		fastest = ina_max(fastest, mbps);
	}
	freeifaddrs(list);
	return fastest;
}
