// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <err.h>
#include <errno.h>

#include <control/config/config.h>
#include <inad/connection/connection.h>
#include <inad/connection/listener.h>
#include <inad/host/info_poll.h>
#include <util/must.h>

#include "metrics.h"
#include "scraper.h"

#define SCRAPERS_MAX 16
#define REQUEST_BYTES 8192
#define HEAD(status)                                   \
	"HTTP/1.1 " status "\r\nConnection: close\r\n" \
	"Content-Type: text/plain; version=0.0.4; charset=utf-8\r\n\r\n"

struct scraper {
	struct client_entry entry;
	struct connection *connection;
	struct info_poll poll;
	size_t size;
	char request[REQUEST_BYTES];
};

static void evict(struct client_entry *entry);

static struct client_table table = CLIENT_TABLE(table, SCRAPERS_MAX, evict);

static void reply_with(struct connection *connection, const char *constant)
{
	char *text = strdup(constant);

	connection_reply(connection, text, text ? strlen(text) : 0);
}

static void send_metrics(struct info_poll *poll)
{
	char *text = NULL;
	size_t size = 0;
	FILE *out = open_memstream(&text, &size);

	if (out) {
		fputs(HEAD("200 OK"), out);
		metrics_write(out);
		fclose(out);
	}
	connection_reply(container_of(poll, struct scraper, poll)->connection,
			 text, size);
}

/* An evicted client that is waiting for the flows' counters gets the last known ones. */
static void evict(struct client_entry *entry)
{
	struct scraper *scraper = container_of(entry, struct scraper, entry);
	struct connection *connection = scraper->connection;

	if (scraper->poll.started_at)
		send_metrics(&scraper->poll);
	else if (!connection->reply)
		reply_with(
			connection,
			HEAD("503 Service Unavailable") "inad has too many connections, and this one sent no request\n");
	connection_abort(connection);
}

static bool asks_for(const struct scraper *scraper, const char *wanted)
{
	return !strncmp(scraper->request, wanted, strlen(wanted)) &&
	       strchr(" ?", scraper->request[strlen(wanted)]);
}

static void answer(struct scraper *scraper)
{
	struct connection *connection = scraper->connection;

	connection_hold(connection);
	if (asks_for(scraper, "GET /metrics"))
		info_poll_start(&scraper->poll, 0, send_metrics);
	else if (asks_for(scraper, "GET /healthz"))
		reply_with(connection, HEAD("200 OK") "ok\n");
	else
		reply_with(
			connection,
			HEAD("404 Not Found") "inad serves GET /metrics and /healthz\n");
}

static void read_request(struct ina_watch *watch)
{
	struct connection *from = container_of(watch, struct connection, watch);
	struct scraper *scraper = from->service;
	char *request = scraper->request;
	ssize_t size = recv(watch->fd, request + scraper->size,
			    REQUEST_BYTES - 1 - scraper->size, 0);

	if (size < 0 && errno == EAGAIN)
		return;
	if (size > 0)
		scraper->size += size;
	if (strstr(request, "\n\r\n") || strstr(request, "\n\n"))
		answer(scraper);
	else if (size <= 0)
		connection_close(from);
	else if (scraper->size == REQUEST_BYTES - 1)
		reply_with(from, HEAD("431 Request Header Fields Too Large"));
}

static void end_scraper(void *service)
{
	struct scraper *scraper = service;

	info_poll_stop(&scraper->poll);
	client_table_remove(&table, &scraper->entry);
	free(scraper);
}

static void take_scraper(int fd, const struct ina_addr *from)
{
	struct scraper *scraper = must_alloc(1, sizeof(*scraper));

	client_table_add(&table, &scraper->entry, from);
	scraper->connection = connection_open(fd, NULL, read_request);
	scraper->connection->service = scraper;
	scraper->connection->end_service = end_scraper;
}

void scrapers_start(void)
{
	static struct listener listener = { .take = take_scraper };
	int error = listener_start_tcp(
		&listener, ina_addr_family(&config.metrics), &config.metrics);

	if (error)
		errx(1, "cannot serve metrics on %s: %s",
		     ina_addr_text(&config.metrics), strerror(-error));
}
