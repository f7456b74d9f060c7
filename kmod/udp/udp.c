// SPDX-License-Identifier: GPL-2.0
/*
 * A flow's UDP socket, over IPv4 or IPv6. It has the user and the cgroup of the
 * task that called connect(), and owns every packet that the flow sends.
 */
#include <linux/file.h>
#include <net/ip6_route.h>
#include <net/l3mdev.h>
#include <net/route.h>
#include <net/udp_tunnel.h>

#include "address.h"
#include "routes.h"
#include "sock.h"
#include "udp.h"

#define INA_HEADROOM \
	ALIGN(LL_MAX_HEADER + sizeof(struct ipv6hdr) + sizeof(struct udphdr), 8)

static int ina_udp_enable(struct socket *udp, int level, int name)
{
	int on = 1;

	return udp->ops->setsockopt(udp, level, name, KERNEL_SOCKPTR(&on),
				    sizeof(on));
}

/*
 * Linux answers ARP for an address on every interface of its network, so IPv4
 * for the bound device may arrive on another. Routes keep to that device anyway.
 * In a VRF only a bound socket receives.
 */
static int ina_udp_receiving_device(struct ina_sock *isk)
{
	if (isk->v4 &&
	    !l3mdev_master_ifindex_by_index(ina_net(isk), isk->ifindex))
		return 0;
	return isk->ifindex;
}

static int ina_udp_set_options(struct ina_sock *isk)
{
	struct socket *udp = isk->udp;
	int err;

	/* Without it, datagrams only come one by one. */
	ina_udp_enable(udp, SOL_UDP, UDP_GRO);
	err = sock_bindtoindex(udp->sk, ina_udp_receiving_device(isk), true);
	if (err || isk->v4)
		return err;
	/* XDP may send a checksum of zero. */
	return ina_udp_enable(udp, SOL_UDP, UDP_NO_CHECK6_RX) ?:
		       ina_udp_enable(udp, SOL_IPV6, IPV6_V6ONLY);
}

int ina_udp_open(struct ina_sock *isk)
{
	struct socket *udp;
	struct file *file;
	int err;

	err = __sock_create(ina_net(isk), isk->v4 ? AF_INET : AF_INET6,
			    SOCK_DGRAM, IPPROTO_UDP, &udp, false);
	if (err)
		return err;
	/* This releases the socket if it fails. */
	file = sock_alloc_file(udp, 0, NULL);
	if (IS_ERR(file))
		return PTR_ERR(file);
	isk->udp = udp;
	return ina_udp_set_options(isk) ?:
		       ina_route_cache_init(&isk->route_cache, isk->job.size);
}

/* Called when half of the send buffer is free, possibly in a hard interrupt. */
static int ina_udp_wake(struct wait_queue_entry *wait, unsigned int mode,
			int flags, void *key)
{
	struct ina_sock *isk = container_of(wait, struct ina_sock, room_wait);

	if (READ_ONCE(isk->awaits_room)) {
		WRITE_ONCE(isk->awaits_room, false);
		queue_work(ina_workqueue, &isk->drain_work);
	}
	return 0;
}

int ina_udp_bind(struct ina_sock *isk, __be16 port)
{
	struct sockaddr_in6 in6 = { .sin6_family = AF_INET6,
				    .sin6_port = port };
	struct sockaddr_in in = { .sin_family = AF_INET, .sin_port = port };
	int err;

	lockdep_assert_held(&ina_mutex);
	if (isk->v4)
		err = kernel_bind(isk->udp, (ina_sockaddr *)&in, sizeof(in));
	else
		err = kernel_bind(isk->udp, (ina_sockaddr *)&in6, sizeof(in6));
	if (err)
		return err;
	/* Not sk_write_space: packets in a queue can outlive the module. */
	init_waitqueue_func_entry(&isk->room_wait, ina_udp_wake);
	add_wait_queue(sk_sleep(isk->udp->sk), &isk->room_wait);
	spin_lock_bh(&isk->lock);
	WRITE_ONCE(isk->has_port, true);
	isk->local.port = port;
	spin_unlock_bh(&isk->lock);
	return 0;
}

void ina_udp_close(struct ina_sock *isk)
{
	ina_route_cache_free(&isk->route_cache);
	if (isk->has_port) {
		remove_wait_queue(sk_sleep(isk->udp->sk), &isk->room_wait);
		/* fput() would free the port later. */
		__fput_sync(isk->udp->file);
	} else if (isk->udp) {
		fput(isk->udp->file);
	}
}

bool ina_udp_has_room(struct ina_sock *isk)
{
	int most = READ_ONCE(isk->sk.sk_sndbuf);
	struct sock *sk;

	if (!isk->has_port)
		return true;
	sk = isk->udp->sk;
	if (READ_ONCE(sk->sk_sndbuf) != most)
		WRITE_ONCE(sk->sk_sndbuf, most);
	if (sk_wmem_alloc_get(sk) < most)
		return true;
	WRITE_ONCE(isk->awaits_room, true);
	/* Pairs with the barrier before a freed packet's wake-up. */
	smp_mb();
	return sk_wmem_alloc_get(sk) < most;
}

struct sk_buff *ina_udp_alloc(void)
{
	struct sk_buff *skb =
		alloc_skb(INA_HEADROOM, GFP_ATOMIC | __GFP_NOWARN);

	if (skb)
		skb_reserve(skb, INA_HEADROOM);
	return skb;
}

void ina_udp_send(struct ina_sock *isk, struct sk_buff *skb,
		  const struct ina_addr *from, const struct ina_addr *to,
		  bool cache_route)
{
	struct ina_route_key key = { *from, *to, READ_ONCE(isk->sk.sk_mark),
				     isk->batches.dscp };
	struct ina_addr source;
	struct dst_entry *dst;

	if (!READ_ONCE(isk->has_port)) {
		kfree_skb(skb);
		return;
	}
	rcu_read_lock();
	dst = cache_route ? ina_route_lookup_cached(isk, &key, &source) :
			    ina_route_lookup(isk, &key, &source);
	skb_set_owner_w(skb, isk->udp->sk);
	skb->mark = key.mark;
	skb->priority = READ_ONCE(isk->sk.sk_priority);
	if (IS_ERR(dst)) {
		kfree_skb(skb);
	} else if (isk->v4) {
		udp_tunnel_xmit_skb(container_of(dst, struct rtable, dst),
				    isk->udp->sk, skb, source.ip[3], to->ip[3],
				    ina_tos(key.dscp), ip4_dst_hoplimit(dst),
				    htons(IP_DF), source.port, to->port, false,
				    false INA_NO_IPCB_FLAGS);
	} else if (IS_ENABLED(CONFIG_IPV6)) {
		udp_tunnel6_xmit_skb(dst, isk->udp->sk, skb, NULL,
				     ina_in6(&source), ina_in6(to),
				     ina_tos(key.dscp), ip6_dst_hoplimit(dst),
				     0, source.port, to->port,
				     false INA_NO_IPCB_FLAGS);
	}
	rcu_read_unlock();
}
