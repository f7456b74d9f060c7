// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * inad reflects the liveness probes (core/members/) that come to a process's UDP
 * socket: with INA_BOUNCE_EXISTS while the process's connection is open, and with
 * INA_BOUNCE_ENDED for a while after. The socket is the user's own, and a reply is
 * no longer than its probe.
 */
#include <errno.h>
#include <unistd.h>

#include <core/members/wire.h>
#include <inad/connection/connection.h>
#include <inad/connection/passed_fd.h>
#include <util/must.h>
#include <util/net/datagram.h>

#include "responder.h"

/* The most responders of ended processes. They count against no user's limit. */
#define LINGERING_MAX 64

struct responder {
	TAILQ_ENTRY(responder) link;
	struct ina_watch watch;
	struct ina_timer timer;
	struct ina_watch_group
		*group; /* its user's; NULL once the process has ended */
	bool released, drained;
};

static TAILQ_HEAD(, responder) lingering = TAILQ_HEAD_INITIALIZER(lingering);
static u32 lingering_count;

static void bounce(struct ina_watch *watch)
{
	struct responder *responder =
		container_of(watch, struct responder, watch);
	union ina_sockaddr from;
	socklen_t length = sizeof(from);
	struct ina_members_msg msg;
	ssize_t size = recvfrom(watch->fd, &msg, sizeof(msg),
				MSG_DONTWAIT | MSG_TRUNC, &from.any, &length);

	/* A shut-down socket is always readable, so poll by edge after a failed read. */
	if (responder->drained != (size < 0))
		ina_group_watch(responder->group, watch,
				size < 0 ? EPOLLIN | EPOLLET : EPOLLIN);
	responder->drained = size < 0;
	if (ina_members_bounce(&msg, size,
			       responder->group ? INA_BOUNCE_EXISTS :
						  INA_BOUNCE_ENDED))
		sendto(watch->fd, &msg, size, MSG_DONTWAIT | MSG_NOSIGNAL,
		       &from.any, length);
}

static void free_responder(struct responder *responder)
{
	close(responder->watch.fd);
	free(responder);
}

static void end_lingering(struct ina_timer *timer)
{
	struct responder *responder =
		container_of(timer, struct responder, timer);

	ina_timer_stop(timer);
	ina_group_unwatch(responder->group, &responder->watch);
	TAILQ_REMOVE(&lingering, responder, link);
	lingering_count--;
	free_responder(responder);
}

static void connection_ended(void *service)
{
	struct responder *responder = service;

	ina_group_unwatch(responder->group, &responder->watch);
	if (responder->released) {
		free_responder(responder);
		return;
	}
	if (lingering_count == LINGERING_MAX)
		end_lingering(&TAILQ_FIRST(&lingering)->timer);
	TAILQ_INSERT_TAIL(&lingering, responder, link);
	lingering_count++;
	responder->group = NULL;
	responder->drained = false;
	ina_group_watch(NULL, &responder->watch, EPOLLIN);
	responder->timer.fire = end_lingering;
	ina_timer_by(&responder->timer,
		     ina_now_ns() + INA_RESPONDER_LINGER_MS * INA_MS);
}

static void serve(struct ina_watch *watch)
{
	struct connection *connection =
		container_of(watch, struct connection, watch);
	struct responder *responder = connection->service;
	u32 type = 0;
	ssize_t size = passed_receive(watch->fd, &type, sizeof(type), NULL);

	/* If the client closed without reading, ECONNRESET precedes its last message. */
	if (size == -EAGAIN || size == -ECONNRESET)
		return;
	responder->released = size > 0;
	connection_close(connection);
}

void responder_open(struct connection *connection, int *udp)
{
	u32 type = INA_AGENT_RESPOND;
	struct responder *responder;

	if (!ina_socket_is_udp(*udp)) {
		connection_close(connection);
		return;
	}
	responder = must_alloc(1, sizeof(*responder));
	responder->watch = (struct ina_watch){ *udp, bounce };
	*udp = -1;
	responder->group = &connection->user->group;
	ina_group_watch(responder->group, &responder->watch, EPOLLIN);
	connection->service = responder;
	connection->end_service = connection_ended;
	connection_keep(connection, serve);
	send(connection->watch.fd, &type, sizeof(type), MSG_NOSIGNAL);
}
