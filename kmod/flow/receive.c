// SPDX-License-Identifier: GPL-2.0
/*
 * Takes datagrams from a flow's UDP socket, in a NAPI instance of the flow's
 * own. That is polled after the device's, so all that one round has received
 * goes into the flow before anything is sent. If XDP has the flow's lock, a
 * worker takes them instead.
 */
#include <net/inet_ecn.h>
#include <net/udp.h>

#include "lock.h"
#include "output.h"
#include "owner.h"
#include "receive.h"
#include "sock.h"
#include "state.h"
#include "udp/address.h"

/*
 * The receive buffer. It is emptied after each round of softirqs, so it holds
 * one on every CPU.
 */
#define INA_RECEIVE_BYTES SZ_4M

/* NAPI wants a device. Its list of instances is under ina_mutex. */
static struct net_device *ina_napi_device;

/* Returns whether the IP header has a congestion mark. */
static bool ina_receive_addresses(const struct sk_buff *skb,
				  struct ina_addr *from, struct ina_addr *to)
{
	from->port = udp_hdr(skb)->source;
	to->port = udp_hdr(skb)->dest;
	if (ip_hdr(skb)->version == 4) {
		ipv6_addr_set_v4mapped(ip_hdr(skb)->saddr, ina_in6(from));
		ipv6_addr_set_v4mapped(ip_hdr(skb)->daddr, ina_in6(to));
		return INET_ECN_is_ce(ipv4_get_dsfield(ip_hdr(skb)));
	}
	*ina_in6(from) = ipv6_hdr(skb)->saddr;
	*ina_in6(to) = ipv6_hdr(skb)->daddr;
	return INET_ECN_is_ce(ipv6_get_dsfield(ipv6_hdr(skb)));
}

/* The @size bytes at @offset, if they lie in one piece that the core can read. */
static const void *ina_receive_in_place(struct skb_seq_state *pieces,
					u32 offset, u32 size)
{
	const u8 *data = NULL;

	if (!size || skb_seq_read(offset, &data, pieces) < size)
		return NULL;
	/* The core reads 64-bit words. */
	if (!IS_ENABLED(CONFIG_HAVE_EFFICIENT_UNALIGNED_ACCESS) &&
	    !IS_ALIGNED((unsigned long)data, sizeof(u64)))
		return NULL;
	return data;
}

static void ina_receive_datagram(struct ina_sock *isk,
				 struct skb_seq_state *pieces, u32 offset,
				 u32 size, const struct ina_received *received)
{
	const void *data = ina_receive_in_place(pieces, offset, size);

	if (data && ina_owner_input_in_place(isk, data, size, received))
		return;
	/* The core reads only the header of a datagram that is too long. */
	if (!skb_copy_bits(pieces->root_skb, offset, &isk->scratch,
			   min_t(u32, size, sizeof(isk->scratch))))
		ina_owner_input(isk, &isk->scratch, size, received);
}

/*
 * Whether the lock is to be dropped between two datagrams: XDP waits for it no
 * longer than one takes, and the core keeps only one answer to a hello.
 */
static bool ina_receive_must_unlock(const struct ina_sock *isk)
{
	return ina_owner_beside_xdp(isk) || isk->host->reply_due;
}

/* Takes datagrams of isk->input, and returns how many. */
static int ina_receive_take(struct ina_sock *isk)
{
	struct sk_buff *skb = isk->input;
	u32 segment = skb_shinfo(skb)->gso_size ?: skb->len;
	struct ina_received received = { .now = ktime_get_ns() };
	struct skb_seq_state pieces;
	int count = 0;

	received.ce = ina_receive_addresses(skb, &received.from, &received.to);
	skb_prepare_seq_read(skb, 0, skb->len, &pieces);
	do {
		u32 size = min(segment, skb->len - isk->input_at);

		ina_receive_datagram(isk, &pieces, isk->input_at, size,
				     &received);
		isk->input_at += size;
		count++;
	} while (isk->input_at < skb->len && !ina_receive_must_unlock(isk));
	skb_abort_seq_read(&pieces);
	if (isk->input_at == skb->len) {
		isk->input = NULL;
		consume_skb(skb);
	}
	return count;
}

/* Goes on with isk->input, or with the next skb. Returns 0 if there is none. */
static int ina_receive_next(struct ina_sock *isk)
{
	struct sk_buff *skb;
	int err;

	if (isk->input)
		return ina_receive_take(isk);
	skb = skb_recv_udp(isk->udp->sk, MSG_DONTWAIT, &err);
	if (!skb)
		return 0;
	/* UDP leaves this to the reader. ina's own check omits the addresses. */
	if (udp_lib_checksum_complete(skb)) {
		if (ina_owner_running(isk))
			ina_host_count_malformed(isk->host);
		kfree_skb_reason(skb, SKB_DROP_REASON_UDP_CSUM);
		return 1;
	}
	isk->input = skb;
	isk->input_at = 0;
	return ina_receive_take(isk);
}

/*
 * Takes datagrams for as long as the lock may be kept, and counts them in @done.
 * Once there are no more, or @budget is reached, it sends and returns false.
 */
static bool ina_receive_unlock(struct ina_sock *isk, int *done, int budget)
	__releases(&isk->lock)
{
	bool more;

	do {
		int count = ina_receive_next(isk);

		*done += count;
		more = count && *done < budget;
	} while (more && !ina_receive_must_unlock(isk));
	if (more && !isk->host->reply_due)
		ina_owner_unlock(isk);
	else
		ina_owner_run_unlock(isk);
	return more;
}

static int ina_receive_poll(struct napi_struct *napi, int budget)
{
	struct ina_sock *isk = container_of(napi, struct ina_sock, napi);
	int done = 0;

	do {
		if (!ina_owner_trylock(isk)) {
			queue_work(ina_workqueue, &isk->receive_work);
			break;
		}
		__acquire(&isk->lock);
	} while (ina_receive_unlock(isk, &done, budget));
	if (done >= budget)
		return budget;
	napi_complete_done(napi, done);
	return done;
}

static void ina_receive_work(struct work_struct *work)
{
	struct ina_sock *isk =
		container_of(work, struct ina_sock, receive_work);
	int done = 0;

	do {
		ina_owner_lock(isk);
	} while (ina_receive_unlock(isk, &done, NAPI_POLL_WEIGHT));
	if (done >= NAPI_POLL_WEIGHT)
		queue_work(ina_workqueue, work);
}

static void ina_receive_ready(struct sock *sk)
{
	struct ina_sock *isk;

	rcu_read_lock();
	isk = rcu_dereference_sk_user_data(sk);
	if (isk)
		napi_schedule(&isk->napi);
	rcu_read_unlock();
}

void ina_receive_start(struct ina_sock *isk)
{
	struct sock *sk = isk->udp->sk;

	lockdep_assert_held(&ina_mutex);
	INIT_WORK(&isk->receive_work, ina_receive_work);
	sock_set_rcvbuf(sk, INA_RECEIVE_BYTES);
#ifdef CONFIG_NET_RX_BUSY_POLL
	WRITE_ONCE(sk->sk_ll_usec, 0);
#endif
	sk->sk_allocation = GFP_ATOMIC;
	set_bit(NAPI_STATE_NO_BUSY_POLL, &isk->napi.state);
	netif_napi_add(ina_napi_device, &isk->napi, ina_receive_poll);
	napi_enable(&isk->napi);
	rcu_assign_sk_user_data(sk, isk);
	WRITE_ONCE(sk->sk_data_ready, ina_receive_ready);
}

void ina_receive_stop(struct ina_sock *isk)
{
	rcu_assign_sk_user_data(isk->udp->sk, NULL);
	napi_disable(&isk->napi);
	mutex_lock(&ina_mutex);
	__netif_napi_del(&isk->napi);
	mutex_unlock(&ina_mutex);
	/* For ina_receive_ready(), and for the end of the last poll. */
	synchronize_net();
	cancel_work_sync(&isk->receive_work);
	kfree_skb(isk->input);
}

int __init ina_receive_init(void)
{
	ina_napi_device = alloc_netdev_dummy(0);
	return ina_napi_device ? 0 : -ENOMEM;
}

void ina_receive_exit(void)
{
	ina_free_netdev_dummy(ina_napi_device);
}
