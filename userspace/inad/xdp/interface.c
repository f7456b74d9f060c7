// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <linux/if_link.h>
#include <linux/rtnetlink.h>

#include <control/offload.h>
#include <inad/net/netns.h>
#include <util/must.h>

#include "choice.h"
#include "interface.h"

#define DUMP_TRIES 8
#define LOSS_REMEMBERED (600 * INA_SECOND)

struct interface_list interfaces;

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

static bool has_offload(const struct interface *interface, const char *name)
{
	return offload_is_on(own_netns->joins.fd, interface->name, name);
}

struct xdp_facts interface_facts(const struct interface *interface)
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
	struct xdp_facts facts = interface_facts(interface);

	return xdp_choose(&facts);
}

/* XDP that is attached to a bond runs on its slaves, and reports their indexes. */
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
		netlink_begin(own_netns->routes, RTM_GETLINK, NLM_F_DUMP);
	struct interface *interface;

	LIST_FOREACH(interface, &interfaces, link)
		interface->listed = false;
	mnl_nlmsg_put_extra_header(request, sizeof(struct ifinfomsg));
	mnl_attr_put_u32(request, IFLA_EXT_MASK, RTEXT_FILTER_SKIP_STATS);
	return netlink_call(own_netns->routes, take_link, NULL);
}

int interfaces_dump(void)
{
	int error = -EINTR;

	for (u32 i = 0; i < DUMP_TRIES && error == -EINTR; i++)
		error = dump_links();
	return error;
}
