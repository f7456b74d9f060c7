// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <bpf/bpf.h>
#include <err.h>
#include <errno.h>
#include <linux/if_link.h>
#include <linux/rtnetlink.h>

#include <control/offload.h>
#include <inad/log/log.h>
#include <util/must.h>

#include "interface.h"
#include "inad/joins/member.h"

/* Changes come in bursts. */
#define SETTLE (20 * INA_MS)
#define DUMP_TRIES 8
/* XDP stays for a job that follows, and longer on a NIC, which attaching resets. */
#define STAY INA_SECOND
#define STAY_ON_NIC (600 * INA_SECOND)
#define LOSS_REMEMBERED (600 * INA_SECOND)

struct interface_list interfaces;

static struct netlink *monitor;
static struct watch monitor_watch;
static struct timer settle_timer;
static void (*after_change)(void);

struct interface *interface_at(u32 index)
{
	struct interface *interface;

	LIST_FOREACH(interface, &interfaces, link)
		if (interface->index == index)
			return interface;
	return NULL;
}

struct interface *interface_named(const char *name)
{
	struct interface *interface;

	LIST_FOREACH(interface, &interfaces, link)
		if (!strcmp(interface->name, name))
			return interface;
	return NULL;
}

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

static bool has_offload(const struct interface *interface, const char *name)
{
	return offload_is_on(home->joins.fd, interface->name, name);
}

static struct xdp_facts facts_of(const struct interface *interface)
{
	struct xdp_facts facts = { .mtu = interface->mtu, .gro = true };
	const struct interface *each;

	LIST_FOREACH(each, &interfaces, link) {
		if (interface->bond ? each->master != interface->index :
				      each != interface)
			continue;
		facts.driver = ina_max(facts.driver, each->driver);
		facts.segments |= has_offload(each, "tx-tcp-segmentation") ||
				  has_offload(each, "tx-udp-segmentation");
		facts.gro &= has_offload(each, "rx-gro");
		facts.hardware_gro |= has_offload(each, "rx-gro-hw") ||
				      has_offload(each, "rx-lro");
	}
	return facts;
}

struct xdp_choice interface_choice(const struct interface *interface)
{
	struct xdp_facts facts = facts_of(interface);

	return xdp_choose(&facts);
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
	facts = facts_of(interface);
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

/* XDP on a bond runs on its slaves, and names them. */
struct interface *interface_holding(u32 index)
{
	struct interface *interface = interface_at(index), *master;

	master = interface ? interface_at(interface->master) : NULL;
	return master && master->bond && !interface->attachment ? master :
								  interface;
}

void interface_note_loss(u32 index, enum loss loss, u32 cpu)
{
	struct interface *interface = interface_holding(index);

	if (!interface)
		return;
	interface->loss = loss;
	interface->loss_cpu = cpu;
	interface->lost_at = ina_now_ns();
}

enum loss interface_loss(const struct interface *interface)
{
	return ina_now_ns() - interface->lost_at < LOSS_REMEMBERED ?
		       interface->loss :
		       LOSS_NONE;
}

void interfaces_forget_losses(void)
{
	struct interface *interface;

	LIST_FOREACH(interface, &interfaces, link)
		interface->loss = LOSS_NONE;
}

bool interface_is_bridge(u32 index)
{
	return interface_at(index) && interface_at(index)->bridge;
}

bool interface_is_tagged(u32 index)
{
	const struct interface *upper = interface_at(index), *each;

	LIST_FOREACH(each, &interfaces, link)
		if (upper && each->vlan &&
		    (each == upper || each->master == index ||
		     each->index == upper->lower))
			return true;
	return false;
}

bool interface_merges(u32 index)
{
	const struct interface *interface = interface_holding(index);

	return interface && interface->for_switch &&
	       interface->attachment == XDP_NATIVE;
}

static void set_kind(struct interface *interface, const char *kind)
{
	interface->bridge = !strcmp(kind, "bridge");
	interface->bond = !strcmp(kind, "bond");
	interface->vlan = !strcmp(kind, "vlan");
	if (!strcmp(kind, "veth"))
		interface->driver = DRIVER_VETH;
	else if (*kind || interface->flags & IFF_LOOPBACK)
		interface->driver = DRIVER_OTHER;
	else
		interface->driver = DRIVER_NIC;
}

static void take_link(const struct nlmsghdr *message, void *unused)
{
	const struct ifinfomsg *header = mnl_nlmsg_get_payload(message);
	struct interface *interface = interface_at(header->ifi_index);
	const struct nlattr *attr[IFLA_LINK_NETNSID + 1];
	const struct nlattr *info[IFLA_INFO_KIND + 1] = {};

	if (!interface) {
		interface = must_alloc(1, sizeof(*interface));
		interface->index = header->ifi_index;
		LIST_INSERT_HEAD(&interfaces, interface, link);
	}
	netlink_parse(message, sizeof(*header), attr, ARRAY_SIZE(attr));
	if (attr[IFLA_LINKINFO])
		netlink_parse_nest(attr[IFLA_LINKINFO], info, ARRAY_SIZE(info));
	snprintf(interface->name, sizeof(interface->name), "%s",
		 netlink_string(attr[IFLA_IFNAME]));
	interface->master = netlink_number(attr[IFLA_MASTER]);
	interface->lower =
		attr[IFLA_LINK_NETNSID] ? 0 : netlink_number(attr[IFLA_LINK]);
	interface->mtu = netlink_number(attr[IFLA_MTU]);
	interface->flags = header->ifi_flags;
	set_kind(interface, netlink_string(info[IFLA_INFO_KIND]));
	interface->listed = true;
}

static int dump_links(void)
{
	struct nlmsghdr *request =
		netlink_begin(home->routes, RTM_GETLINK, NLM_F_DUMP);
	struct interface *interface;

	LIST_FOREACH(interface, &interfaces, link)
		interface->listed = false;
	mnl_nlmsg_put_extra_header(request, sizeof(struct ifinfomsg));
	mnl_attr_put_u32(request, IFLA_EXT_MASK, RTEXT_FILTER_SKIP_STATS);
	return netlink_call(home->routes, take_link, NULL);
}

static void read_interfaces(void)
{
	struct interface *interface, *next;
	int error = -EINTR;

	for (u32 i = 0; i < DUMP_TRIES && error == -EINTR; i++)
		error = dump_links();
	if (error) {
		say("cannot list the interfaces: %s", home->routes->error);
		timer_by(&settle_timer, ina_now_ns() + INA_SECOND);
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

/* The switch sends on these by a devmap; see switch_transmit(). */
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

static void settled(struct timer *unused)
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
	contacts_renew(&addr);
}

static void take_change(const struct nlmsghdr *message, void *unused)
{
	if (message->nlmsg_type == RTM_NEWNEIGH)
		take_neighbour(message);
	else if (message->nlmsg_type != RTM_DELNEIGH)
		timer_by(&settle_timer, ina_now_ns() + SETTLE);
}

static void take_changes(struct watch *unused)
{
	if (netlink_listen(monitor, take_change, NULL))
		timer_by(&settle_timer, ina_now_ns() + SETTLE);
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

void interfaces_start(void (*changed)(void))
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
	monitor_watch = (struct watch){ mnl_socket_get_fd(monitor->socket),
					take_changes };
	watch_for(&monitor_watch, EPOLLIN);
	settle_timer.fire = settled;
	after_change = changed;

	read_interfaces();
	state_each("link_", interface_adopt_link);
	interfaces_refresh();
	check_switch();
}
