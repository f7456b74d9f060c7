// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <control/message.h>
#include <core/tunables.h>
#include <tools/operate/daemon.h>
#include <tools/operate/report.h>
#include <tools/operate/system.h>
#include <util/clock.h>
#include <util/must.h>
#include <util/net/address.h>
#include <util/net/resolve.h>
#include <util/text.h>

#include "client.h"

#define DEFAULT_KEY_FILE "/etc/ina/cluster.key"
#define CONNECTIONS_MAX 128

enum stage {
	RECEIVING_GREETING,
	SENDING_REQUEST,
	RECEIVING_REPLY
};

struct connection {
	struct remote_call *call; /* NULL if this entry is unused */
	struct control_msg control_msg;
	enum stage stage;
	u64 deadline;
};

int remote_client_open(struct remote_client *client, const char *key_file,
		       u32 port, u32 timeout_ms, char error[PLAN_ERROR_BYTES])
{
	const struct ina_tunables tune = INA_TUNABLES_DEFAULT;
	json_t *status = key_file && port ? NULL : ask_inad("status", error);
	json_t *config = json_object_get(status, "config");
	u32 first = json_integer_value(
		json_array_get(json_object_get(config, "ports"), 0));
	int err;

	client->port = port ?: (first ?: tune.port_min) + INA_PORT_JOIN;
	client->timeout_ms = timeout_ms;
	if (!key_file)
		key_file = config ? text_at(config, "key_file") :
				    DEFAULT_KEY_FILE;
	if (sodium_init() < 0)
		err = plan_explain(error, -EIO, "cannot start libsodium");
	else
		err = cluster_key_read("the cluster key", key_file, client->key,
				       error);
	json_decref(status);
	return err;
}

/*
 * Under ina lab, a node's address is the lab's, whatever the cluster's file
 * says.
 */
static bool resolve_in_lab(const char *lab, const char *name,
			   struct ina_addr *addr)
{
	char *path = must_format("%s/%s/address", lab, name);
	char line[INET6_ADDRSTRLEN];
	bool found = file_line(path, line, sizeof(line)) &&
		     ina_ip_parse(line, addr);

	free(path);
	return found;
}

int remote_resolve(const struct cluster_node *node, struct ina_addr *addr,
		   char error[PLAN_ERROR_BYTES])
{
	const char *lab = ina_getenv("INA_LAB");
	char reason[INA_ERROR_BYTES];

	/*
	 * An endpoint that ina plan found by asking the hosts has only an
	 * address.
	 */
	if (lab && !resolve_in_lab(lab, node->name, addr) &&
	    !ina_ip_parse(node->address ?: "", addr))
		return plan_explain(error, -EINVAL, "this lab has no node %s",
				    node->name);
	if (!lab && ina_name_resolve(node->address ?: node->name, addr, reason))
		return plan_explain(
			error, -EINVAL,
			"%s has no address: %s; give it an \"address\" in the cluster's file",
			node->name, reason);
	return 0;
}

static void explain(const struct remote_client *client,
		    struct remote_call *call, int err)
{
	char *reason = call->reason;

	if (err == -EKEYREJECTED)
		ina_explain(reason, err, "the cluster keys differ");
	else if (err == -EPROTO || err == -EBADMSG)
		ina_explain(
			reason, err,
			"what answers on TCP port %u is no inad of this version",
			client->port);
	else
		ina_explain(reason, err,
			    "%s; is inad running there, and TCP port %u open?",
			    strerror(-err), client->port);
}

static void finish(const struct remote_client *client, struct connection *conn,
		   struct pollfd *pfd, int err)
{
	struct remote_call *call = conn->call;

	if (err)
		explain(client, call, err);
	if (json_object_get(call->reply, "error")) {
		ina_explain(call->reason, 0, "inad refuses: %s",
			    text_at(call->reply, "error"));
		json_decref(call->reply);
		call->reply = NULL;
	}
	if (pfd->fd >= 0)
		close(pfd->fd);
	pfd->fd = -1;
	control_msg_clear(&conn->control_msg);
	conn->call = NULL;
}

static void start_call(const struct remote_client *client,
		       struct connection *conn, struct pollfd *pfd,
		       struct remote_call *call)
{
	int family = ina_addr_family(&call->addr);
	struct ina_addr to = call->addr;
	union ina_sockaddr name;

	to.port = htons(client->port);
	call->reply = NULL;
	*call->reason = '\0';
	*conn = (struct connection){
		.call = call,
		.deadline = ina_now_ns() + client->timeout_ms * INA_MS,
	};
	pfd->events = POLLIN;
	pfd->fd = socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	if (pfd->fd < 0 || (connect(pfd->fd, &name.any,
				    ina_addr_to_family(&to, family, &name)) &&
			    errno != EINPROGRESS))
		finish(client, conn, pfd, -errno);
}

/* Continues the exchange. Returns 0 once the reply is in, or -EAGAIN until then. */
static int advance(const struct remote_client *client, struct connection *conn,
		   struct pollfd *pfd)
{
	struct control_msg *control_msg = &conn->control_msg;
	int err;

	if (conn->stage == RECEIVING_GREETING) {
		err = control_msg_receive(control_msg, pfd->fd,
					  CONTROL_MSG_GREETING, NULL, NULL);
		if (err)
			return err;
		control_msg_pack(control_msg, CONTROL_MSG_REQUEST, client->key,
				 plan_strdup(conn->call->request));
		conn->stage = SENDING_REQUEST;
		pfd->events = POLLOUT;
	}
	if (conn->stage == SENDING_REQUEST) {
		err = control_msg_send(control_msg, pfd->fd);
		if (err)
			return err;
		conn->stage = RECEIVING_REPLY;
		pfd->events = POLLIN;
	}
	return control_msg_receive(control_msg, pfd->fd, CONTROL_MSG_REPLY,
				   client->key, &conn->call->reply);
}

static void poll_connections(const struct remote_client *client,
			     struct connection *conns, struct pollfd *pfds,
			     u64 deadline)
{
	u64 now = ina_now_ns();

	poll(pfds, CONNECTIONS_MAX,
	     (deadline - ina_min(deadline, now)) / INA_MS + 1);
	now = ina_now_ns();
	for (u32 i = 0; i < CONNECTIONS_MAX; i++) {
		int err = -EAGAIN;

		if (!conns[i].call)
			continue;
		if (pfds[i].revents)
			err = advance(client, &conns[i], &pfds[i]);
		if (err == -EAGAIN && now >= conns[i].deadline)
			err = -ETIMEDOUT;
		if (err != -EAGAIN)
			finish(client, &conns[i], &pfds[i], err);
	}
}

void remote_call_all(const struct remote_client *client,
		     struct remote_call *calls, u32 count)
{
	struct connection conns[CONNECTIONS_MAX] = {};
	struct pollfd pfds[CONNECTIONS_MAX];
	u32 begun = 0;

	for (u32 i = 0; i < CONNECTIONS_MAX; i++)
		pfds[i] = (struct pollfd){ .fd = -1 };
	for (;;) {
		u64 deadline = INA_NEVER;

		for (u32 i = 0; i < CONNECTIONS_MAX; i++) {
			while (!conns[i].call && begun < count)
				start_call(client, &conns[i], &pfds[i],
					   &calls[begun++]);
			if (conns[i].call)
				deadline = ina_min(deadline, conns[i].deadline);
		}
		if (deadline == INA_NEVER)
			return;
		poll_connections(client, conns, pfds, deadline);
	}
}
