/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Listening sockets, and room for the strangers that come to those of TCP. */
#ifndef INAD_LISTENER_H
#define INAD_LISTENER_H

#include "util/loop.h"
#include "tally.h"

struct listener {
	/* Gets a new non-blocking socket. @from counts only for TCP. */
	void (*take)(int fd, const struct ina_addr *from);
	bool both_families; /* whatever the system's default for IPv6 is */
	struct watch watch;
	struct timer pause;
};

/* @fd listens already. */
void listener_start(struct listener *listener, int fd);
/* 0 or -errno. */
int listener_start_tcp(struct listener *listener, int family,
		       const struct ina_addr *addr);

struct seat {
	TAILQ_ENTRY(seat) link;
	struct ina_addr from;
	bool served; /* it has shown the key, and has yet to get its answer */
};

struct room {
	TAILQ_HEAD(, seat) seats; /* oldest first */
	struct tally by_address;
	u32 count, most;
	/* Must lead to room_leave(). */
	void (*evict)(struct seat *seat);
};

#define ROOM(room, size, function)                                        \
	{ .seats = TAILQ_HEAD_INITIALIZER((room).seats), .most = (size), \
	  .evict = (function) }

/*
 * A newcomer always gets a seat. If none is free, one that is not being served
 * goes if there is any, and of those the oldest from the address with the most.
 */
void room_enter(struct room *room, struct seat *seat,
		const struct ina_addr *from);
void room_leave(struct room *room, struct seat *seat);

#endif /* INAD_LISTENER_H */
