// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>

#include <control/config/config.h>
#include <control/message.h>
#include <inad/connection/listener.h>
#include <inad/log/log.h>
#include <util/must.h>

#include "remote.h"
#include "remote_serve.h"

#define CLIENTS_MAX 16
#define LIFETIME (30 * INA_SECOND)

struct client {
	struct client_entry entry;
	struct ina_watch watch;
	struct ina_timer deadline;
	struct control_msg msg;
};

static void evict(struct client_entry *entry);

static struct client_table table = CLIENT_TABLE(table, CLIENTS_MAX, evict);

static struct client *client_of(struct ina_watch *watch)
{
	return container_of(watch, struct client, watch);
}

static void close_client(struct client *client)
{
	ina_timer_stop(&client->deadline);
	ina_watch_close(&client->watch);
	control_msg_clear(&client->msg);
	client_table_remove(&table, &client->entry);
	free(client);
}

static void evict(struct client_entry *entry)
{
	close_client(container_of(entry, struct client, entry));
}

static void timed_out(struct ina_timer *timer)
{
	close_client(container_of(timer, struct client, deadline));
}

/* Closing on unread bytes would reset the connection, and lose the reply. */
static void drain(struct ina_watch *watch)
{
	ssize_t size = recv(watch->fd, NULL, CONTROL_MSG_BODY_MAX, MSG_TRUNC);

	if (!size || (size < 0 && errno != EAGAIN))
		close_client(client_of(watch));
}

static void take_request(struct ina_watch *watch);

static void send_message(struct ina_watch *watch)
{
	struct client *client = client_of(watch);
	int err = control_msg_send(&client->msg, watch->fd);

	if (err && err != -EAGAIN)
		close_client(client);
	if (err)
		return;
	client->entry.served = false;
	watch->ready = client->msg.head.type == CONTROL_MSG_GREETING ?
			       take_request :
			       drain;
	ina_watch_for(watch, EPOLLIN);
}

static void answer(struct client *client, enum control_msg_type type,
		   json_t *reply)
{
	control_msg_pack(&client->msg, type, reply ? config.key : NULL,
			 reply ? json_dumps(reply, JSON_COMPACT) : NULL);
	json_decref(reply);
	client->watch.ready = send_message;
	ina_watch_for(&client->watch, EPOLLOUT);
}

static void take_request(struct ina_watch *watch)
{
	struct client *client = client_of(watch);
	json_t *request = NULL;
	int err = control_msg_receive(&client->msg, watch->fd,
				      CONTROL_MSG_REQUEST, config.key,
				      &request);

	/* A body is allocated only after an authentic header. */
	client->entry.served = !err || client->msg.body;
	if (!err) {
		answer(client, CONTROL_MSG_REPLY, remote_serve(request));
	} else if (err == -EKEYREJECTED) {
		log_warn("refused a request from %s: the cluster keys differ",
			 ina_ip_text(&client->entry.from));
		answer(client, CONTROL_MSG_WRONG_KEY, NULL);
	} else if (err != -EAGAIN) {
		close_client(client);
	}
	json_decref(request);
}

static void accept_client(int fd, const struct ina_addr *from)
{
	struct client *client = must_alloc(1, sizeof(*client));

	client_table_add(&table, &client->entry, from);
	client->watch.fd = fd;
	client->deadline.fire = timed_out;
	ina_timer_by(&client->deadline, ina_now_ns() + LIFETIME);
	answer(client, CONTROL_MSG_GREETING, NULL);
}

void remote_start(void)
{
	static struct listener listener = { .take = accept_client,
					    .both_families = true };
	struct ina_addr any = { .port = htons(config_port(INA_PORT_JOIN)) };
	int error = listener_start_tcp(&listener, AF_INET6, &any);

	if (error == -EAFNOSUPPORT)
		error = listener_start_tcp(&listener, AF_INET, &any);
	if (error)
		log_info("takes no plans: cannot listen on TCP port %u: %s",
			 config_port(INA_PORT_JOIN), strerror(-error));
}
