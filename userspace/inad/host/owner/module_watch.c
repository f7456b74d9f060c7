// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <err.h>
#include <errno.h>
#include <linux/ina_netlink.h>

#include <inad/log/log.h>

#include "module.h"
#include "module_watch.h"

static void read_again(struct ina_timer *unused);

/*
 * While anyone listens, the module's new flows wait for inad's offer. So @events is
 * NULL if inad cannot make one.
 */
static struct netlink *events, *families;
static struct ina_watch events_watch, families_watch;
static struct ina_timer retry = { .fire = read_again };

bool module_loaded(void)
{
	return module_link && module_link->family;
}

static void read_flows(u32 id)
{
	int error = module_read_flows(id);

	if (error && error != -ENOENT)
		ina_timer_by(&retry, ina_now_ns() + INA_SECOND);
}

static void read_again(struct ina_timer *unused)
{
	if (events)
		read_flows(0);
}

static void take_event(const struct nlmsghdr *message, void *unused)
{
	const struct genlmsghdr *header = mnl_nlmsg_get_payload(message);
	const struct nlattr *attr[INA_A_FLOW_MAX + 1];
	u32 id;

	netlink_parse(message, GENL_HDRLEN, attr, ARRAY_SIZE(attr));
	id = netlink_number(attr[INA_A_FLOW_ID]);
	if (header->cmd == INA_CMD_FLOW_NEW_NTF)
		read_flows(id);
	else if (header->cmd == INA_CMD_FLOW_DEL_NTF && id)
		module_end(id, attr[INA_A_FLOW_INFO]);
	else if (header->cmd == INA_CMD_JOB_NEW_NTF)
		read_flows(0);
}

static void take_events(struct ina_watch *unused)
{
	if (netlink_listen(events, take_event, NULL))
		read_flows(0);
}

static void drop_module(void)
{
	module_forget(0);
	/* Closing the socket also removes it from the event loop. */
	netlink_close(events);
	events = NULL;
}

static void find_module(void)
{
	u16 before = module_link->family;
	u32 flow_group, job_group;

	netlink_find_family(module_link, INA_FAMILY_NAME, INA_MCGRP_FLOWS,
			    &flow_group);
	netlink_find_family(module_link, INA_FAMILY_NAME, INA_MCGRP_JOBS,
			    &job_group);
	if (module_link->family == before)
		return;
	drop_module();
	log_info("the module is %s", module_loaded() ? "loaded" : "unloaded");
	if (!module_loaded())
		return;
	if (!module_may_set_flows()) {
		log_info(
			"cannot serve the module's flows without CAP_NET_ADMIN");
		return;
	}
	events = netlink_open(NETLINK_GENERIC);
	if (!events || netlink_subscribe(events, flow_group) ||
	    netlink_subscribe(events, job_group)) {
		log_info("cannot listen to the module: %s", strerror(errno));
		drop_module();
		return;
	}
	events_watch = (struct ina_watch){ mnl_socket_get_fd(events->socket),
					   take_events };
	ina_watch_for(&events_watch, EPOLLIN);
	read_flows(0);
}

static void ignore(const struct nlmsghdr *message, void *unused)
{
}

static void take_families(struct ina_watch *unused)
{
	netlink_listen(families, ignore, NULL);
	find_module();
}

void module_start(void)
{
	u32 group;

	module_link = netlink_open(NETLINK_GENERIC);
	families = netlink_open(NETLINK_GENERIC);
	if (!module_link || !families ||
	    netlink_find_family(families, "nlctrl", "notify", &group) ||
	    netlink_subscribe(families, group))
		err(1, "cannot watch for the module");
	families_watch =
		(struct ina_watch){ mnl_socket_get_fd(families->socket),
				    take_families };
	ina_watch_for(&families_watch, EPOLLIN);
	find_module();
}
