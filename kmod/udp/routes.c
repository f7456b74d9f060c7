// SPDX-License-Identifier: GPL-2.0
/* The IP routes of a flow's packets, and their cache. */
#include <linux/jhash.h>
#include <net/addrconf.h>
#include <net/dst_cache.h>
#include <net/ip6_route.h>
#include <net/route.h>

#include "address.h"
#include "routes.h"
#include "sock.h"

/* Slots that are searched. If others have them all, the last is replaced. */
#define INA_ROUTE_PROBES 8

struct ina_cached_route {
	struct ina_route_key key;
	struct dst_cache dst; /* per CPU, so it is allocated on first use */
};

int ina_route_cache_init(struct ina_route_cache *cache, u32 ranks)
{
	u32 slots = roundup_pow_of_two(2 * (ranks + INA_ENDPOINTS_MAX));

	cache->mask = slots - 1;
	cache->slot = kvcalloc(slots, sizeof(*cache->slot), GFP_KERNEL_ACCOUNT);
	return cache->slot ? 0 : -ENOMEM;
}

void ina_route_cache_free(struct ina_route_cache *cache)
{
	for (u32 i = 0; cache->slot && i <= cache->mask; i++)
		dst_cache_destroy(&cache->slot[i].dst);
	kvfree(cache->slot);
	cache->slot = NULL;
}

static struct dst_entry *ina_route_lookup4(struct ina_sock *isk,
					   const struct ina_route_key *key,
					   struct ina_addr *source)
{
	__be32 saddr = ina_addr_is_loopback(&key->from) ? 0 : key->from.ip[3];
	struct flowi4 fl, any;
	struct rtable *rt;

	memset(&fl, 0, sizeof(fl));
	flowi4_init_output(&fl, isk->ifindex, key->mark, key->dscp << 2,
			   RT_SCOPE_UNIVERSE, IPPROTO_UDP, 0, key->to.ip[3],
			   saddr, key->to.port, key->from.port, isk->uid);
	any = fl;
	rt = ip_route_output_key(ina_net(isk), &fl);
	if (IS_ERR(rt) && saddr) {
		fl = any;
		fl.saddr = 0;
		rt = ip_route_output_key(ina_net(isk), &fl);
	}
	if (IS_ERR(rt))
		return ERR_CAST(rt);
	if (rt->rt_flags & (RTCF_BROADCAST | RTCF_MULTICAST)) {
		ip_rt_put(rt);
		return ERR_PTR(-ENETUNREACH);
	}
	ipv6_addr_set_v4mapped(fl.saddr, ina_in6(source));
	return &rt->dst;
}

static struct dst_entry *ina_route_lookup6(struct ina_sock *isk,
					   const struct ina_route_key *key,
					   struct ina_addr *source)
{
	struct flowi6 fl = {
		.flowi6_oif = isk->ifindex,
		.flowi6_mark = key->mark,
		.flowi6_proto = IPPROTO_UDP,
		.flowi6_uid = isk->uid,
		.flowlabel = ip6_make_flowinfo(key->dscp << 2, 0),
		.daddr = *ina_in6(&key->to),
		.fl6_sport = key->from.port,
		.fl6_dport = key->to.port,
	};
	struct dst_entry *dst;

	/* With ipv6.disable=1 the functions are there, but not their tables. */
	if (!IS_ENABLED(CONFIG_IPV6) || !ipv6_mod_enabled())
		return ERR_PTR(-EAFNOSUPPORT);
	/* Unlike IPv4's, this lookup would take a source that is not ours. */
	if (!ina_addr_is_loopback(&key->from) &&
	    ipv6_chk_addr(ina_net(isk), ina_in6(&key->from), NULL, 0))
		fl.saddr = *ina_in6(&key->from);
	dst = ip6_dst_lookup_flow(ina_net(isk), NULL, &fl, NULL);
	*ina_in6(source) = fl.saddr;
	return dst;
}

struct dst_entry *ina_route_lookup(struct ina_sock *isk,
				   const struct ina_route_key *key,
				   struct ina_addr *source)
{
	*source = key->from;
	if (ina_addr_is_v4(&key->to) != isk->v4 || !ina_addr_is_host(&key->to))
		return ERR_PTR(-ENETUNREACH);
	return isk->v4 ? ina_route_lookup4(isk, key, source) :
			 ina_route_lookup6(isk, key, source);
}

/* The cache for @key's destination; NULL without memory. */
static struct dst_cache *ina_route_find(struct ina_route_cache *cache,
					const struct ina_route_key *key)
{
	u32 hash = jhash(&key->to, sizeof(key->to), 0);
	struct ina_cached_route *route;

	for (u32 i = 0; i < INA_ROUTE_PROBES; i++) {
		route = &cache->slot[(hash + i) & cache->mask];
		if (!route->dst.cache ||
		    !memcmp(&route->key.to, &key->to, sizeof(key->to)))
			break;
	}
	if (!route->dst.cache &&
	    dst_cache_init(&route->dst,
			   GFP_ATOMIC | __GFP_NOWARN | __GFP_ACCOUNT))
		return NULL;
	if (memcmp(&route->key, key, sizeof(*key))) {
		route->key = *key;
		dst_cache_reset_now(&route->dst);
	}
	return &route->dst;
}

static struct dst_entry *ina_route_get(struct dst_cache *cache, bool v4,
				       struct ina_addr *source)
{
	struct rtable *rt;
	__be32 saddr;

#if IS_ENABLED(CONFIG_IPV6)
	if (!v4)
		return dst_cache_get_ip6(cache, ina_in6(source));
#endif
	rt = dst_cache_get_ip4(cache, &saddr);
	if (!rt)
		return NULL;
	ipv6_addr_set_v4mapped(saddr, ina_in6(source));
	return &rt->dst;
}

static void ina_route_keep(struct dst_cache *cache, bool v4,
			   struct dst_entry *dst, const struct ina_addr *source)
{
#if IS_ENABLED(CONFIG_IPV6)
	if (!v4)
		dst_cache_set_ip6(cache, dst, ina_in6(source));
#endif
	if (v4)
		dst_cache_set_ip4(cache, dst, source->ip[3]);
}

struct dst_entry *ina_route_lookup_cached(struct ina_sock *isk,
					  const struct ina_route_key *key,
					  struct ina_addr *source)
{
	struct dst_cache *cache = ina_route_find(&isk->route_cache, key);
	struct dst_entry *dst;

	*source = key->from;
	dst = cache ? ina_route_get(cache, isk->v4, source) : NULL;
	if (dst)
		return dst;
	dst = ina_route_lookup(isk, key, source);
	if (cache && !IS_ERR(dst))
		ina_route_keep(cache, isk->v4, dst, source);
	return dst;
}

int ina_route_mtu(struct ina_sock *isk, const struct ina_addr *to,
		  struct ina_addr *source, u32 *mtu)
{
	struct ina_route_key key = { isk->local, *to,
				     READ_ONCE(isk->sk.sk_mark),
				     isk->host->tune.dscp };
	struct dst_entry *dst = ina_route_lookup(isk, &key, source);

	if (IS_ERR(dst))
		return PTR_ERR(dst);
	*mtu = dst_mtu(dst);
	dst_release(dst);
	return 0;
}
