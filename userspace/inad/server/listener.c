// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <unistd.h>

#include "listener.h"
#include "inad/log/log.h"
#include "util/net/datagram.h"

#define ACCEPT_PAUSE (100 * INA_MS)
/* All users share a Unix socket's backlog, so none must wait there for long. */
#define LOCAL_BATCH 256

static void resume(struct timer *timer)
{
	watch_for(&container_of(timer, struct listener, pause)->watch, EPOLLIN);
}

/* Returns the family of the connection, or -1 if there was none. */
static int accept_one(struct listener *listener)
{
	socklen_t length = sizeof(union ina_sockaddr);
	union ina_sockaddr name = {};
	struct ina_addr from;
	int fd = accept4(listener->watch.fd, &name.any, &length,
			 SOCK_NONBLOCK | SOCK_CLOEXEC);

	if (fd >= 0) {
		from = ina_addr_from_socket(&name);
		listener->take(fd, &from);
		return name.any.sa_family;
	}
	if (errno != EAGAIN && errno != ECONNABORTED) {
		complain("cannot accept a connection: %s", strerror(errno));
		watch_for(&listener->watch, 0);
		timer_by(&listener->pause, ina_now_ns() + ACCEPT_PAUSE);
	}
	return -1;
}

/* Over TCP one at a time, so that each is read before others take its seat. */
static void accept_some(struct watch *watch)
{
	struct listener *listener = container_of(watch, struct listener, watch);

	for (u32 i = 0; i < LOCAL_BATCH; i++)
		if (accept_one(listener) != AF_UNIX)
			break;
}

void listener_start(struct listener *listener, int fd)
{
	listener->watch = (struct watch){ fd, accept_some };
	listener->pause.fire = resume;
	resume(&listener->pause);
}

int listener_start_tcp(struct listener *listener, int family,
		       const struct ina_addr *addr)
{
	int fd = socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	union ina_sockaddr name;
	int error;

	if (fd < 0)
		return -errno;
	ina_socket_set(fd, SOL_SOCKET, SO_REUSEADDR, 1);
	if (listener->both_families)
		ina_socket_set(fd, SOL_IPV6, IPV6_V6ONLY, 0);
	if (!bind(fd, &name.any, ina_addr_to_family(addr, family, &name)) &&
	    !listen(fd, SOMAXCONN)) {
		listener_start(listener, fd);
		return 0;
	}
	error = -errno;
	close(fd);
	return error;
}

static u32 dispensability(const struct room *room, const struct seat *seat)
{
	return tally_of(&room->by_address, &seat->from) +
	       (seat->served ? 0 : room->most);
}

void room_enter(struct room *room, struct seat *seat,
		const struct ina_addr *from)
{
	struct seat *each, *worst = TAILQ_FIRST(&room->seats);

	if (room->count == room->most) {
		TAILQ_FOREACH(each, &room->seats, link)
			if (dispensability(room, each) >
			    dispensability(room, worst))
				worst = each;
		room->evict(worst);
	}
	seat->from = *from;
	TAILQ_INSERT_TAIL(&room->seats, seat, link);
	tally_add(&room->by_address, from, 1);
	room->count++;
}

void room_leave(struct room *room, struct seat *seat)
{
	TAILQ_REMOVE(&room->seats, seat, link);
	tally_add(&room->by_address, &seat->from, -1);
	room->count--;
}
