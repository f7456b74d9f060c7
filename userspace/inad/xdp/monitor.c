// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <bpf/bpf.h>
#include <err.h>
#include <errno.h>
#include <linux/rtnetlink.h>

#include <inad/log/log.h>
#include <inad/net/netns.h>

#include "attach.h"
#include "choice.h"
#include "interface.h"
#include "monitor.h"
#include "state.h"
#include "xdp.h"

/* Changes come in bursts, so wait this long before acting on one. */
#define DEBOUNCE (20 * INA_MS)
/* How long unused XDP stays for a next job. Attaching resets a NIC, so longer there. */
#define STAY INA_SECOND
#define STAY_ON_NIC (600 * INA_SECOND)

static struct netlink *monitor;
static struct ina_watch monitor_watch;
static struct ina_timer debounce_timer;
static void (*after_change)(void);
static void (*on_neighbour)(const struct ina_addr *addr);

static bool named_in(const struct interface_names *names,
		     const struct interface *interface)
{
	for (u32 i = 0; i < names->count; i++)
		if (!strcmp(names->name[i], interface->name))
			return true;
	return false;
}

static bool serves_host(const struct interface *interface)
{
	if (!config.host.interfaces.count)
		return interface->routed;
	return named_in(&config.host.interfaces, interface) &&
	       (interface->routed || config.host.fast_path != FAST_PATH_AUTO);
}

static void assign(struct interface *interface)
{
	const struct interface *master = interface_at(interface->master);
	bool bridged = master && master->bridge &&
		       named_in(&config.sw.interfaces, master);

	interface->for_switch =
		xdp.merges && !interface->bridge &&
		(bridged || named_in(&config.sw.interfaces, interface));
	interface->for_host = xdp.fast_path && serves_host(interface);
	if (interface->for_host || interface->for_switch)
		interface_attach(interface);
	else
		interface_detach(interface);
}

const char *interface_serve_host(u32 index)
{
	struct interface *interface = interface_at(index);

	if (!interface) {
		interfaces_refresh();
		interface = interface_at(index);
	}
	if (!interface)
		return "the interface to the other ranks has gone";
	interface->routed = true;
	interface->used_at = ina_now_ns();
	assign(interface);
	return interface->attachment ? NULL : interface->reason;
}

static bool worth_keeping(const struct interface *interface)
{
	u64 unused = ina_now_ns() - interface->used_at;
	struct xdp_facts facts;

	if (unused < STAY)
		return true;
	if (unused >= STAY_ON_NIC || !interface->attachment ||
	    interface_loss(interface))
		return false;
	facts = interface_facts(interface);
	return facts.driver == DRIVER_NIC && xdp_choose(&facts).largest;
}

bool interfaces_release_host(void)
{
	struct interface *interface;
	bool any = false;

	LIST_FOREACH(interface, &interfaces, link) {
		if (!interface->routed)
			continue;
		interface->routed = worth_keeping(interface);
		any |= interface->routed;
		if (!interface->routed)
			assign(interface);
	}
	return any;
}

static void read_interfaces(void)
{
	struct interface *interface, *next;

	if (interfaces_dump()) {
		log_info("cannot list the interfaces: %s",
			 own_netns->routes->error);
		ina_timer_by(&debounce_timer, ina_now_ns() + INA_SECOND);
		return;
	}
	list_for_each_entry_safe(interface, next, &interfaces) {
		interface_check_link(interface);
		if (interface->listed || interface->attachment)
			continue;
		LIST_REMOVE(interface, link);
		free(interface);
	}
}

/* The switch sends on a bond's slaves through a devmap; see switch_transmit(). */
static void list_bond_slaves(void)
{
	struct bpf_devmap_val port = { .bpf_prog.fd = xdp.copy };
	const struct interface *each, *master;

	LIST_FOREACH(each, &interfaces, link) {
		master = interface_at(each->master);
		port.ifindex = each->index;
		if (master && master->bond && interface_merges(each->index))
			bpf_map_update_elem(xdp.bond_slaves, &each->index,
					    &port, BPF_ANY);
		else
			bpf_map_delete_elem(xdp.bond_slaves, &each->index);
	}
}

void interfaces_refresh(void)
{
	struct interface *interface;

	read_interfaces();
	LIST_FOREACH(interface, &interfaces, link)
		/* NOLINTNEXTLINE(*unix.Malloc): it cannot follow LIST_REMOVE */
		assign(interface);
	if (xdp.merges)
		list_bond_slaves();
}

static void apply_changes(struct ina_timer *unused)
{
	interfaces_refresh();
	after_change();
}

static void take_neighbour(const struct nlmsghdr *message)
{
	const struct ndmsg *header = mnl_nlmsg_get_payload(message);
	const struct nlattr *attr[NDA_DST + 1];
	struct ina_addr addr;

	netlink_parse(message, sizeof(*header), attr, ARRAY_SIZE(attr));
	if (!attr[NDA_DST] ||
	    !(header->ndm_state &
	      (NUD_REACHABLE | NUD_STALE | NUD_PERMANENT)) ||
	    (header->ndm_family != AF_INET && header->ndm_family != AF_INET6))
		return;
	ina_ip_set(&addr, header->ndm_family,
		   mnl_attr_get_payload(attr[NDA_DST]));
	on_neighbour(&addr);
}

static void take_change(const struct nlmsghdr *message, void *unused)
{
	if (message->nlmsg_type == RTM_NEWNEIGH)
		take_neighbour(message);
	else if (message->nlmsg_type != RTM_DELNEIGH)
		ina_timer_by(&debounce_timer, ina_now_ns() + DEBOUNCE);
}

static void take_changes(struct ina_watch *unused)
{
	if (netlink_listen(monitor, take_change, NULL))
		ina_timer_by(&debounce_timer, ina_now_ns() + DEBOUNCE);
}

static void check_switch(void)
{
	const struct interface *interface;

	for (u32 i = 0; xdp.merges && i < config.sw.interfaces.count; i++) {
		const char *name = config.sw.interfaces.name[i];

		if (!interface_named(name))
			errx(1, "mode is xdp, but there is no interface %s",
			     name);
	}
	LIST_FOREACH(interface, &interfaces, link)
		if (interface->for_switch &&
		    interface->attachment != XDP_NATIVE)
			errx(1, "mode is xdp, but %s has no native XDP",
			     interface->name);
}

void interfaces_start(void (*changed)(void),
		      void (*neighbour)(const struct ina_addr *addr))
{
	static const u32 groups[] = { RTNLGRP_LINK, RTNLGRP_NEIGH,
				      RTNLGRP_IPV4_IFADDR,
				      RTNLGRP_IPV6_IFADDR };

	monitor = netlink_open(NETLINK_ROUTE);
	if (!monitor)
		err(1, "cannot open rtnetlink");
	for (u32 i = 0; i < ARRAY_SIZE(groups); i++)
		if (netlink_subscribe(monitor, groups[i]))
			err(1, "cannot follow the network's changes");
	monitor_watch = (struct ina_watch){ mnl_socket_get_fd(monitor->socket),
					    take_changes };
	ina_watch_for(&monitor_watch, EPOLLIN);
	debounce_timer.fire = apply_changes;
	after_change = changed;
	on_neighbour = neighbour;

	read_interfaces();
	state_each("link_", interface_adopt_link);
	interfaces_refresh();
	check_switch();
}
