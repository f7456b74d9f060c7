// SPDX-License-Identifier: GPL-2.0
/*
 * Responders: UDP ports that answer liveness probes for a process, see
 * core/members/liveness.h. The answer is INA_BOUNCE_EXISTS while an AF_INA
 * socket has its file, and for a while afterwards INA_BOUNCE_ENDED. It is as
 * long as its probe.
 *
 * The AF_INA socket points to its responder in sk_user_data, under lock_sock().
 * One that lingers is in ina_lingering, under ina_lingering_mutex, and holds its
 * network namespace but not the module.
 */
#include <linux/in6.h>
#include <linux/workqueue.h>
#include <net/ipv6.h>
#include <net/sock.h>

#include <core/members/wire.h>

#include "responder.h"

/*
 * Lingering responders are charged to no user, so beyond this many the oldest is
 * freed.
 */
#define INA_LINGERING_MAX 64

struct ina_responder {
	struct list_head link;
	struct socket *udp;
	struct wait_queue_entry wait;
	struct work_struct work;
	unsigned long expires;
	bool ended;
};

union ina_responder_name {
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
};

static void ina_responders_expire(struct work_struct *work);

static DEFINE_MUTEX(ina_lingering_mutex);
static LIST_HEAD(ina_lingering);
static unsigned int ina_lingering_count;
static DECLARE_DELAYED_WORK(ina_expiry, ina_responders_expire);

static void ina_responder_bounce(struct work_struct *work)
{
	struct ina_responder *responder =
		container_of(work, struct ina_responder, work);
	union ina_responder_name from;
	struct ina_members_msg probe;
	struct kvec vec = { &probe, sizeof(probe) };
	struct msghdr in = { .msg_name = &from };
	struct msghdr out = { .msg_name = &from, .msg_flags = MSG_DONTWAIT };
	int size = kernel_recvmsg(responder->udp, &in, &vec, 1, sizeof(probe),
				  MSG_DONTWAIT | MSG_TRUNC);

	if (size < 0)
		return;
	out.msg_namelen = in.msg_namelen;
	if (ina_members_bounce(&probe, size,
			       READ_ONCE(responder->ended) ? INA_BOUNCE_ENDED :
							     INA_BOUNCE_EXISTS))
		kernel_sendmsg(responder->udp, &out, &vec, 1, sizeof(probe));
	schedule_work(work);
}

static int ina_responder_wake(struct wait_queue_entry *wait, unsigned int mode,
			      int flags, void *key)
{
	schedule_work(&container_of(wait, struct ina_responder, wait)->work);
	return 0;
}

static void ina_responder_free(struct ina_responder *responder)
{
	remove_wait_queue(&responder->udp->wq.wait, &responder->wait);
	cancel_work_sync(&responder->work);
	sock_release(responder->udp);
	kfree(responder);
}

/* The socket is made and bound with the caller's own rights. */
static int ina_responder_bind(struct socket **udp, const struct ina_addr *addr,
			      int ifindex)
{
	bool v4 = addr->ip[2] == htonl(0xffff);
	union ina_responder_name name = {};
	int err;

	if (addr->ip[0] || addr->ip[1] || addr->ip[3] || !addr->port ||
	    (addr->ip[2] && !v4))
		return -EINVAL;
	name.v4.sin_family = v4 ? AF_INET : AF_INET6;
	name.v4.sin_port = addr->port;
	err = sock_create(name.v4.sin_family, SOCK_DGRAM, IPPROTO_UDP, udp);
	if (err)
		return err;
	(*udp)->sk->sk_ipv6only = !v4;
	(*udp)->sk->sk_bound_dev_if = ifindex;
	err = kernel_bind(*udp, (void *)&name,
			  v4 ? sizeof(name.v4) : sizeof(name.v6));
	if (err)
		sock_release(*udp);
	return err;
}

int ina_responder_set(struct sock *sk, sockptr_t value, unsigned int len)
{
	struct ina_responder *responder = sk->sk_user_data;
	struct ina_addr addr;
	int err;

	if (responder && !len) {
		sk->sk_user_data = NULL;
		ina_responder_free(responder);
		return 0;
	}
	if (responder || len != sizeof(addr))
		return -EINVAL;
	if (copy_from_sockptr(&addr, value, sizeof(addr)))
		return -EFAULT;
	responder = kzalloc(sizeof(*responder), GFP_KERNEL_ACCOUNT);
	if (!responder)
		return -ENOMEM;
	err = ina_responder_bind(&responder->udp, &addr, sk->sk_bound_dev_if);
	if (err) {
		kfree(responder);
		return err;
	}
	INIT_WORK(&responder->work, ina_responder_bounce);
	init_waitqueue_func_entry(&responder->wait, ina_responder_wake);
	add_wait_queue(&responder->udp->wq.wait, &responder->wait);
	sk->sk_user_data = responder;
	return 0;
}

/* Frees those that have expired, and the oldest beyond @most. */
static void ina_responders_trim(unsigned int most)
{
	struct ina_responder *oldest, *next;

	mutex_lock(&ina_lingering_mutex);
	list_for_each_entry_safe(oldest, next, &ina_lingering, link) {
		long left = oldest->expires - jiffies;

		if (ina_lingering_count <= most && left > 0) {
			schedule_delayed_work(&ina_expiry, left);
			break;
		}
		list_del(&oldest->link);
		ina_lingering_count--;
		ina_responder_free(oldest);
	}
	mutex_unlock(&ina_lingering_mutex);
}

static void ina_responders_expire(struct work_struct *work)
{
	ina_responders_trim(INA_LINGERING_MAX);
}

void ina_responder_release(struct sock *sk)
{
	struct ina_responder *responder = sk->sk_user_data;

	if (!responder)
		return;
	sk->sk_user_data = NULL;
	WRITE_ONCE(responder->ended, true);
	responder->expires =
		jiffies + msecs_to_jiffies(INA_RESPONDER_LINGER_MS);
	mutex_lock(&ina_lingering_mutex);
	list_add_tail(&responder->link, &ina_lingering);
	ina_lingering_count++;
	mutex_unlock(&ina_lingering_mutex);
	ina_responders_trim(INA_LINGERING_MAX);
}

void ina_responders_exit(void)
{
	ina_responders_trim(0);
	cancel_delayed_work_sync(&ina_expiry);
}
