// SPDX-License-Identifier: GPL-2.0
/* A flow's UDP socket, over IPv4 or IPv6. */
#include <net/addrconf.h>
#include <net/inet_ecn.h>
#include <net/ip6_route.h>
#include <net/route.h>
#include <net/udp_tunnel.h>

#include "internal.h"

#define INA_HEADROOM \
	ALIGN(LL_MAX_HEADER + sizeof(struct ipv6hdr) + sizeof(struct udphdr), 8)

void ina_addr_print(const struct ina_addr *addr, char text[INA_ADDR_TEXT])
{
	if (ina_addr_is_v4(addr))
		snprintf(text, INA_ADDR_TEXT, "%pI4:%u", &addr->ip[3],
			 ntohs(addr->port));
	else
		snprintf(text, INA_ADDR_TEXT, "[%pI6c]:%u", addr->ip,
			 ntohs(addr->port));
}

bool ina_addr_is_host(const struct ina_addr *addr)
{
	__be32 v4 = addr->ip[3];

	if (ina_addr_is_v4(addr))
		return v4 && !ipv4_is_multicast(v4) && !ipv4_is_lbcast(v4);
	return !ipv6_addr_any(ina_in6(addr)) &&
	       !ipv6_addr_is_multicast(ina_in6(addr));
}

/* Binds the wildcard address, and takes zero checksums as XDP sends them. */
int ina_udp_open(struct ina_sock *isk, __be16 port)
{
	struct udp_port_cfg config = {
		.family = isk->v4 ? AF_INET : AF_INET6,
		.local_udp_port = port,
		.bind_ifindex = isk->ifindex,
		.use_udp6_tx_checksums = true,
		.ipv6_v6only = true,
	};
	struct socket *udp = NULL;
	int err;

	lockdep_assert_held(&ina_mutex);
	err = udp_sock_create(ina_net(isk), &config, &udp);
	if (err)
		return err;
	if (!udp)
		return -EAFNOSUPPORT;
	spin_lock_bh(&isk->lock);
	isk->udp = udp;
	isk->local.port = port;
	spin_unlock_bh(&isk->lock);
	ina_receive_start(isk);
	return 0;
}

void ina_udp_close(struct ina_sock *isk)
{
	if (!isk->udp)
		return;
	ina_receive_stop(isk);
	sock_release(isk->udp);
}

static struct dst_entry *ina_udp_lookup4(struct ina_sock *isk,
					 struct ina_addr *from,
					 const struct ina_addr *to)
{
	struct flowi4 fl = {
		.flowi4_oif = isk->ifindex,
		.flowi4_mark = READ_ONCE(isk->sk.sk_mark),
		.flowi4_proto = IPPROTO_UDP,
		.flowi4_uid = isk->uid,
		.saddr = ina_addr_is_loopback(from) ? 0 : from->ip[3],
		.daddr = to->ip[3],
		.fl4_sport = from->port,
		.fl4_dport = to->port,
	};
	struct flowi4 any = fl;
	struct rtable *rt;

	rt = ip_route_output_key(ina_net(isk), &fl);
	if (IS_ERR(rt) && any.saddr) {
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
	ipv6_addr_set_v4mapped(fl.saddr, ina_in6(from));
	return &rt->dst;
}

static struct dst_entry *ina_udp_lookup6(struct ina_sock *isk,
					 struct ina_addr *from,
					 const struct ina_addr *to)
{
	struct flowi6 fl = {
		.flowi6_oif = isk->ifindex,
		.flowi6_mark = READ_ONCE(isk->sk.sk_mark),
		.flowi6_proto = IPPROTO_UDP,
		.flowi6_uid = isk->uid,
		.daddr = *ina_in6(to),
		.fl6_sport = from->port,
		.fl6_dport = to->port,
	};
	struct dst_entry *dst;

	/* With ipv6.disable=1 the functions are there, but not their tables. */
	if (!IS_ENABLED(CONFIG_IPV6) || !ipv6_mod_enabled())
		return ERR_PTR(-EAFNOSUPPORT);
	/* Unlike IPv4's, this lookup would take a source that is not ours. */
	if (!ina_addr_is_loopback(from) &&
	    ipv6_chk_addr(ina_net(isk), ina_in6(from), NULL, 0))
		fl.saddr = *ina_in6(from);
	dst = ip6_dst_lookup_flow(ina_net(isk), NULL, &fl, NULL);
	*ina_in6(from) = fl.saddr;
	return dst;
}

/* Keeps @from as the source if it can, and else sets it to the route's. */
static struct dst_entry *ina_udp_lookup(struct ina_sock *isk,
					struct ina_addr *from,
					const struct ina_addr *to)
{
	if (ina_addr_is_v4(to) != isk->v4 || !ina_addr_is_host(to))
		return ERR_PTR(-ENETUNREACH);
	return isk->v4 ? ina_udp_lookup4(isk, from, to) :
			 ina_udp_lookup6(isk, from, to);
}

int ina_udp_route(struct ina_sock *isk, const struct ina_addr *to,
		  struct ina_addr *from, u32 *mtu)
{
	struct dst_entry *dst;

	*from = isk->local;
	dst = ina_udp_lookup(isk, from, to);
	if (IS_ERR(dst))
		return PTR_ERR(dst);
	*mtu = dst_mtu(dst);
	dst_release(dst);
	return 0;
}

struct sk_buff *ina_udp_alloc(void)
{
	struct sk_buff *skb =
		alloc_skb(INA_HEADROOM, GFP_ATOMIC | __GFP_NOWARN);

	if (skb)
		skb_reserve(skb, INA_HEADROOM);
	return skb;
}

/* A packet that cannot be sent is a lost one. With BHs off. */
void ina_udp_send(struct ina_sock *isk, struct sk_buff *skb,
		  const struct ina_addr *from, const struct ina_addr *to)
{
	struct ina_addr source = *from;
	struct dst_entry *dst;

	rcu_read_lock();
	dst = ina_udp_lookup(isk, &source, to);
	skb->mark = READ_ONCE(isk->sk.sk_mark);
	skb->priority = READ_ONCE(isk->sk.sk_priority);
	if (IS_ERR(dst)) {
		kfree_skb(skb);
	} else if (isk->v4) {
		udp_tunnel_xmit_skb(container_of(dst, struct rtable, dst),
				    isk->udp->sk, skb, source.ip[3], to->ip[3],
				    INET_ECN_ECT_0, ip4_dst_hoplimit(dst),
				    htons(IP_DF), source.port, to->port, false,
				    false INA_NO_IPCB_FLAGS);
	} else if (IS_ENABLED(CONFIG_IPV6)) {
		udp_tunnel6_xmit_skb(dst, isk->udp->sk, skb, NULL,
				     ina_in6(&source), ina_in6(to),
				     INET_ECN_ECT_0, ip6_dst_hoplimit(dst), 0,
				     source.port, to->port,
				     false INA_NO_IPCB_FLAGS);
	}
	rcu_read_unlock();
}
