// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <bpf/bpf.h>
#include <err.h>
#include <errno.h>
#include <linux/if_link.h>
#include <linux/rtnetlink.h>
#include <unistd.h>

#include "interface.h"
#include "member.h"

/* Changes come in bursts. */
#define SETTLE (20 * INA_MS)
#define DUMP_TRIES 8

const char *const attachment_names[] = { "none", "native", "generic" };
struct interface_list interfaces;

static struct netlink *monitor;
static struct watch monitor_watch;
static struct timer settle_timer;
static void (*after_change)(void);

static struct interface *interface_at(u32 index)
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

static const char *pin_of(const struct interface *interface)
{
	return state_path("link_%s_%u", attachment_names[interface->attachment],
			  interface->index);
}

static int attach_as(struct interface *interface, enum attachment attachment)
{
	LIBBPF_OPTS(bpf_link_create_opts, options,
		    .flags = attachment == XDP_NATIVE ? XDP_FLAGS_DRV_MODE :
							XDP_FLAGS_SKB_MODE);
	int link = bpf_link_create(xdp.program, interface->index, BPF_XDP,
				   &options);

	if (link < 0)
		return link;
	interface->xdp_link = link;
	interface->attachment = attachment;
	if (pin_of(interface) && bpf_obj_pin(link, pin_of(interface)))
		say("cannot pin XDP on %s: %s", interface->name,
		    strerror(errno));
	return 0;
}

static bool occupied(int error)
{
	return error == -EBUSY || error == -EEXIST;
}

/* The switch has no use for generic XDP, whose copies share their data. */
static void attach(struct interface *interface)
{
	char reason[INA_REASON_BYTES];
	int error = -EOPNOTSUPP;

	if (interface->attachment)
		return;
	if (!(interface->flags & IFF_LOOPBACK)) {
		error = attach_as(interface, XDP_NATIVE);
		if (error && !occupied(error) && interface->for_host)
			error = attach_as(interface, XDP_GENERIC);
	}
	if (!error) {
		*interface->reason = '\0';
		say("XDP is on %s (%s)", interface->name,
		    attachment_names[interface->attachment]);
		return;
	}
	snprintf(reason, sizeof(reason), "XDP cannot attach to %s: %s",
		 interface->name,
		 occupied(error)      ? "another XDP program is there" :
		 error == -EOPNOTSUPP ? "its driver has no XDP" :
					strerror(-error));
	if (strcmp(reason, interface->reason))
		say("%s", reason);
	strcpy(interface->reason, reason);
}

static void detach(struct interface *interface)
{
	*interface->reason = '\0';
	if (!interface->attachment)
		return;
	if (pin_of(interface))
		unlink(pin_of(interface));
	bpf_link_detach(interface->xdp_link);
	close(interface->xdp_link);
	interface->attachment = XDP_NONE;
	say("XDP is off %s", interface->name);
}

static bool named_in(const struct interface_names *names,
		     const struct interface *interface)
{
	for (u32 i = 0; i < names->count; i++)
		if (!strcmp(names->name[i], interface->name))
			return true;
	return false;
}

static void assign(struct interface *interface)
{
	const struct interface *master = interface_at(interface->master);
	bool bridged = master && master->bridge &&
		       named_in(&config.sw.interfaces, master);

	interface->for_switch =
		xdp.merges && !interface->bridge &&
		(bridged || named_in(&config.sw.interfaces, interface));
	interface->for_host =
		xdp.fast_path &&
		(config.host.interfaces.count ?
			 named_in(&config.host.interfaces, interface) :
			 interface->routed);
	if (interface->for_host || interface->for_switch)
		attach(interface);
	else
		detach(interface);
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
	assign(interface);
	return interface->attachment ? NULL : interface->reason;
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

/* XDP on a bond runs on its slaves, and names them. */
bool interface_merges(u32 index)
{
	const struct interface *interface = interface_at(index), *master;

	if (!interface)
		return false;
	master = interface_at(interface->master);
	if (master && master->bond && !interface->attachment)
		interface = master;
	return interface->for_switch && interface->attachment == XDP_NATIVE;
}

static void take_link(const struct nlmsghdr *message, void *unused)
{
	const struct ifinfomsg *header = mnl_nlmsg_get_payload(message);
	struct interface *interface = interface_at(header->ifi_index);
	const struct nlattr *attr[IFLA_LINK_NETNSID + 1];
	const struct nlattr *info[IFLA_INFO_KIND + 1] = {};

	if (!interface) {
		interface = allocate(sizeof(*interface));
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
	interface->bridge =
		!strcmp(netlink_string(info[IFLA_INFO_KIND]), "bridge");
	interface->bond = !strcmp(netlink_string(info[IFLA_INFO_KIND]), "bond");
	interface->vlan = !strcmp(netlink_string(info[IFLA_INFO_KIND]), "vlan");
	interface->listed = true;
}

/* A link is severed when its device is deleted or leaves the namespace. */
static bool link_is_on(int link, u32 index)
{
	struct bpf_link_info info = {};
	u32 size = sizeof(info);

	return !bpf_obj_get_info_by_fd(link, &info, &size) &&
	       info.type == BPF_LINK_TYPE_XDP && info.xdp.ifindex == index;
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
		timer_by(&settle_timer, now() + SECOND);
		return;
	}
	list_for_each_entry_safe(interface, next, &interfaces) {
		if (interface->attachment &&
		    !link_is_on(interface->xdp_link, interface->index))
			detach(interface);
		if (interface->listed || interface->attachment)
			continue;
		LIST_REMOVE(interface, link);
		free(interface);
	}
}

void interfaces_refresh(void)
{
	struct interface *interface;

	read_interfaces();
	LIST_FOREACH(interface, &interfaces, link)
		/* NOLINTNEXTLINE(*unix.Malloc): it cannot follow LIST_REMOVE */
		assign(interface);
}

/* The new program takes the old one's place between two frames. */
static void adopt_link(const char *name)
{
	const char *number = strchr(name, '_');
	struct interface *interface =
		interface_at(number ? strtoul(number + 1, NULL, 10) : 0);
	const char *path = state_path("link_%s", name);
	int link = bpf_obj_get(path);

	if (link >= 0 && interface && link_is_on(link, interface->index) &&
	    !bpf_link_update(link, xdp.program, NULL)) {
		interface->xdp_link = link;
		interface->attachment = *name == *attachment_names[XDP_NATIVE] ?
						XDP_NATIVE :
						XDP_GENERIC;
		interface->routed = xdp.fast_path;
		return;
	}
	unlink(path);
	if (link < 0)
		return;
	bpf_link_detach(link);
	close(link);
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
	ip_set(&addr, header->ndm_family, mnl_attr_get_payload(attr[NDA_DST]));
	contacts_renew(&addr);
}

static void take_change(const struct nlmsghdr *message, void *unused)
{
	if (message->nlmsg_type == RTM_NEWNEIGH)
		take_neighbour(message);
	else if (message->nlmsg_type != RTM_DELNEIGH)
		timer_by(&settle_timer, now() + SETTLE);
}

static void take_changes(struct watch *unused)
{
	if (netlink_listen(monitor, take_change, NULL))
		timer_by(&settle_timer, now() + SETTLE);
}

static void check_switch(void)
{
	bool needed = config.sw.mode == MODE_XDP;
	const struct interface *interface;

	for (u32 i = 0; xdp.merges && i < config.sw.interfaces.count; i++) {
		const char *name = config.sw.interfaces.name[i];

		if (interface_named(name))
			continue;
		if (needed)
			errx(1, "mode is xdp, but there is no interface %s",
			     name);
		say("there is no interface %s yet", name);
	}
	LIST_FOREACH(interface, &interfaces, link)
		if (needed && interface->for_switch &&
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
	state_each("link_", adopt_link);
	interfaces_refresh();
	check_switch();
}
