// SPDX-License-Identifier: GPL-2.0
/* connect(): from a job and a rank to a flow that is open. */
#include <linux/random.h>
#include <net/ip.h>

#include "connect.h"
#include "flow/flows.h"
#include "flow/lock.h"
#include "flow/output.h"
#include "flow/pages.h"
#include "flow/state.h"
#include "jobs.h"
#include "settings.h"
#include "sock.h"
#include "udp/address.h"
#include "udp/routes.h"

static int ina_connect_find_job(struct ina_sock *isk, u32 id,
				struct ina_tunables *tune)
{
	const struct ina_admin_job *admin = ina_jobs_find(ina_net(isk), id);

	*tune = isk->tune;
	isk->routes = (struct ina_routes){};
	isk->reducers.given = false;
	isk->tenancy = (struct ina_tenancy_attrs){};
	if (!admin && !isk->has_job)
		return ina_call_error(
			isk, -ENOENT,
			"no administrator has made job %u; describe it with INA_JOB",
			id);
	if (!admin)
		return 0;
	if (!uid_eq(admin->uid, isk->uid))
		return ina_call_error(
			isk, -EACCES,
			"job %u belongs to another user; choose another number",
			id);
	if (!isk->has_job)
		isk->job = admin->job;
	isk->routes = admin->settings.routes;
	isk->reducers = admin->settings.reducers;
	isk->tenancy = admin->tenancy;
	ina_settings_tune(&admin->settings, tune);
	/* The defaults may have changed since the job was checked. */
	tune->window_min = min(tune->window_min, tune->window_max);
	return 0;
}

static int ina_connect_as_root(struct ina_sock *isk)
{
	u16 port = ntohs(isk->job.root.port);
	struct net *net = ina_net(isk);

	isk->local = isk->job.root;
	if (inet_port_requires_bind_service(net, port) &&
	    !ns_capable(net->user_ns, CAP_NET_BIND_SERVICE))
		return ina_call_error(
			isk, -EACCES,
			"UDP port %u needs privilege; give the root a higher one",
			port);
	return 0;
}

static int ina_connect_to_root(struct ina_sock *isk)
{
	char root[INA_ADDR_TEXT];
	struct ina_addr source;
	u32 route_mtu;
	int err;

	ina_addr_print(&isk->job.root, root);
	err = ina_route_mtu(isk, &isk->job.root, &source, &route_mtu);
	if (err == -EAFNOSUPPORT)
		return ina_call_error(
			isk, err, "rank 0 is at %s, and this host has no IPv6",
			root);
	if (err)
		return ina_call_error(
			isk, err, "no route to rank 0 at %s%s", root,
			isk->ifindex ? " by the bound device" : "");
	if (!ina_host_limit_mtu(isk->host, route_mtu))
		return ina_call_error(
			isk, -EMSGSIZE,
			"the route to rank 0 at %s has an MTU of %u, and ina needs %u",
			root, route_mtu,
			ina_overhead(isk->v4) + INA_PAYLOAD_MIN);
	isk->local = source;
	return 0;
}

static int ina_connect_prepare(struct ina_sock *isk,
			       const struct sockaddr_ina *addr,
			       const struct ina_tunables *tune)
{
	const struct ina_host_entropy entropy = {
		.nonce = get_random_u64(),
		.token = get_random_u64(),
		.first_seq = get_random_u32(),
	};

	if (addr->rank >= isk->job.size)
		return ina_call_error(isk, -EINVAL,
				      "rank %u is not in a job of %u ranks",
				      addr->rank, isk->job.size);
	if (!isk->job.root.port)
		isk->job.root.port =
			htons(ina_root_port(&isk->tune, addr->job));
	isk->v4 = ina_addr_is_v4(&isk->job.root);
	isk->ifindex = READ_ONCE(isk->sk.sk_bound_dev_if);
	isk->local = (struct ina_addr){};
	ina_host_prepare(isk->host, &isk->job, addr->job, addr->rank, &entropy);
	/* The lookup of the route to rank 0 needs the flow's DSCP. */
	ina_host_tune(isk->host, tune);
	if (addr->rank)
		return ina_connect_to_root(isk);
	return isk->job.size > 1 ? ina_connect_as_root(isk) : 0;
}

/* A socket that fails here is as it was, and can try again. */
static int ina_connect_begin(struct ina_sock *isk,
			     const struct sockaddr_ina *addr)
{
	struct ina_job job = isk->job;
	struct ina_tunables tune;
	int err = ina_pages_get(isk);

	if (err)
		return err;
	mutex_lock(&ina_mutex);
	err = ina_connect_find_job(isk, addr->job, &tune);
	err = err ?: ina_connect_prepare(isk, addr, &tune);
	err = err ?: ina_flows_add(isk);
	if (err) {
		mutex_unlock(&ina_mutex);
		isk->job = job;
		ina_pages_put(isk);
		return err;
	}
	ina_owner_lock(isk);
	ina_host_connect(isk->host, &tune, ktime_get_ns());
	isk->connected = true;
	*isk->error_text = '\0';
	ina_owner_run_unlock(isk);
	mutex_unlock(&ina_mutex);
	return 0;
}

static int ina_connect_attempt(struct ina_sock *isk, void *unused)
{
	int err = -EAGAIN;

	spin_lock_bh(&isk->lock);
	if (isk->opened)
		err = 0;
	else if (ina_owner_state(isk) == INA_STATE_FAILED)
		err = ina_sock_errno(isk);
	spin_unlock_bh(&isk->lock);
	return err;
}

static int ina_connect_locked(struct socket *sock,
			      const struct sockaddr_ina *addr, int flags)
{
	struct ina_sock *isk = ina_sk(sock->sk);
	int err, unfinished = -EALREADY;

	if (sock->state == SS_CONNECTED)
		return ina_call_error(isk, -EISCONN,
				      "the socket is connected already");
	if (sock->state == SS_UNCONNECTED) {
		err = ina_connect_begin(isk, addr);
		if (err)
			return err;
		sock->state = SS_CONNECTING;
		unfinished = -EINPROGRESS;
	}
	err = ina_sock_wait(isk, sock_sndtimeo(sock->sk, flags & O_NONBLOCK),
			    ina_connect_attempt, NULL);
	if (!err)
		sock->state = SS_CONNECTED;
	return err == -EAGAIN ? unfinished : err;
}

int ina_connect(struct socket *sock, ina_sockaddr *uaddr, int len, int flags)
{
	const struct sockaddr_ina *addr = (struct sockaddr_ina *)uaddr;
	struct ina_sock *isk = ina_sk(sock->sk);
	int err;

	if (len < (int)sizeof(*addr))
		return ina_call_error(
			isk, -EINVAL,
			"the address is not a struct sockaddr_ina");
	if (addr->family != AF_INA)
		return ina_call_error(isk, -EAFNOSUPPORT,
				      "the address's family is not AF_INA");
	lock_sock(sock->sk);
	err = ina_connect_locked(sock, addr, flags);
	release_sock(sock->sk);
	return err;
}
