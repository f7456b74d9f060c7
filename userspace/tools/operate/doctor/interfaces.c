// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <linux/if_link.h>
#include <linux/rtnetlink.h>
#include <net/if.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <control/netlink.h>
#include <tools/operate/report.h>
#include <util/macros.h>
#include <util/net/address.h>

#include "finding.h"
#include "interfaces.h"
#include "xdp_loss.h"

struct scan {
	struct doctor *doctor;
	u32 routed[INA_ENDPOINTS_MAX]; /* the interface to each endpoint */
	bool by_route; /* inad attaches XDP on demand, by each flow's route */
};

/* Leaves the name empty without CAP_SYS_ADMIN. */
static void read_program_name(struct link *link)
{
	struct bpf_prog_info info = {};
	union bpf_attr attr;
	int fd;

	memset(&attr, 0, sizeof(attr));
	attr.prog_id = link->program;
	fd = syscall(SYS_bpf, BPF_PROG_GET_FD_BY_ID, &attr, sizeof(attr));
	if (fd < 0)
		return;
	attr.info.bpf_fd = fd;
	attr.info.info_len = sizeof(info);
	attr.info.info = (uintptr_t)&info;
	if (!syscall(SYS_bpf, BPF_OBJ_GET_INFO_BY_FD, &attr, sizeof(attr)))
		memcpy(link->program_name, info.name, sizeof(info.name) - 1);
	close(fd);
}

static void explain_other_program(struct doctor *doctor, enum level level,
				  struct link *link)
{
	read_program_name(link);
	add_finding(
		doctor, level,
		"%s has another XDP program, %s%s(id %u), so inad cannot attach there",
		link->name, link->program_name, *link->program_name ? " " : "",
		link->program);
	set_cure(
		doctor,
		"stop what attached it (bpftool net show; inad --detach for an old inad's), then reload inad; or do without XDP in inad's config");
}

static void check_listed(struct doctor *doctor, struct link *link,
			 const json_t *listed)
{
	const char *mode = text_at(listed, "xdp");

	if (!(link->flags & IFF_RUNNING)) {
		/* A switch may have unused ports. */
		add_finding(doctor, doctor->merging ? NOTE : BROKEN,
			    "%s is down", link->name);
		set_cure(doctor, "check its cable, and ip link set it up");
	} else if (check_losses(doctor, link, !strcmp(mode, "native"))) {
		return;
	} else if (!strcmp(mode, "native")) {
		add_finding(doctor, OK, "%s has native XDP, and MTU %u",
			    link->name, link->mtu);
	} else if (!strcmp(mode, "generic")) {
		add_finding(
			doctor, NOTE,
			"%s has only generic XDP, which saves little and turns off its GRO, and MTU %u",
			link->name, link->mtu);
		set_cure(
			doctor,
			"use a driver with native XDP; some have it only at a lower MTU");
	} else if (link->program) {
		explain_other_program(
			doctor, fast_path_is(doctor, "auto") ? NOTE : BROKEN,
			link);
	} else {
		add_finding(doctor, NOTE, "%s has no XDP: %s", link->name,
			    text_at(listed, "reason"));
		set_cure(
			doctor,
			"use a driver with native XDP, which some have only at a lower MTU or with fewer channels (ethtool -L); reload inad if the cause has gone");
	}
}

static void check_choice(struct doctor *doctor, const struct link *link,
			 const json_t *choice)
{
	if (number_at(choice, "largest") == UINT32_MAX)
		add_finding(doctor, OK, "on %s, fast_path = auto uses XDP: %s",
			    link->name, text_at(choice, "reason"));
	else if (number_at(choice, "largest"))
		add_finding(
			doctor, OK,
			"on %s, fast_path = auto uses XDP for messages of up to %lld bytes: %s",
			link->name, number_at(choice, "largest"),
			text_at(choice, "reason"));
	else
		add_finding(doctor, OK,
			    "on %s, fast_path = auto uses batched sockets: %s",
			    link->name, text_at(choice, "reason"));
}

static bool is_routed(const struct scan *scan, const struct link *link)
{
	for (u32 i = 0; i < INA_ENDPOINTS_MAX; i++)
		if (scan->routed[i] == link->index)
			return true;
	return false;
}

/* With no endpoint, any interface may turn out to lead to the peers. */
static bool may_lead_to_peers(const struct scan *scan, const struct link *link)
{
	return !(link->flags & IFF_LOOPBACK) &&
	       (!scan->routed[0] || is_routed(scan, link));
}

static void check_unlisted(const struct scan *scan, struct link *link,
			   const json_t *choice)
{
	struct doctor *doctor = scan->doctor;
	bool wants_xdp =
		scan->by_route && may_lead_to_peers(scan, link) &&
		(fast_path_is_forced(doctor) || number_at(choice, "largest"));
	bool routed = is_routed(scan, link);

	if (check_losses(doctor, link,
			 wants_xdp && link->flags & IFF_RUNNING &&
				 !link->enslaved) ||
	    !wants_xdp)
		return;
	if (link->program)
		explain_other_program(doctor, routed && !choice ? BROKEN : NOTE,
				      link);
	else if (routed)
		add_finding(
			doctor, OK,
			"%s is free for XDP, which the first job brings, and has MTU %u",
			link->name, link->mtu);
}

static void take_link(const struct nlmsghdr *message, void *data)
{
	const struct nlattr *attr[IFLA_XDP + 1], *xdp[IFLA_XDP_MAX + 1] = {};
	const struct ifinfomsg *header = mnl_nlmsg_get_payload(message);
	const struct scan *scan = data;
	const struct nlattr *info[IFLA_INFO_KIND + 1] = {};
	const json_t *status = scan->doctor->status;
	json_t *listed, *choice;
	struct link link;

	netlink_parse(message, sizeof(*header), attr, ARRAY_SIZE(attr));
	if (attr[IFLA_XDP])
		netlink_parse_nest(attr[IFLA_XDP], xdp, ARRAY_SIZE(xdp));
	if (attr[IFLA_LINKINFO])
		netlink_parse_nest(attr[IFLA_LINKINFO], info, ARRAY_SIZE(info));
	link = (struct link){
		.name = netlink_string(attr[IFLA_IFNAME]),
		.index = header->ifi_index,
		.mtu = netlink_number(attr[IFLA_MTU]),
		.flags = header->ifi_flags,
		.veth = !strcmp(netlink_string(info[IFLA_INFO_KIND]), "veth"),
		.enslaved = attr[IFLA_MASTER],
		.peer = netlink_number(attr[IFLA_LINK]),
		.program = netlink_number(xdp[IFLA_XDP_DRV_PROG_ID] ?:
						  xdp[IFLA_XDP_SKB_PROG_ID]),
	};
	listed = named_in(status, "interfaces", link.name);
	choice = named_in(status, "choices", link.name);
	if (choice && may_lead_to_peers(scan, &link))
		check_choice(scan->doctor, &link, choice);
	if (listed)
		check_listed(scan->doctor, &link, listed);
	else
		check_unlisted(scan, &link, choice);
}

static void take_route(const struct nlmsghdr *message, void *index)
{
	const struct nlattr *attr[RTA_OIF + 1];

	netlink_parse(message, sizeof(struct rtmsg), attr, ARRAY_SIZE(attr));
	*(u32 *)index = netlink_number(attr[RTA_OIF]);
}

/* Returns the index of the interface that leads to @address, or 0. */
static u32 interface_to(struct netlink *netlink, const char *address)
{
	struct nlmsghdr *request = netlink_begin(netlink, RTM_GETROUTE, 0);
	struct rtmsg *header =
		mnl_nlmsg_put_extra_header(request, sizeof(*header));
	struct ina_addr addr;
	u32 index = 0, words;

	if (!ina_ip_parse(address, &addr))
		return 0;
	words = ina_addr_is_v4(&addr) ? 1 : ARRAY_SIZE(addr.ip);
	header->rtm_family = ina_addr_family(&addr);
	header->rtm_dst_len = 32 * words;
	mnl_attr_put(request, RTA_DST, 4 * words,
		     addr.ip + ARRAY_SIZE(addr.ip) - words);
	netlink_call(netlink, take_route, &index);
	return index;
}

static int scan_links(struct netlink *netlink, struct doctor *doctor)
{
	json_t *endpoints = json_object_get(doctor->status, "endpoints");
	struct scan scan = { .doctor = doctor };
	struct nlmsghdr *request;

	scan.by_route =
		doctor->host && !*text_at(doctor->status, "no_fast_path") &&
		!json_array_size(json_object_get(doctor->host, "interfaces"));
	for (u32 i = 0; i < INA_ENDPOINTS_MAX; i++)
		scan.routed[i] = interface_to(
			netlink,
			text_at(json_array_get(endpoints, i), "address"));
	request = netlink_begin(netlink, RTM_GETLINK, NLM_F_DUMP);
	mnl_nlmsg_put_extra_header(request, sizeof(struct ifinfomsg));
	mnl_attr_put_u32(request, IFLA_EXT_MASK, RTEXT_FILTER_SKIP_STATS);
	return netlink_call(netlink, take_link, &scan);
}

void check_interfaces(struct doctor *doctor)
{
	struct netlink *netlink = netlink_open(NETLINK_ROUTE);
	int err = netlink ? scan_links(netlink, doctor) : -errno;
	json_t *listed;
	size_t i;

	netlink_close(netlink);
	if (err) {
		add_finding(doctor, NOTE, "cannot list the interfaces: %s",
			    strerror(-err));
		set_cure(doctor, "run ina doctor where rtnetlink is allowed");
	}
	json_array_foreach(json_object_get(doctor->status, "interfaces"), i,
			   listed) {
		if (number_at(listed, "mtu"))
			continue;
		add_finding(doctor, BROKEN,
			    "inad's config names %s, which does not exist",
			    text_at(listed, "name"));
		set_cure(doctor, "correct interfaces there, and reload inad");
	}
}
