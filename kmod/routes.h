/* SPDX-License-Identifier: GPL-2.0 */
/* The IP routes of a flow's packets, and their cache. */
#ifndef INA_KMOD_ROUTES_H
#define INA_KMOD_ROUTES_H

#include <core/types.h>

struct dst_entry;
struct ina_sock;

/* All that picks a route, beside what is fixed for a flow. */
struct ina_route_key {
	struct ina_addr from, to;
	u32 mark;
	u32 dscp;
};

/* A hash table with room for every peer and endpoint. */
struct ina_route_cache {
	struct ina_cached_route *slot;
	u32 mask;
};

int ina_route_cache_init(struct ina_route_cache *cache, u32 ranks);
void ina_route_cache_free(struct ina_route_cache *cache);
struct dst_entry *ina_route_lookup(struct ina_sock *isk,
				   const struct ina_route_key *key,
				   struct ina_addr *source);
struct dst_entry *ina_route_lookup_cached(struct ina_sock *isk,
					  const struct ina_route_key *key,
					  struct ina_addr *source);
int ina_route_mtu(struct ina_sock *isk, const struct ina_addr *to,
		  struct ina_addr *source, u32 *mtu);

#endif /* INA_KMOD_ROUTES_H */
