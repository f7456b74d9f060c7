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

/**
 * netns_start() - open @own_netns, or exit
 * @readable: called when the join socket of any namespace has a datagram
 * @closing: called before a namespace is freed
 */
void netns_start(void (*readable)(struct ina_watch *joins),
		 void (*closing)(struct netns *netns));

/**
 * netns_of_socket() - find or open the namespace that a socket is in
 * @fd: the socket
 *
 * Return: the namespace with a reference taken, or NULL and errno.
 */
struct netns *netns_of_socket(int fd);

/**
 * netns_get() - take a reference
 * @netns: already referenced by the caller or a watch
 *
 * Return: @netns.
 */
struct netns *netns_get(struct netns *netns);

/**
 * netns_put() - drop a reference
 * @netns: closed and freed with its last reference
 */
void netns_put(struct netns *netns);

/**
 * netns_route() - look a route up in the kernel
 * @netns: whose routing tables to use
 * @from: the source address, or NULL
 * @to: the destination
 * @route: gets the answer
 *
 * Return: 0 or a negative errno.
 */
int netns_route(struct netns *netns, const struct ina_addr *from,
		const struct ina_addr *to, struct route *route);

#endif /* INA_INAD_NET_NETNS_H */
