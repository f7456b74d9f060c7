// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <sys/socket.h>

#include <control/client.h>
#include <util/must.h>

#include "connection.h"
#include "passed_fd.h"
#include "user.h"

/* The time limit of a connection. Those of flows and responders have none. */
#define LIFETIME (5 * INA_SECOND)

/* Otherwise only epoll would point to some, and a leak checker would report them. */
static LIST_HEAD(, connection) connections;

static void wait_for(struct connection *connection, u32 events,
		     void (*ready)(struct ina_watch *watch))
{
	struct user *user = connection->user;

	connection->watch.ready = ready;
	ina_group_watch(user ? &user->group : NULL, &connection->watch, events);
}

void connection_close(struct connection *connection)
{
	if (connection->service)
		connection->end_service(connection->service);
	ina_timer_stop(&connection->deadline);
	passed_close_socket(connection->watch.fd);
	if (connection->user) {
		connection->user->reply_bytes -= connection->reply_size;
		user_put(connection->user);
	}
	LIST_REMOVE(connection, link);
	free(connection->reply);
	free(connection);
}

static void hung_up(struct ina_watch *watch)
{
	connection_close(container_of(watch, struct connection, watch));
}

static void timed_out(struct ina_timer *timer)
{
	connection_close(container_of(timer, struct connection, deadline));
}

struct connection *connection_open(int fd, struct user *user,
				   void (*ready)(struct ina_watch *watch))
{
	struct connection *connection = must_alloc(1, sizeof(*connection));

	LIST_INSERT_HEAD(&connections, connection, link);
	connection->watch.fd = fd;
	connection->user = user;
	connection->deadline.fire = timed_out;
	ina_timer_by(&connection->deadline, ina_now_ns() + LIFETIME);
	wait_for(connection, EPOLLIN, ready);
	return connection;
}

void connection_keep(struct connection *connection,
		     void (*ready)(struct ina_watch *watch))
{
	ina_timer_stop(&connection->deadline);
	wait_for(connection, EPOLLIN, ready);
}

void connection_hold(struct connection *connection)
{
	wait_for(connection, 0, hung_up);
}

ssize_t connection_send_part(int fd, bool local, const char *text, size_t size)
{
	u32 type = INAD_REPLY;
	struct iovec iov[] = {
		{ &type, local ? sizeof(type) : 0 },
		{ (void *)text, local ? ina_min(size, INAD_PART_BYTES) : size },
	};
	struct msghdr msg = { .msg_iov = iov, .msg_iovlen = ARRAY_SIZE(iov) };
	ssize_t sent = sendmsg(fd, &msg, MSG_NOSIGNAL);

	return sent < 0 ? sent : sent - (ssize_t)iov[0].iov_len;
}

static ssize_t send_more(struct connection *to)
{
	return connection_send_part(to->watch.fd, to->user,
				    to->reply + to->sent,
				    to->reply_size - to->sent);
}

static void send_reply(struct ina_watch *watch)
{
	struct connection *to = container_of(watch, struct connection, watch);
	ssize_t sent = send_more(to);

	if (sent < 0 && errno == EAGAIN)
		return;
	if (sent > 0)
		to->sent += sent;
	if (sent <= 0 || to->sent == to->reply_size)
		connection_close(to);
}

void connection_reply(struct connection *connection, char *reply, size_t size)
{
	connection->reply = reply;
	connection->reply_size = size;
	if (connection->user)
		connection->user->reply_bytes += size;
	wait_for(connection, EPOLLOUT, send_reply);
}

void connection_abort(struct connection *connection)
{
	if (connection->reply)
		send_more(connection);
	connection_close(connection);
}

void connection_reply_json(struct connection *connection, json_t *document)
{
	char *text =
		json_dumps(document, JSON_COMPACT | JSON_REAL_PRECISION(6));

	json_decref(document);
	connection_reply(connection, text, text ? strlen(text) : 0);
}
