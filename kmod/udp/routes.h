/* SPDX-License-Identifier: GPL-2.0 */
/* The IP routes of a flow's packets, and their cache. */
#ifndef INA_KMOD_UDP_ROUTES_H
#define INA_KMOD_UDP_ROUTES_H

#include "sock.h"

/* All that picks a route, beside what is fixed for a flow. */
struct ina_route_key {
	struct ina_addr from, to;
	u32 mark;
	u32 dscp;
};

/* Makes room for @ranks peers and all endpoints. Returns 0 or -ENOMEM. */
int ina_route_cache_init(struct ina_route_cache *cache, u32 ranks);

void ina_route_cache_free(struct ina_route_cache *cache);

/**
 * ina_route_lookup() - find a route in the kernel's tables
 * @isk: the socket
 * @key: what to find
 * @source: gets the key's source if that can be used, and else the route's
 *
 * Return: a reference to the route, or an ERR_PTR().
 */
struct dst_entry *ina_route_lookup(struct ina_sock *isk,
				   const struct ina_route_key *key,
				   struct ina_addr *source);

/**
 * ina_route_lookup_cached() - ina_route_lookup() for a peer or an endpoint
 * @isk: the socket
 * @key: what to find
 * @source: as for ina_route_lookup()
 *
 * Context: only the CPU that is draining @isk, with BHs off.
 * Return: a reference to the route, or an ERR_PTR().
 */
struct dst_entry *ina_route_lookup_cached(struct ina_sock *isk,
					  const struct ina_route_key *key,
					  struct ina_addr *source);

/**
 * ina_route_mtu() - look up the source address and the MTU of a route
 * @isk: the AF_INA socket
 * @to: the destination
 * @source: gets the source address
 * @mtu: gets the MTU
 *
 * Context: under isk->lock, or in connect() before the flow runs.
 * Return: 0 or a negative errno.
 */
int ina_route_mtu(struct ina_sock *isk, const struct ina_addr *to,
		  struct ina_addr *source, u32 *mtu);

#endif /* INA_KMOD_UDP_ROUTES_H */
