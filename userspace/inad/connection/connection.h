/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * connection/ accepts and holds the connections of libina's engines, operators and
 * Prometheus. No client is trusted, so each is limited in time and in what it holds.
 * Main thread only.
 *
 * listener.c accepts, and limits the clients of a TCP port. user.c limits those of
 * the Unix socket by uid. connection.c has the deadline and sends the reply.
 * passed_fd.c receives and closes the descriptors that clients pass.
 *
 * May use: control, inad/log, inad/net, inad/xdp.
 */
#ifndef INA_INAD_CONNECTION_CONNECTION_H
#define INA_INAD_CONNECTION_CONNECTION_H

#include <jansson.h>

#include "user.h"

struct connection {
	LIST_ENTRY(connection) link;
	struct ina_watch watch;
	struct ina_timer deadline;
	struct user *user; /* only on the Unix socket, as are @uid and @pid */
	u32 uid, pid;
	char *reply;
	size_t reply_size, sent;
	/* The state of the request or flow, and the function that frees it on close. */
	void *service;
	void (*end_service)(void *service);
};

/**
 * connection_open() - start serving an accepted socket, with a deadline of 5 s
 * @fd: now owned by the connection
 * @user: from user_get(), whose count the connection now owns; NULL for TCP
 * @ready: reads the request
 *
 * Return: the connection.
 */
struct connection *connection_open(int fd, struct user *user,
				   void (*ready)(struct ina_watch *watch));

/**
 * connection_close() - end a connection's service and close its socket
 * @connection: is freed
 */
void connection_close(struct connection *connection);

/**
 * connection_abort() - send as much of the reply as fits without waiting, and close
 * @connection: is freed
 */
void connection_abort(struct connection *connection);

/**
 * connection_keep() - cancel the deadline of a long-lived connection
 * @connection: stays open until the client hangs up
 * @ready: reads from now on
 */
void connection_keep(struct connection *connection,
		     void (*ready)(struct ina_watch *watch));

/**
 * connection_hold() - stop reading from a client
 * @connection: closes on a hang-up or at its deadline
 */
void connection_hold(struct connection *connection);

/**
 * connection_reply() - send a reply from the event loop, and then close
 * @connection: has no reply yet
 * @reply: from malloc(); the connection frees it
 * @size: of @reply, in bytes
 */
void connection_reply(struct connection *connection, char *reply, size_t size);

/**
 * connection_send_part() - send the next part of a reply without waiting
 * @fd: the client's socket
 * @local: it is the Unix socket, where a part is one message with a type in front
 * @text: what is left of the reply
 * @size: of @text, in bytes
 *
 * Return: the bytes of @text that were sent, or -1 and errno.
 */
ssize_t connection_send_part(int fd, bool local, const char *text, size_t size);

/**
 * connection_reply_json() - as connection_reply(), for a JSON document
 * @connection: has no reply yet
 * @document: its reference is dropped
 */
void connection_reply_json(struct connection *connection, json_t *document);

#endif /* INA_INAD_CONNECTION_CONNECTION_H */
