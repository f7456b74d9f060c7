/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Connections of engines, operators and Prometheus. None of them is trusted. */
#ifndef INAD_CONNECTION_H
#define INAD_CONNECTION_H

#include <jansson.h>

#include "inad/host/flow.h"
#include "user.h"

struct connection {
	struct watch watch;
	struct timer deadline;
	struct user *user; /* only on the Unix socket, as are @uid and @pid */
	u32 uid, pid;
	struct survey survey;
	char *reply;
	size_t reply_size, sent;
	/* Whatever serves it, and how that ends. */
	void *service;
	void (*end_service)(void *service);
};

void connections_start(void);
/* Takes over @fd and the count of user_enter(). @ready reads the request. */
struct connection *connection_open(int fd, struct user *user,
				   void (*ready)(struct watch *watch));
void connection_close(struct connection *connection);
/* Closes, after sending as much of its reply as goes at once. */
void connection_cut_short(struct connection *connection);
/* Lifts the deadline, and has @ready read from now on. */
void connection_keep(struct connection *connection,
		     void (*ready)(struct watch *watch));
/* Stops reading; only a hang-up or the deadline is still noticed. */
void connection_hold(struct connection *connection);
/* Sends @reply, then frees it and closes. */
void connection_reply(struct connection *connection, char *reply, size_t size);
/* With @local a part is a message, after its type. Returns the bytes of @text. */
ssize_t connection_send_part(int fd, bool local, const char *text, size_t size);

void local_start(void);
void local_stop(void);
void operator_serve(struct connection *connection, const char *text,
		    size_t size);
/* Takes the reference to @document. */
void operator_reply(struct connection *connection, json_t *document);
void probe_start(struct connection *connection,
		 const struct ina_addr *endpoint);

/* metrics.c: the text, once the flows have been surveyed. */
void metrics_write(FILE *out);
/* scraper.c: HTTP. */
void scrapers_start(void);

#endif /* INAD_CONNECTION_H */
