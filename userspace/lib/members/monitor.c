// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The monitor's thread, and its start and end. */
#include <errno.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "messages.h"
#include "monitor.h"
#include "probes.h"
#include "util/macros.h"
#include "util/net/icmp.h"
#include "util/private_fd.h"
#include "util/text.h"

/* The most datagrams that are received while the lock is held once. */
#define BATCH 64

static LIST_HEAD(, ina_monitor) monitors;

static struct ina_membership *find_membership(struct ina_monitor *monitor,
					      u64 id)
{
	struct ina_membership *ms;

	LIST_FOREACH(ms, &monitor->memberships, link)
		if (ms->id == id)
			break;
	return ms;
}

static void handle_datagram(struct ina_monitor *monitor,
			    struct ina_members_packet *packet, size_t size,
			    const struct ina_addr *from)
{
	struct ina_members_msg *msg = &packet->msg;
	struct ina_membership *ms;

	if (size < sizeof(*msg))
		return;
	ms = find_membership(monitor, msg->bounce ? msg->from_id : msg->to_id);
	if (ms && msg->bounce)
		ina_membership_receive_bounce(ms, packet, size, msg->bounce);
	else if (ms)
		ina_membership_receive(ms, packet, size);
	else if (ina_members_bounce(msg, size, INA_BOUNCE_ENDED))
		ina_monitor_send(monitor, msg, size, from);
}

static void receive(struct ina_monitor *monitor)
{
	struct ina_members_packet packet;
	union ina_sockaddr name;
	struct ina_addr from;

	for (int i = 0; i < BATCH; i++) {
		socklen_t length = sizeof(name);
		ssize_t size = recvfrom(monitor->udp, &packet, sizeof(packet),
					MSG_DONTWAIT, &name.any, &length);

		if (size < 0)
			return;
		from = ina_addr_from_socket(&name);
		handle_datagram(monitor, &packet, size, &from);
	}
}

static void handle_icmp_error(struct ina_monitor *monitor)
{
	struct ina_members_packet quoted;
	struct ina_membership *ms;
	struct ina_addr to;
	ssize_t size =
		ina_icmp_take(monitor->udp, &quoted, sizeof(quoted), &to);

	if (size < (ssize_t)sizeof(quoted.msg))
		return;
	ms = find_membership(monitor, quoted.msg.from_id);
	if (!ms || quoted.msg.bounce)
		return;
	/* A responder's closed port shows only that inad has gone, not its host. */
	ina_membership_receive_bounce(
		ms, &quoted, size,
		to.port == ms->contact[quoted.msg.to].addr.port ?
			INA_BOUNCE_REFUSED :
			INA_BOUNCE_EXISTS);
}

static void tick(struct ina_monitor *monitor)
{
	struct ina_membership *ms;
	u64 ticks;

	if (read(monitor->timer, &ticks, sizeof(ticks)) < 0)
		return;
	monitor->ticking = false;
	LIST_FOREACH(ms, &monitor->memberships, link)
		if (ina_membership_tick(ms))
			ina_monitor_wake(monitor);
}

static void *run(void *arg)
{
	struct ina_monitor *monitor = arg;
	struct ina_responder *responder = &monitor->responder;

	pthread_mutex_lock(&ina_monitor_lock);
	while (!monitor->stop) {
		int wait = ina_responder_retry(responder, &monitor->network);
		struct pollfd fds[] = {
			{ .fd = monitor->udp, .events = POLLIN },
			{ .fd = monitor->timer, .events = POLLIN },
			{ .fd = responder->by_inad ? responder->holder : -1,
			  .events = POLLIN },
		};

		pthread_mutex_unlock(&ina_monitor_lock);
		poll(fds, ARRAY_SIZE(fds), wait);
		pthread_mutex_lock(&ina_monitor_lock);
		/*
		 * Receive before reading ICMP errors: a rank sends its leave
		 * before its port closes.
		 */
		if (fds[0].revents)
			receive(monitor);
		if (fds[0].revents & POLLERR)
			handle_icmp_error(monitor);
		if (fds[1].revents)
			tick(monitor);
		if (fds[2].revents)
			ina_responder_serve(responder);
	}
	pthread_mutex_unlock(&ina_monitor_lock);
	return NULL;
}

static void free_monitor(struct ina_monitor *monitor)
{
	struct ina_membership *ms;

	while ((ms = LIST_FIRST(&monitor->memberships))) {
		LIST_REMOVE(ms, link);
		free(ms);
	}
	ina_responder_close(&monitor->responder);
	ina_fd_close(&monitor->udp);
	ina_fd_close(&monitor->timer);
	free(monitor);
}

static int start(struct ina_monitor *monitor, const struct ina_env *env,
		 char *error)
{
	const struct ina_tunables *tune = &env->tune;
	int err;

	monitor->udp =
		ina_monitor_socket(&monitor->network, tune, &monitor->port);
	if (monitor->udp == -EADDRINUSE)
		return ina_explain(
			error, monitor->udp,
			"no UDP port from %u to %u is free for liveness probes; the tunables port_min and port_max set the range",
			ina_first_rank_port(tune), tune->port_max);
	if (monitor->udp < 0)
		return ina_explain(
			error, monitor->udp,
			"cannot open a UDP socket for liveness probes: %s",
			strerror(-monitor->udp));
	ina_icmp_enable(monitor->udp, monitor->network.v4, true);
	monitor->timer = ina_fd_keep(
		timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK));
	if (monitor->timer < 0)
		return ina_explain(error, -errno, "cannot make a timer: %s",
				   strerror(errno));
	ina_responder_open(&monitor->responder, env, &monitor->network);
	err = ina_thread_start(&monitor->thread, "ina-monitor",
			       &env->config.affinity, run, monitor);
	if (err)
		return ina_explain(error, -err, "cannot start a thread: %s",
				   strerror(err));
	return 0;
}

static int create(const struct ina_env *env,
		  const struct ina_monitor_network *network,
		  struct ina_monitor **out, char *error)
{
	struct ina_monitor *monitor = calloc(1, sizeof(*monitor));
	int err;

	if (!monitor)
		return ina_explain(error, -ENOMEM, "out of memory");
	monitor->pid = getpid();
	memcpy(&monitor->network, network, sizeof(*network));
	monitor->timer = -1;
	monitor->responder.holder = -1;
	err = start(monitor, env, error);
	if (err) {
		free_monitor(monitor);
		return err;
	}
	LIST_INSERT_HEAD(&monitors, monitor, link);
	*out = monitor;
	return 0;
}

static bool serves(const struct ina_monitor *monitor,
		   const struct ina_monitor_network *network)
{
	const struct ina_monitor_network *own = &monitor->network;

	return monitor->pid == getpid() &&
	       own->namespace == network->namespace && own->v4 == network->v4 &&
	       own->loopback == network->loopback &&
	       !strcmp(own->ifname, network->ifname);
}

int ina_monitor_get(const struct ina_env *env,
		    const struct ina_monitor_network *network,
		    struct ina_monitor **out, char error[INA_ERROR_BYTES])
{
	struct ina_monitor *monitor;
	int err = 0;

	pthread_mutex_lock(&ina_monitor_lock);
	LIST_FOREACH(monitor, &monitors, link)
		if (serves(monitor, network))
			break;
	if (!monitor)
		err = create(env, network, &monitor, error);
	if (monitor)
		monitor->users++;
	pthread_mutex_unlock(&ina_monitor_lock);
	*out = monitor;
	return err;
}

struct ina_monitor *ina_monitor_hold(struct ina_monitor *monitor,
				     const struct ina_membership *ms)
{
	if (!monitor && !ms)
		return NULL;
	monitor = monitor ?: ms->monitor;
	pthread_mutex_lock(&ina_monitor_lock);
	monitor->users++;
	pthread_mutex_unlock(&ina_monitor_lock);
	return monitor;
}

void ina_monitor_put(struct ina_monitor *monitor)
{
	bool last;

	pthread_mutex_lock(&ina_monitor_lock);
	last = !--monitor->users;
	if (last) {
		LIST_REMOVE(monitor, link);
		monitor->stop = true;
		ina_monitor_set_timer(monitor, 1);
	}
	pthread_mutex_unlock(&ina_monitor_lock);
	if (!last)
		return;
	pthread_join(monitor->thread, NULL);
	free_monitor(monitor);
}
