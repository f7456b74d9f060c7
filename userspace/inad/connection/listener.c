// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <unistd.h>

#include <inad/log/log.h>
#include <inad/net/ip_count.h>
#include <util/net/datagram.h>

#include "listener.h"

#define ACCEPT_PAUSE (100 * INA_MS)
/* All users share the Unix socket's backlog, so accept many at once to keep it short. */
#define LOCAL_BATCH 256

static void resume(struct ina_timer *timer)
{
	ina_watch_for(&container_of(timer, struct listener, pause)->watch,
		      EPOLLIN);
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
		log_warn("cannot accept a connection: %s", strerror(errno));
		ina_watch_for(&listener->watch, 0);
		ina_timer_by(&listener->pause, ina_now_ns() + ACCEPT_PAUSE);
	}
	return -1;
}

/* TCP clients are accepted one at a time, so each is read before it can be evicted. */
static void accept_some(struct ina_watch *watch)
{
	struct listener *listener = container_of(watch, struct listener, watch);

	for (u32 i = 0; i < LOCAL_BATCH; i++)
		if (accept_one(listener) != AF_UNIX)
			break;
}

void listener_start(struct listener *listener, int fd)
{
	listener->watch = (struct ina_watch){ fd, accept_some };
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

static u32 eviction_score(const struct client_table *table,
			  const struct client_entry *entry)
{
	return ip_count_of(&table->by_address, &entry->from) +
	       (entry->served ? 0 : table->most);
}

void client_table_add(struct client_table *table, struct client_entry *entry,
		      const struct ina_addr *from)
{
	struct client_entry *each, *worst = TAILQ_FIRST(&table->entries);

	if (table->count == table->most) {
		TAILQ_FOREACH(each, &table->entries, link)
			if (eviction_score(table, each) >
			    eviction_score(table, worst))
				worst = each;
		table->evict(worst);
	}
	entry->from = *from;
	TAILQ_INSERT_TAIL(&table->entries, entry, link);
	ip_count_add(&table->by_address, from, 1);
	table->count++;
}

void client_table_remove(struct client_table *table, struct client_entry *entry)
{
	TAILQ_REMOVE(&table->entries, entry, link);
	ip_count_add(&table->by_address, &entry->from, -1);
	table->count--;
}
