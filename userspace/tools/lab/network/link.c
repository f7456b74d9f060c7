// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * This uses netlink directly: running ip and tc for each interface would take
 * most of a minute in an emulated guest.
 */
#include <err.h>
#include <errno.h>
#include <libmnl/libmnl.h>
#include <net/ethernet.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <control/offload.h>
#include <util/clock.h>

#include "link.h"

#include <linux/ethtool.h>
#include <linux/pkt_sched.h>
#include <linux/rtnetlink.h>
#include <linux/sockios.h>
#include <linux/veth.h>

#define CREATE (NLM_F_CREATE | NLM_F_EXCL)
#define CARRIER_WAIT (10 * INA_SECOND)

static union {
	struct nlmsghdr header;
	char bytes[4096];
} message;

void link_open_netlink(struct node *node)
{
	node->netlink = mnl_socket_open2(NETLINK_ROUTE, SOCK_CLOEXEC);
	if (!node->netlink ||
	    mnl_socket_bind(node->netlink, 0, MNL_SOCKET_AUTOPID))
		err(1, "%s: cannot open a netlink socket", node->name);
}

void link_close_netlink(struct node *node)
{
	mnl_socket_close(node->netlink);
	node->netlink = NULL;
}

static struct nlmsghdr *begin(int type, int flags, const void *header,
			      size_t size)
{
	struct nlmsghdr *nlh = mnl_nlmsg_put_header(message.bytes);

	nlh->nlmsg_type = type;
	nlh->nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK | flags;
	memcpy(mnl_nlmsg_put_extra_header(nlh, size), header, size);
	return nlh;
}

static struct nlmsghdr *begin_link(const struct link *link, int flags)
{
	struct ifinfomsg info = { .ifi_index = link->index };

	return begin(RTM_NEWLINK, flags, &info, sizeof(info));
}

static void request(const struct node *node, const char *what)
{
	ssize_t size = mnl_socket_sendto(node->netlink, &message,
					 message.header.nlmsg_len);

	if (size >= 0)
		size = mnl_socket_recvfrom(node->netlink, &message,
					   sizeof(message));
	if (size >= 0 && mnl_cb_run(&message, size, 0, 0, NULL, NULL) >= 0)
		return;
	if (errno == EOPNOTSUPP || errno == ENOENT)
		errx(1, "%s: cannot %s: the kernel lacks it; load its module",
		     node->name, what);
	err(1, "%s: cannot %s", node->name, what);
}

void link_add_bridge(const struct link *bridge, bool learning)
{
	struct nlmsghdr *nlh = begin_link(bridge, CREATE);
	struct nlattr *info, *data;

	mnl_attr_put_strz(nlh, IFLA_IFNAME, bridge->name);
	info = mnl_attr_nest_start(nlh, IFLA_LINKINFO);
	mnl_attr_put_strz(nlh, IFLA_INFO_KIND, "bridge");
	data = mnl_attr_nest_start(nlh, IFLA_INFO_DATA);
	mnl_attr_put_u8(nlh, IFLA_BR_MCAST_SNOOPING, 0);
	if (!learning)
		mnl_attr_put_u32(nlh, IFLA_BR_AGEING_TIME, 0);
	mnl_attr_nest_end(nlh, data);
	mnl_attr_nest_end(nlh, info);
	request(bridge->node, "make a bridge");
}

static void put_end(struct nlmsghdr *nlh, const struct link *end,
		    unsigned int mtu)
{
	mnl_attr_put_strz(nlh, IFLA_IFNAME, end->name);
	mnl_attr_put_u32(nlh, IFLA_MTU, mtu);
}

void link_add_veth(const struct link *a, const struct link *b, unsigned int mtu)
{
	struct nlmsghdr *nlh = begin_link(a, CREATE);
	struct nlattr *info, *data, *peer;
	struct ifinfomsg *peer_info;

	put_end(nlh, a, mtu);
	info = mnl_attr_nest_start(nlh, IFLA_LINKINFO);
	mnl_attr_put_strz(nlh, IFLA_INFO_KIND, "veth");
	data = mnl_attr_nest_start(nlh, IFLA_INFO_DATA);
	peer = mnl_attr_nest_start(nlh, VETH_INFO_PEER);
	peer_info = mnl_nlmsg_put_extra_header(nlh, sizeof(*peer_info));
	peer_info->ifi_index = b->index;
	put_end(nlh, b, mtu);
	mnl_attr_put_u32(nlh, IFLA_NET_NS_FD, b->node->netns);
	mnl_attr_nest_end(nlh, peer);
	mnl_attr_nest_end(nlh, data);
	mnl_attr_nest_end(nlh, info);
	request(a->node, "make a veth pair");
}

void link_set_up(const struct link *link)
{
	struct nlmsghdr *nlh = begin_link(link, 0);
	struct ifinfomsg *info = mnl_nlmsg_get_payload(nlh);

	info->ifi_flags = IFF_UP;
	info->ifi_change = IFF_UP;
	if (link->bridge)
		mnl_attr_put_u32(nlh, IFLA_MASTER, link->bridge);
	request(link->node, "bring up an interface");
}

static void put_ethernet(struct nlmsghdr *nlh, int type,
			 const struct node *node)
{
	uint8_t address[ETH_ALEN] = { 0x02, 0x23 };

	address[4] = node->number >> 8;
	address[5] = node->number;
	mnl_attr_put(nlh, type, sizeof(address), address);
}

void link_set_address(const struct link *link, struct node_ip ip)
{
	struct ifaddrmsg header = {
		.ifa_family = ip.family,
		.ifa_prefixlen = ip.prefix,
		.ifa_flags = ip.family == AF_INET6 ? IFA_F_NODAD : 0,
		.ifa_index = link->index,
	};
	struct nlmsghdr *nlh = begin_link(link, 0);

	put_ethernet(nlh, IFLA_ADDRESS, link->node);
	request(link->node, "set an Ethernet address");

	nlh = begin(RTM_NEWADDR, CREATE, &header, sizeof(header));
	mnl_attr_put(nlh, IFA_LOCAL, ip.size, ip.byte);
	request(link->node, ip.family == AF_INET6 ? "set an IPv6 address" :
						    "set an IPv4 address");
}

void link_add_neighbour(const struct link *link, const struct node *neighbour,
			struct node_ip ip)
{
	struct ndmsg header = {
		.ndm_family = ip.family,
		.ndm_ifindex = link->index,
		.ndm_state = NUD_PERMANENT,
	};
	struct nlmsghdr *nlh = begin(RTM_NEWNEIGH, NLM_F_CREATE | NLM_F_REPLACE,
				     &header, sizeof(header));

	mnl_attr_put(nlh, NDA_DST, ip.size, ip.byte);
	put_ethernet(nlh, NDA_LLADDR, neighbour);
	request(link->node, "add a neighbour");
}

void link_add_route(const struct link *link, struct node_ip to,
		    struct node_ip via)
{
	bool adjacent = !memcmp(to.byte, via.byte, to.size);
	struct rtmsg header = {
		.rtm_family = to.family,
		.rtm_dst_len = 8 * to.size,
		.rtm_table = RT_TABLE_MAIN,
		.rtm_protocol = RTPROT_STATIC,
		.rtm_scope = adjacent ? RT_SCOPE_LINK : RT_SCOPE_UNIVERSE,
		.rtm_type = RTN_UNICAST,
	};
	struct nlmsghdr *nlh =
		begin(RTM_NEWROUTE, CREATE, &header, sizeof(header));

	mnl_attr_put(nlh, RTA_DST, to.size, to.byte);
	if (!adjacent)
		mnl_attr_put(nlh, RTA_GATEWAY, via.size, via.byte);
	mnl_attr_put_u32(nlh, RTA_OIF, link->index);
	request(link->node, "add a route");
}

static void link_ioctl(const struct link *link, unsigned long command,
		       struct ifreq *ifr, const char *what)
{
	memcpy(ifr->ifr_name, link->name, sizeof(ifr->ifr_name));
	if (ioctl(mnl_socket_get_fd(link->node->netlink), command, ifr))
		err(1, "%s: cannot %s of %s", link->node->name, what,
		    link->name);
}

/*
 * GRO gives a veth the NAPI ring without which it drops the frames that its
 * peer's XDP program sends. Until an XDP program is attached, what sockets send
 * bypasses the ring and stays in whole GSO batches. The link must already be up,
 * or some kernels keep refusing redirects to the peer.
 */
void link_enable_gro(const struct link *link)
{
	struct ethtool_value gro = { .cmd = ETHTOOL_SGRO, .data = 1 };
	struct ifreq ifr = { .ifr_data = (void *)&gro };

	link_ioctl(link, SIOCETHTOOL, &ifr, "turn on the GRO");
}

/* Without segmentation offload, a veth sends single frames through its peer's GRO. */
void link_stop_segmentation(const struct link *link)
{
	errno = -offload_stop_segmentation(
		mnl_socket_get_fd(link->node->netlink), link->name);
	if (errno)
		err(1, "%s: cannot turn off the offloads of %s",
		    link->node->name, link->name);
}

/*
 * Keeps packets single. A node's end builds no GSO batch. The wire's end needs
 * GRO on for XDP, so it gets a GRO size limit below that of any frame.
 */
void link_forbid_batches(const struct link *link)
{
	struct nlmsghdr *nlh = begin_link(link, 0);

	if (link->node->role == NODE_WIRE)
		mnl_attr_put_u32(nlh, IFLA_GRO_MAX_SIZE, 1);
	else
		mnl_attr_put_u32(nlh, IFLA_GSO_MAX_SEGS, 1);
	request(link->node, "limit offloads");
}

void link_shape(const struct link *link, uint64_t rate, uint32_t burst,
		uint32_t queue)
{
	struct tcmsg header = {
		.tcm_ifindex = link->index,
		.tcm_parent = TC_H_ROOT,
	};
	struct nlmsghdr *nlh =
		begin(RTM_NEWQDISC, CREATE, &header, sizeof(header));
	uint64_t bytes = rate / 8;
	struct tc_tbf_qopt tbf = {
		.rate.rate = bytes < UINT32_MAX ? bytes : UINT32_MAX,
		.rate.linklayer = TC_LINKLAYER_ETHERNET,
		.limit = queue,
	};
	struct nlattr *options;

	mnl_attr_put_strz(nlh, TCA_KIND, "tbf");
	options = mnl_attr_nest_start(nlh, TCA_OPTIONS);
	mnl_attr_put(nlh, TCA_TBF_PARMS, sizeof(tbf), &tbf);
	mnl_attr_put_u64(nlh, TCA_TBF_RATE64, bytes);
	mnl_attr_put_u32(nlh, TCA_TBF_BURST, burst);
	mnl_attr_nest_end(nlh, options);
	request(link->node, "add a tbf qdisc");
}

/* The kernel reports a carrier from a work queue, and drops frames until then. */
void link_wait_running(const struct link *link)
{
	uint64_t deadline = ina_now_ns() + CARRIER_WAIT;
	struct ifreq ifr = {};

	for (;;) {
		link_ioctl(link, SIOCGIFFLAGS, &ifr, "read the flags");
		if (ifr.ifr_flags & IFF_RUNNING)
			return;
		if (ina_now_ns() > deadline)
			errx(1, "%s: %s has no carrier", link->node->name,
			     link->name);
		usleep(1000);
	}
}
