// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <err.h>
#include <errno.h>
#include <linux/rtnetlink.h>
#include <linux/sockios.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "inad/switch/check.h"
#include "member.h"
#include "session.h"
#include "util/must.h"
#include "util/net/datagram.h"

#define BATCH 64
#define BUFFER_BYTES (4 << 20)

struct site *home;
struct join_counters join_count;
static LIST_HEAD(, site) sites;

int site_send(struct site *site, struct join_message *message,
	      const struct ina_addr *from, const struct ina_addr *to)
{
	struct envelope envelope;
	struct msghdr msg;

	/* A stranger must get no code to test guessed keys against. */
	if (message->type == JOIN_WRONG_KEY)
		memset(message->code, 0, sizeof(message->code));
	else if (config.user)
		join_user_seal(message, config.key);
	else
		join_seal(message, config.key);
	ina_datagram_prepare_send(&msg, &envelope, site->family, from, to,
				  message, sizeof(*message));
	return sendmsg(site->joins.fd, &msg, 0) < 0 ? -errno : 0;
}

static bool has_key(const struct join_message *message)
{
	return config.user ? join_user_authentic(message, config.key) :
			     join_authentic(message, config.key);
}

static bool is_authentic(struct join_message message)
{
	if (message.type == JOIN_REFLECTED && message.status < CHECK_BY_SOCKET)
		message.type = JOIN_REFLECT;
	return has_key(&message);
}

/* Each trip but the last gets the next as its reply. */
static void take_check(struct site *site, struct join_message *message,
		       const struct arrival *arrival)
{
	if (message->type == JOIN_ECHO) {
		check_take_echo(message);
		return;
	}
	/* It was for XDP, which has not seen it. */
	if (message->type == JOIN_REFLECT && message->status < CHECK_BY_SOCKET)
		return;
	if (message->type ==
	    (message->status == CHECK_GIVEN_UP ? JOIN_CHECK : JOIN_REFLECTED))
		member_take_check(site, message, &arrival->from);
	message->type++;
	site_send(site, message, &arrival->to, &arrival->from);
}

static void take_message(struct site *site, struct join_message *message,
			 const struct arrival *arrival)
{
	bool serves = site == home && config.sw.on;

	if (message->type == JOIN_WRONG_KEY) {
		member_input(site, message);
	} else if (!is_authentic(*message)) {
		join_count.wrong_key++;
		if (serves && message->type == JOIN_JOIN)
			session_wrong_key(message, arrival);
	} else if (message->type >= JOIN_CHECK) {
		take_check(site, message, arrival);
	} else if (message->type > JOIN_LEAVE) {
		member_input(site, message);
	} else if (serves) {
		session_input(message, arrival);
	}
}

/* Only one that has the cluster key is told apart from junk. */
static void take_other_version(struct site *site, struct join_message *message,
			       const struct arrival *arrival)
{
	bool authentic = has_key(message);

	if (authentic && message->type == JOIN_WRONG_VERSION)
		member_input(site, message);
	else if (authentic && !(message->type & 0x0f) && site == home &&
		 config.sw.on)
		session_wrong_version(message, arrival);
	else
		join_count.malformed++;
}

static void receive_joins(struct watch *watch)
{
	struct site *site = site_get(container_of(watch, struct site, joins));
	struct join_message message;
	struct envelope envelope;
	struct arrival arrival;
	struct msghdr msg;

	for (u32 i = 0; i < BATCH; i++) {
		ssize_t size;

		ina_datagram_prepare_receive(&msg, &envelope, &message,
					     sizeof(message));
		size = recvmsg(watch->fd, &msg, MSG_TRUNC);
		if (size < 0)
			break;
		arrival = ina_datagram_arrival(&msg);
		if (size != sizeof(message))
			join_count.malformed++;
		else if (message.type < JOIN_JOIN || message.type > JOIN_ECHO)
			take_other_version(site, &message, &arrival);
		else
			take_message(site, &message, &arrival);
	}
	site_put(site);
}

/* 0 before Linux 5.14, where a flow's address must then tell. */
static u64 cookie_of(int fd)
{
	socklen_t length = sizeof(u64);
	u64 cookie = 0;

	getsockopt(fd, SOL_SOCKET, SO_NETNS_COOKIE, &cookie, &length);
	return cookie;
}

/* In the present namespace. Only a switch must have the join port itself. */
static struct site *open_site(bool serves)
{
	int family, fd = ina_datagram_open(config_port(INA_PORT_JOIN), false,
					   &family);
	struct netlink *routes;
	struct site *site;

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
	site = must_alloc(1, sizeof(*site));
	site->cookie = cookie_of(fd);
	site->routes = routes;
	site->joins = (struct watch){ fd, receive_joins };
	site->family = family;
	watch_for(&site->joins, EPOLLIN);
	LIST_INSERT_HEAD(&sites, site, link);
	return site_get(site);
}

void site_start(void)
{
	home = open_site(config.sw.on);
	if (!home)
		errx(1, "cannot take UDP port %u for joins: %s%s",
		     config_port(INA_PORT_JOIN), strerror(errno),
		     config.user ? "; choose others with --port" : "");
}

static struct site *open_site_of(int fd)
{
	int here = ioctl(home->joins.fd, SIOCGSKNS), there, error;
	struct site *site = NULL;

	if (here < 0)
		return NULL;
	there = ioctl(fd, SIOCGSKNS);
	/* The first call proves that there is a way back. */
	if (there >= 0 && !setns(here, CLONE_NEWNET) &&
	    !setns(there, CLONE_NEWNET)) {
		site = open_site(false);
		if (setns(here, CLONE_NEWNET))
			err(1, "cannot return to inad's network namespace");
	}
	error = errno;
	close(here);
	if (there >= 0)
		close(there);
	errno = error;
	return site;
}

struct site *site_of_socket(int fd)
{
	u64 cookie = cookie_of(fd);
	struct site *site;

	LIST_FOREACH(site, &sites, link)
		if (site->cookie == cookie)
			return site_get(site);
	return open_site_of(fd);
}

struct site *site_get(struct site *site)
{
	site->users++;
	return site;
}

void site_put(struct site *site)
{
	if (--site->users)
		return;
	contacts_drop(site);
	LIST_REMOVE(site, link);
	watch_close(&site->joins);
	netlink_close(site->routes);
	free(site);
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

int site_route(struct site *site, const struct ina_addr *from,
	       const struct ina_addr *to, struct route *route)
{
	struct nlmsghdr *request = netlink_begin(site->routes, RTM_GETROUTE, 0);
	struct rtmsg *header =
		mnl_nlmsg_put_extra_header(request, sizeof(*header));

	header->rtm_family = ina_addr_family(to);
	header->rtm_dst_len = put_ip(request, RTA_DST, to);
	if (from)
		header->rtm_src_len = put_ip(request, RTA_SRC, from);
	*route = (struct route){};
	return netlink_call(site->routes, take_route, route);
}
