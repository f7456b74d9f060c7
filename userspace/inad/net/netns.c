// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <err.h>
#include <errno.h>
#include <linux/rtnetlink.h>
#include <linux/sockios.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <control/config/config.h>
#include <util/must.h>
#include <util/net/datagram.h>

#include "netns.h"

#define BUFFER_BYTES (4 << 20)

struct netns *own_netns;
static LIST_HEAD(, netns) namespaces;
static void (*on_readable)(struct ina_watch *joins);
static void (*on_close)(struct netns *netns);

/* Returns 0 before Linux 5.14. Then only a flow's address tells namespaces apart. */
static u64 cookie_of(int fd)
{
	socklen_t length = sizeof(u64);
	u64 cookie = 0;

	getsockopt(fd, SOL_SOCKET, SO_NETNS_COOKIE, &cookie, &length);
	return cookie;
}

/* Opens the current namespace. Unless it @serves as a switch, any port will do. */
static struct netns *open_netns(bool serves)
{
	int family, fd = ina_datagram_open(config_port(INA_PORT_JOIN), false,
					   &family);
	struct netlink *routes;
	struct netns *netns;

	if (fd == -EADDRINUSE && !serves)
		fd = ina_datagram_open(0, false, &family);
	if (fd < 0) {
		errno = -fd;
		return NULL;
	}
	routes = netlink_open(NETLINK_ROUTE);
	if (!routes) {
		close(fd);
		return NULL;
	}
	if (serves &&
	    ina_socket_set(fd, SOL_SOCKET, SO_RCVBUFFORCE, BUFFER_BYTES))
		ina_socket_set(fd, SOL_SOCKET, SO_RCVBUF, BUFFER_BYTES);
	netns = must_alloc(1, sizeof(*netns));
	netns->cookie = cookie_of(fd);
	netns->routes = routes;
	netns->joins = (struct ina_watch){ fd, on_readable };
	netns->family = family;
	ina_watch_for(&netns->joins, EPOLLIN);
	LIST_INSERT_HEAD(&namespaces, netns, link);
	return netns_get(netns);
}

void netns_start(void (*readable)(struct ina_watch *joins),
		 void (*closing)(struct netns *netns))
{
	on_readable = readable;
	on_close = closing;
	own_netns = open_netns(config.sw.on);
	if (!own_netns)
		errx(1, "cannot take UDP port %u for joins: %s%s",
		     config_port(INA_PORT_JOIN), strerror(errno),
		     config.user ? "; choose others with --port" : "");
}

static struct netns *open_netns_of(int fd)
{
	int here = ioctl(own_netns->joins.fd, SIOCGSKNS), there, error;
	struct netns *netns = NULL;

	if (here < 0)
		return NULL;
	there = ioctl(fd, SIOCGSKNS);
	/* The first setns() checks that inad will be allowed to return. */
	if (there >= 0 && !setns(here, CLONE_NEWNET) &&
	    !setns(there, CLONE_NEWNET)) {
		netns = open_netns(false);
		if (setns(here, CLONE_NEWNET))
			err(1, "cannot return to inad's network namespace");
	}
	error = errno;
	close(here);
	if (there >= 0)
		close(there);
	errno = error;
	return netns;
}

struct netns *netns_of_socket(int fd)
{
	u64 cookie = cookie_of(fd);
	struct netns *netns;

	LIST_FOREACH(netns, &namespaces, link)
		if (netns->cookie == cookie)
			return netns_get(netns);
	return open_netns_of(fd);
}

struct netns *netns_get(struct netns *netns)
{
	netns->users++;
	return netns;
}

void netns_put(struct netns *netns)
{
	if (--netns->users)
		return;
	on_close(netns);
	LIST_REMOVE(netns, link);
	ina_watch_close(&netns->joins);
	netlink_close(netns->routes);
	free(netns);
}

static void take_route(const struct nlmsghdr *message, void *data)
{
	const struct rtmsg *header = mnl_nlmsg_get_payload(message);
	const struct nlattr *attr[RTA_MAX + 1];
	struct route *route = data;

	netlink_parse(message, sizeof(*header), attr, ARRAY_SIZE(attr));
	route->local = header->rtm_type == RTN_LOCAL;
	route->ifindex = netlink_number(attr[RTA_OIF]);
	if (attr[RTA_PREFSRC])
		ina_ip_set(&route->source, header->rtm_family,
			   mnl_attr_get_payload(attr[RTA_PREFSRC]));
}

static u8 put_ip(struct nlmsghdr *request, u16 type, const struct ina_addr *ip)
{
	u32 words = ina_addr_is_v4(ip) ? 1 : ARRAY_SIZE(ip->ip);

	mnl_attr_put(request, type, 4 * words,
		     ip->ip + ARRAY_SIZE(ip->ip) - words);
	return 32 * words;
}

int netns_route(struct netns *netns, const struct ina_addr *from,
		const struct ina_addr *to, struct route *route)
{
	struct nlmsghdr *request =
		netlink_begin(netns->routes, RTM_GETROUTE, 0);
	struct rtmsg *header =
		mnl_nlmsg_put_extra_header(request, sizeof(*header));

	header->rtm_family = ina_addr_family(to);
	header->rtm_dst_len = put_ip(request, RTA_DST, to);
	if (from)
		header->rtm_src_len = put_ip(request, RTA_SRC, from);
	*route = (struct route){};
	return netlink_call(netns->routes, take_route, route);
}
