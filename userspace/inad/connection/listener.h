/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Listening sockets, and a bounded table for the unauthenticated clients of a TCP
 * port.
 */
#ifndef INA_INAD_CONNECTION_LISTENER_H
#define INA_INAD_CONNECTION_LISTENER_H

#include <inad/net/ip_count.h>
#include <util/loop.h>

struct listener {
	/* Called with each new non-blocking socket. @from is valid only for TCP. */
	void (*take)(int fd, const struct ina_addr *from);
	bool both_families; /* clear IPV6_V6ONLY */
	struct ina_watch watch;
	struct ina_timer pause;
};

/**
 * listener_start() - accept connections from the event loop
 * @listener: with @take set
 * @fd: a socket that is already listening
 */
void listener_start(struct listener *listener, int fd);

/**
 * listener_start_tcp() - open a TCP socket, and accept connections on it
 * @listener: with @take set
 * @family: AF_INET or AF_INET6
 * @addr: to bind to
 *
 * Return: 0 or a negative errno.
 */
int listener_start_tcp(struct listener *listener, int family,
		       const struct ina_addr *addr);

struct client_entry {
	TAILQ_ENTRY(client_entry) link;
	struct ina_addr from;
	bool served; /* authenticated, and waiting for its reply */
};

struct client_table {
	TAILQ_HEAD(, client_entry) entries; /* oldest first */
	struct ip_counts by_address;
	u32 count, most;
	/* Closes the client, and must call client_table_remove(). */
	void (*evict)(struct client_entry *entry);
};

#define CLIENT_TABLE(table, size, function)                                        \
	{ .entries = TAILQ_HEAD_INITIALIZER((table).entries), .most = (size), \
	  .evict = (function) }

/**
 * client_table_add() - add a client, and evict another if the table is full
 * @table: made by CLIENT_TABLE()
 * @entry: embedded in the new client
 * @from: its address
 *
 * Clients that are being served are evicted last. Among the rest, the oldest of the
 * address with the most clients goes.
 */
void client_table_add(struct client_table *table, struct client_entry *entry,
		      const struct ina_addr *from);

/**
 * client_table_remove() - remove a client that is closing
 * @table: that it was added to
 * @entry: embedded in the client
 */
void client_table_remove(struct client_table *table,
			 struct client_entry *entry);

#endif /* INA_INAD_CONNECTION_LISTENER_H */
