/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Listening sockets, and room for the strangers that come to those of TCP. */
#ifndef INA_INAD_CONNECTION_LISTENER_H
#define INA_INAD_CONNECTION_LISTENER_H

#include <inad/net/ip_count.h>
#include <util/loop.h>

struct listener {
	/* Gets a new non-blocking socket. @from counts only for TCP. */
	void (*take)(int fd, const struct ina_addr *from);
	bool both_families; /* whatever the system's default for IPv6 is */
	struct ina_watch watch;
	struct ina_timer pause;
};

/* @fd listens already. */
void listener_start(struct listener *listener, int fd);
/* 0 or -errno. */
int listener_start_tcp(struct listener *listener, int family,
		       const struct ina_addr *addr);

struct client_entry {
	TAILQ_ENTRY(client_entry) link;
	struct ina_addr from;
	bool served; /* it has shown the key, and has yet to get its answer */
};

struct client_table {
	TAILQ_HEAD(, client_entry) entries; /* oldest first */
	struct ip_counts by_address;
	u32 count, most;
	/* Must lead to client_table_remove(). */
	void (*evict)(struct client_entry *entry);
};

#define CLIENT_TABLE(table, size, function)                                        \
	{ .entries = TAILQ_HEAD_INITIALIZER((table).entries), .most = (size), \
	  .evict = (function) }

/*
 * A newcomer always gets a seat. If none is free, one that is not being served
 * goes if there is any, and of those the oldest from the address with the most.
 */
void client_table_add(struct client_table *table, struct client_entry *entry,
		const struct ina_addr *from);
void client_table_remove(struct client_table *table, struct client_entry *entry);

#endif /* INA_INAD_CONNECTION_LISTENER_H */
