// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * A NIC's interrupts can be steered to a core. A veth has none: it is polled on
 * the core that its peer sent from, so all that XDP sends back and forth ends up
 * on one core. Threaded NAPI gives an interface a thread, which can be pinned.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <unistd.h>

#include <control/netlink.h>
#include <util/must.h>

#include "napi.h"

/* From linux/netdev.h of Linux 6.8. */
#define NAPI_GET 11
#define NAPI_IFINDEX 1
#define NAPI_PID 4

/* Mounts a new sysfs, since each shows only its own namespace's interfaces. */
static void start_thread(const struct link *link)
{
	char *path = must_format("class/net/%s/threaded", link->name);
	int context = fsopen("sysfs", FSOPEN_CLOEXEC), sysfs = -1, file = -1;

	if (context >= 0 &&
	    !fsconfig(context, FSCONFIG_CMD_CREATE, NULL, NULL, 0))
		sysfs = fsmount(context, FSMOUNT_CLOEXEC, 0);
	if (sysfs >= 0)
		file = openat(sysfs, path, O_WRONLY | O_CLOEXEC);
	if (file < 0 || write(file, "1", 1) < 0)
		err(1, "%s: --napi threads cannot write /sys/%s",
		    link->node->name, path);
	close(file);
	close(sysfs);
	close(context);
	free(path);
}

static void take_pid(const struct nlmsghdr *message, void *pid)
{
	const struct nlattr *attr[NAPI_PID + 1];

	netlink_parse(message, sizeof(struct genlmsghdr), attr, NAPI_PID + 1);
	if (attr[NAPI_PID])
		*(pid_t *)pid = netlink_number(attr[NAPI_PID]);
}

/* In a PID namespace, the id that the kernel reports may be another process's. */
static bool is_napi_thread(pid_t pid)
{
	char *path = must_format("/proc/%d/comm", pid), name[8] = "";
	FILE *file = fopen(path, "re");
	bool named = file && fgets(name, sizeof(name), file);

	if (file)
		fclose(file);
	free(path);
	return named && !strncmp(name, "napi/", strlen("napi/"));
}

static pid_t find_thread(const struct link *link)
{
	struct netlink *netlink = netlink_open(NETLINK_GENERIC);
	pid_t pid = 0;

	if (!netlink)
		err(1, "%s: cannot open a netlink socket", link->node->name);
	if (!netlink_find_family(netlink, "netdev", NULL, NULL)) {
		mnl_attr_put_u32(netlink_command(netlink, NAPI_GET, NLM_F_DUMP),
				 NAPI_IFINDEX, link->index);
		netlink_call(netlink, take_pid, &pid);
	}
	netlink_close(netlink);
	if (!pid || !is_napi_thread(pid))
		errx(1,
		     "--napi threads needs Linux 6.8 and the machine's own process ids, to find the threads; use --napi softirq");
	return pid;
}

/* The @nth of the cores that the lab may use, modulo their number. */
static cpu_set_t core_for(unsigned int nth)
{
	cpu_set_t allowed, one;

	if (sched_getaffinity(0, sizeof(allowed), &allowed))
		err(1, "cannot learn which cores to use");
	nth %= CPU_COUNT(&allowed);
	CPU_ZERO(&one);
	for (int cpu = 0; !CPU_COUNT(&one); cpu++)
		if (CPU_ISSET(cpu, &allowed) && !nth--)
			CPU_SET(cpu, &one);
	return one;
}

void napi_pin(const struct link *link, unsigned int nth)
{
	cpu_set_t core = core_for(nth);
	pid_t pid;

	if (setns(link->node->netns, CLONE_NEWNET))
		err(1, "cannot enter %s", link->node->name);
	start_thread(link);
	pid = find_thread(link);
	/* SCHED_BATCH: if it preempted its sender, it would get one frame at a time. */
	if (sched_setaffinity(pid, sizeof(core), &core) ||
	    sched_setscheduler(pid, SCHED_BATCH, &(struct sched_param){}))
		err(1, "%s: cannot place the NAPI thread of %s",
		    link->node->name, link->name);
}
