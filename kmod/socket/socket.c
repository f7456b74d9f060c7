// SPDX-License-Identifier: GPL-2.0
/* The AF_INA family, and the calls that begin, watch and end a socket. */
#define pr_fmt(format) KBUILD_MODNAME ": " format

#include <linux/module.h>
#include <linux/poll.h>

#include "connect.h"
#include "flow/flows.h"
#include "flow/lock.h"
#include "flow/output.h"
#include "flow/owner.h"
#include "flow/pages.h"
#include "flow/state.h"
#include "message.h"
#include "option.h"
#include "responder.h"
#include "settings.h"
#include "sock.h"
#include "socket.h"
#include "users.h"

/* What a flow may have in the host's queues: 160 us at 100 Gbit/s. */
#define INA_SEND_BYTES SZ_2M

static __poll_t ina_poll(struct file *file, struct socket *sock,
			 poll_table *wait)
{
	struct ina_sock *isk = ina_sk(sock->sk);
	__poll_t mask = 0;
	u32 state;

	sock_poll_wait(file, sock, wait);
	spin_lock_bh(&isk->lock);
	state = ina_owner_state(isk);
	if (state == INA_STATE_NEW)
		mask = EPOLLOUT | EPOLLWRNORM | EPOLLHUP;
	else if (state == INA_STATE_OPEN)
		mask = ina_message_poll(isk);
	else if (state > INA_STATE_OPEN)
		mask = EPOLLIN | EPOLLRDNORM | EPOLLRDHUP | EPOLLOUT |
		       EPOLLWRNORM | EPOLLHUP;
	if (READ_ONCE(isk->sk.sk_err))
		mask |= EPOLLERR;
	spin_unlock_bh(&isk->lock);
	return mask;
}

/* A socket's peer is rank 0. */
static int ina_getname(struct socket *sock, struct sockaddr *uaddr, int peer)
{
	struct sockaddr_ina *addr = (struct sockaddr_ina *)uaddr;
	struct ina_sock *isk = ina_sk(sock->sk);
	int ret = sizeof(*addr);

	*addr = (struct sockaddr_ina){ .family = AF_INA };
	spin_lock_bh(&isk->lock);
	if (peer && ina_owner_state(isk) != INA_STATE_OPEN) {
		ret = -ENOTCONN;
	} else if (isk->connected) {
		addr->job = isk->host->hs.id;
		addr->rank = peer ? 0 : isk->host->hs.rank;
	}
	spin_unlock_bh(&isk->lock);
	return ret;
}

static int ina_shutdown(struct socket *sock, int how)
{
	struct ina_sock *isk = ina_sk(sock->sk);

	if (how != SHUT_WR && how != SHUT_RDWR)
		return ina_call_error(
			isk, how == SHUT_RD ? -EOPNOTSUPP : -EINVAL,
			"shutdown() takes SHUT_WR to leave the job, or SHUT_RDWR to abort it");
	ina_owner_lock(isk);
	if (!isk->connected) {
		ina_owner_unlock(isk);
		return ina_call_error(isk, -ENOTCONN, "call connect() first");
	}
	if (how == SHUT_RDWR)
		ina_owner_end(isk, true);
	else
		isk->closing = true;
	ina_owner_run_unlock(isk);
	isk->sk.sk_state_change(&isk->sk);
	return 0;
}

static void ina_uncount(struct ina_user *user)
{
	mutex_lock(&ina_mutex);
	ina_user_give(user, INA_LIMIT_SOCKETS, 1);
	mutex_unlock(&ina_mutex);
}

static int ina_release(struct socket *sock)
{
	struct sock *sk = sock->sk;
	struct ina_sock *isk;

	if (!sk)
		return 0;
	isk = ina_sk(sk);
	sock_orphan(sk);
	sock->sk = NULL;
	if (isk->connected) {
		ina_owner_lock(isk);
		isk->released_at = ktime_get_ns();
		ina_owner_end(isk, false);
		ina_owner_run_unlock(isk);
		ina_pages_put(isk);
	}
	ina_responder_release(sk);
	ina_uncount(isk->user);
	sock_put(sk);
	return 0;
}

static void ina_destruct(struct sock *sk)
{
	struct ina_sock *isk = ina_sk(sk);

	memzero_explicit(&isk->job, sizeof(isk->job));
	kvfree_sensitive(isk->host, sizeof(*isk->host));
	put_pid(isk->pid);
}

static const struct proto_ops ina_ops = {
	.family = PF_INA,
	.owner = THIS_MODULE,
	.release = ina_release,
	.bind = sock_no_bind,
	.connect = ina_connect,
	.socketpair = sock_no_socketpair,
	.accept = sock_no_accept,
	.getname = ina_getname,
	.poll = ina_poll,
	.ioctl = sock_no_ioctl,
	.listen = sock_no_listen,
	.shutdown = ina_shutdown,
	.setsockopt = ina_setsockopt,
	.getsockopt = ina_getsockopt,
	.sendmsg = ina_sendmsg,
	.recvmsg = ina_recvmsg,
	.mmap = ina_mmap,
};

static struct proto ina_proto = {
	.name = "INA",
	.owner = THIS_MODULE,
	.obj_size = sizeof(struct ina_sock),
};

static int ina_create(struct net *net, struct socket *sock, int protocol,
		      int kern)
{
	struct ina_tunables tune;
	struct sock *sk = NULL;
	struct ina_host *host;
	struct ina_user *user;
	struct ina_sock *isk;

	if (sock->type != SOCK_SEQPACKET)
		return -ESOCKTNOSUPPORT;
	if (protocol)
		return -EPROTONOSUPPORT;
	/* A kernel socket would not hold its namespace while it lingers. */
	if (kern)
		return -EOPNOTSUPP;
	mutex_lock(&ina_mutex);
	user = ina_user_take_socket();
	tune = ina_defaults;
	mutex_unlock(&ina_mutex);
	if (IS_ERR(user))
		return PTR_ERR(user);
	host = kvzalloc(sizeof(*host), GFP_KERNEL_ACCOUNT);
	if (host)
		sk = sk_alloc(net, PF_INA, GFP_KERNEL_ACCOUNT, &ina_proto,
			      false);
	if (!sk) {
		kvfree(host);
		ina_uncount(user);
		return -ENOMEM;
	}
	sock->ops = &ina_ops;
	sock->state = SS_UNCONNECTED;
	sock_init_data(sock, sk);
	sk->sk_destruct = ina_destruct;
	sk->sk_sndbuf = INA_SEND_BYTES;

	isk = ina_sk(sk);
	isk->host = host;
	isk->uid = current_euid();
	isk->user = user;
	isk->tune = tune;
	isk->tune.ring_bytes = PAGE_ALIGN(tune.ring_bytes);
	spin_lock_init(&isk->lock);
	ina_owner_init(isk);
	ina_output_init(isk);
	INIT_WORK(&isk->retire_work, ina_flows_retire);
	return 0;
}

static const struct net_proto_family ina_family = {
	.family = PF_INA,
	.create = ina_create,
	.owner = THIS_MODULE,
};

int __init ina_socket_init(void)
{
	/* A socket takes several pages, so a slab cache would save nothing. */
	int err = proto_register(&ina_proto, false);

	if (err)
		return err;
	err = sock_register(&ina_family);
	if (err) {
		pr_err("another module has address family %d\n", AF_INA);
		proto_unregister(&ina_proto);
	}
	return err;
}

void ina_socket_exit(void)
{
	sock_unregister(PF_INA);
	ina_responders_exit();
	/* Some socket options make a socket's freeing wait for RCU. */
	rcu_barrier();
	proto_unregister(&ina_proto);
}
