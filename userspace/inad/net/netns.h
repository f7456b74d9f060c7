/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * net/ has inad's view of the network: the namespaces that it works in (netns.c),
 * and counts by IP address for enforcing limits (ip_count.c). Main thread only.
 *
 * inad opens a join socket and an rtnetlink socket in its own namespace, and in that
 * of each rank in a container. A join therefore takes the same path as the rank's
 * fragments.
 *
 * May use: control.
 */
#ifndef INA_INAD_NET_NETNS_H
#define INA_INAD_NET_NETNS_H

#include <control/netlink.h>
#include <util/loop.h>
#include <util/net/address.h>

struct netns {
	LIST_ENTRY(netns) link;
	u64 cookie; /* SO_NETNS_COOKIE */
	u32 users;
	struct netlink *routes;
	struct ina_watch joins;
	int family;
};

struct route {
	bool local;
	u32 ifindex;
	struct ina_addr source;
};

/* inad's own namespace. */
extern struct netns *own_netns;

void netns_start(void (*readable)(struct ina_watch *joins),
		void (*closing)(struct netns *netns));
struct netns *netns_of_socket(int fd);
struct netns *netns_get(struct netns *netns);
void netns_put(struct netns *netns);
int netns_route(struct netns *netns, const struct ina_addr *from,
	       const struct ina_addr *to, struct route *route);

#endif /* INA_INAD_NET_NETNS_H */
