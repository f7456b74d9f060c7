/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Connections of engines, operators and Prometheus. None of them is trusted. */
#ifndef INAD_CONNECTION_H
#define INAD_CONNECTION_H

#include <jansson.h>

#include "flow.h"

struct connection {
	LIST_ENTRY(connection) link;
	struct watch watch;
	struct timer deadline;
	bool local; /* on the Unix socket, with @uid and @pid */
	u32 uid, pid;
	struct survey survey;
	char *reply;
	size_t reply_size, sent;
	/* Whatever serves it, and how that ends. */
	void *service;
	void (*end_service)(void *service);
};

void connections_start(void);
void connections_stop(void);
void connection_close(struct connection *connection);
/* Stops reading; only a hang-up or the deadline is still noticed. */
void connection_hold(struct connection *connection);
/* Sends @reply, then frees it and closes. */
void connection_reply(struct connection *connection, char *reply, size_t size);

void operator_serve(struct connection *connection, const char *text,
		    size_t size);
/* Takes the reference to @document. */
void operator_reply(struct connection *connection, json_t *document);
void probe_start(struct connection *connection,
		 const struct ina_addr *endpoint);
/* Reads a request of Prometheus. */
void metrics_serve(struct watch *watch);

#endif /* INAD_CONNECTION_H */
