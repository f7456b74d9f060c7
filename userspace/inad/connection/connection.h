/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Connections of engines, operators and Prometheus. None of them is trusted. */
#ifndef INA_INAD_CONNECTION_CONNECTION_H
#define INA_INAD_CONNECTION_CONNECTION_H

#include <jansson.h>

#include "user.h"

struct connection {
	struct ina_watch watch;
	struct ina_timer deadline;
	struct user *user; /* only on the Unix socket, as are @uid and @pid */
	u32 uid, pid;
	char *reply;
	size_t reply_size, sent;
	/* Whatever serves it, and how that ends. */
	void *service;
	void (*end_service)(void *service);
};

/* Takes over @fd and the count of user_get(). @ready reads the request. */
struct connection *connection_open(int fd, struct user *user,
				   void (*ready)(struct ina_watch *watch));
void connection_close(struct connection *connection);
/* Closes, after sending as much of its reply as goes at once. */
void connection_abort(struct connection *connection);
/* Lifts the deadline, and has @ready read from now on. */
void connection_keep(struct connection *connection,
		     void (*ready)(struct ina_watch *watch));
/* Stops reading; only a hang-up or the deadline is still noticed. */
void connection_hold(struct connection *connection);
/* Sends @reply, then frees it and closes. */
void connection_reply(struct connection *connection, char *reply, size_t size);
/* With @local a part is a message, after its type. Returns the bytes of @text. */
ssize_t connection_send_part(int fd, bool local, const char *text, size_t size);

void connection_reply_json(struct connection *connection, json_t *document);

#endif /* INA_INAD_CONNECTION_CONNECTION_H */
