// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The interfaces that NCCL may use. They are chosen by the variables of NCCL's
 * own socket network, whose place the plugin takes.
 */
#include <errno.h>
#include <ifaddrs.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "util/macros.h"
#include "plugin.h"
#include "util/net/resolve.h"
#include "util/capacity.h"
#include "util/text.h"

#define DEVICES_MAX 16
#define MBPS_UNKNOWN 10000
/* NCCL's search finds no CollNet graph over a slower link. */
#define MBPS_LEAST 1000
#define VENDOR_AMAZON 0x1d0f
#define VENDOR_GOOGLE 0x1ae0

static struct device devices[DEVICES_MAX];
static int device_count;

/* @list has prefixes. It may begin with ^ to leave out, and then = for whole names. */
static bool is_listed(const char *list, const char *name)
{
	bool inverse = *list == '^', whole = list[inverse] == '=';
	char item[2 * IF_NAMESIZE];

	list += inverse + whole;
	while (ina_next_item(&list, item, sizeof(item)))
		if (!strncmp(name, item, strlen(item) + whole))
			return !inverse;
	return inverse;
}

enum address_kind {
	ADDRESS_IPV4,
	ADDRESS_IPV6,
	ADDRESS_LINK_LOCAL,
	ADDRESS_UNUSABLE,
};

static enum address_kind kind_of(const struct ifaddrs *entry)
{
	const char *family = ina_getenv("NCCL_SOCKET_FAMILY") ?: "";
	const union ina_sockaddr *name = (const void *)entry->ifa_addr;

	if (!name || !(entry->ifa_flags & IFF_RUNNING))
		return ADDRESS_UNUSABLE;
	if (name->any.sa_family == AF_INET && strcmp(family, "AF_INET6"))
		return ADDRESS_IPV4;
	if (name->any.sa_family != AF_INET6 || !strcmp(family, "AF_INET"))
		return ADDRESS_UNUSABLE;
	return IN6_IS_ADDR_LINKLOCAL(&name->v6.sin6_addr) ? ADDRESS_LINK_LOCAL :
							    ADDRESS_IPV6;
}

static void add_once(const struct ifaddrs *entry)
{
	struct device device = {};

	/* A label such as eth0:1 names a further address of eth0. */
	snprintf(device.name, sizeof(device.name), "%.*s",
		 (int)strcspn(entry->ifa_name, ":"), entry->ifa_name);
	device.addr = ina_addr_from_socket((const void *)entry->ifa_addr);
	for (int i = 0; i < device_count; i++)
		if (!strcmp(devices[i].name, device.name))
			return;
	if (device_count < DEVICES_MAX)
		devices[device_count++] = device;
}

/* Each interface gets its best address. Only the best kind that exists counts. */
static void add_listed(const struct ifaddrs *entries, const char *list)
{
	for (u32 kind = 0; kind < ADDRESS_UNUSABLE && !device_count; kind++)
		for (const struct ifaddrs *e = entries; e; e = e->ifa_next)
			if (kind_of(e) == kind && is_listed(list, e->ifa_name))
				add_once(e);
}

/* NCCL pairs the hosts' devices by index, and the kernel's order differs by host. */
static int by_name(const void *a, const void *b)
{
	const struct device *first = a, *second = b;

	return strverscmp(first->name, second->name);
}

static unsigned long vendor_of(const struct device *device)
{
	char path[PATH_MAX], line[16] = "";
	FILE *file;

	snprintf(path, sizeof(path), "/sys/class/net/%s/device/vendor",
		 device->name);
	file = fopen(path, "re");
	if (!file)
		return 0;
	if (!fgets(line, sizeof(line), file))
		*line = '\0';
	fclose(file);
	return strtoul(line, NULL, 16);
}

/*
 * Amazon's and Google's clouds limit each TCP connection to a part of the link,
 * so use several there.
 */
static int choose_streams(struct device *device)
{
	unsigned long vendor = vendor_of(device);
	u32 each = vendor == VENDOR_AMAZON ? 8 : 1;
	u32 threads = vendor == VENDOR_AMAZON ? 2 :
		      vendor == VENDOR_GOOGLE ? 4 :
						0;
	char error[INA_ERROR_BYTES];

	if (ina_read_number("NCCL_SOCKET_NTHREADS", 0, USHRT_MAX, &threads,
			    error) ||
	    ina_read_number("NCCL_NSOCKS_PERTHREAD", 0, USHRT_MAX, &each,
			    error))
		return plugin_log(NCCL_INVALID_USAGE, "%s", error);
	device->streams = ina_min(threads * each, PLUGIN_STREAMS_MAX) ?: 1;
	device->threads = each ? ina_min(threads, PLUGIN_STREAMS_MAX) : 0;
	return NCCL_OK;
}

static void inspect(struct device *device)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "/sys/class/net/%s/device", device->name);
	device->pci_path = realpath(path, NULL);
	device->mbps = ina_link_mbps(device->name) ?: MBPS_UNKNOWN;
	device->mbps = ina_max(device->mbps, MBPS_LEAST);
	plugin_log(NCCL_OK,
		   "device %td is %s, %s, %u Mbit/s; sockets %u, threads %u",
		   device - devices, device->name, ina_ip_text(&device->addr),
		   device->mbps, device->streams, device->threads);
}

static int find_devices(void)
{
	static const char *const defaults[] = { "ib", "^docker,lo,virbr",
						"docker", "lo", "virbr" };
	const char *list = ina_getenv("NCCL_SOCKET_IFNAME");
	struct ifaddrs *entries;
	int result = NCCL_OK;

	if (getifaddrs(&entries))
		return plugin_log(NCCL_SYSTEM_ERROR,
				  "cannot list the interfaces: %m");
	for (size_t i = 0; i < ARRAY_SIZE(defaults); i++)
		add_listed(entries, list ?: defaults[i]);
	freeifaddrs(entries);
	if (!device_count)
		return plugin_log(
			NCCL_INVALID_USAGE,
			"no interface is up and has an address; NCCL_SOCKET_IFNAME is \"%.64s\"",
			list ?: "");
	qsort(devices, device_count, sizeof(*devices), by_name);
	for (int i = 0; !result && i < device_count; i++)
		result = choose_streams(&devices[i]);
	if (result)
		device_count = 0;
	for (int i = 0; i < device_count; i++)
		inspect(&devices[i]);
	return result;
}

int plugin_init(nccl_logger logger)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	int result;

	plugin_set_logger(logger);
	pthread_mutex_lock(&lock);
	result = device_count ? NCCL_OK : find_devices();
	pthread_mutex_unlock(&lock);
	return result;
}

int plugin_devices(int *count)
{
	*count = device_count;
	return NCCL_OK;
}

struct device *plugin_device(int dev)
{
	if (dev >= 0 && dev < device_count)
		return &devices[dev];
	plugin_log(NCCL_INVALID_ARGUMENT, "there is no device %d, of %d", dev,
		   device_count);
	return NULL;
}
