// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The Unix socket, for engines and operators. Any user may connect. */
#include <err.h>
#include <errno.h>
#include <libgen.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <control/client.h>
#include <control/config/config.h>
#include <inad/connection/connection.h>
#include <inad/connection/listener.h>
#include <inad/connection/passed_fd.h>
#include <inad/connection/user.h>
#include <inad/host/owner/engine.h>
#include <inad/host/owner/responder.h>
#include <inad/log/log.h>
#include <util/net/netns.h>

#include "local.h"
#include "operator.h"

static void serve(struct ina_watch *watch)
{
	struct connection *from = container_of(watch, struct connection, watch);
	int fds[PASSED_MAX] = { -1, -1 };
	u32 uid = from->uid;
	bool may_pass = !from->service && passed_stuck(uid) < PASSED_STUCK_MAX;
	union {
		u32 type;
		struct ina_agent_flow flow;
		char text[INAD_REQUEST_BYTES];
	} message;
	ssize_t size;

	memset(&message, 0, sizeof(message));
	size = passed_receive(watch->fd, &message, sizeof(message),
			      may_pass ? fds : NULL);
	/* A reset is reported before the last messages, which can still be read. */
	if (size == -EAGAIN || size == -ECONNRESET)
		return;
	if (size < (ssize_t)sizeof(message.type))
		connection_close(from);
	else if (message.type == INA_AGENT_RESPOND && !from->service)
		responder_open(from, &fds[0]);
	else if (message.type < INA_AGENT_OPERATOR)
		engine_serve(from, &message, fds);
	else if (message.type == INAD_REQUEST && !from->service)
		operator_serve(from, message.text + sizeof(message.type),
			       size - sizeof(message.type));
	for (u32 i = 0; i < PASSED_MAX; i++)
		passed_close(fds[i], uid);
}

/* The client may be an engine or an operator, so it gets the refusal in both forms. */
static void reject(int fd, const char *reason)
{
	char json[2 * INA_REASON_BYTES];

	log_warn("%s", reason);
	engine_refuse(fd, reason);
	connection_send_part(fd, true, json,
			     snprintf(json, sizeof(json), "{\"error\":\"%s\"}",
				      reason));
	/* Closing on an unread request would reset the connection. */
	shutdown(fd, SHUT_RD);
	passed_receive(fd, json, sizeof(json), NULL);
	passed_close_socket(fd);
}

static void take_connection(int fd, const struct ina_addr *unused)
{
	char reason[INA_REASON_BYTES] = "inad cannot tell who is calling";
	socklen_t length = sizeof(struct ucred);
	struct connection *connection;
	struct user *user = NULL;
	struct ucred peer;

	if (!getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &length))
		user = user_get(peer.uid, reason);
	if (!user) {
		reject(fd, reason);
		return;
	}
	connection = connection_open(fd, user, serve);
	connection->uid = peer.uid;
	connection->pid = peer.pid;
}

/* Removes the socket of an inad that died, and nothing else. */
static void clear_path(int fd, const struct sockaddr_un *name)
{
	struct stat status;

	if (lstat(name->sun_path, &status))
		return;
	if (!S_ISSOCK(status.st_mode))
		errx(1, "%s exists and is not a socket", name->sun_path);
	if (!connect(fd, (const void *)name, sizeof(*name)) ||
	    errno != ECONNREFUSED)
		errx(1, "another inad serves %s", name->sun_path);
	unlink(name->sun_path);
}

void local_start(void)
{
	static struct listener listener = { .take = take_connection };
	struct sockaddr_un name = { .sun_family = AF_UNIX };
	int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC,
			0);
	mode_t mask = umask(0);

	if (fd < 0)
		err(1, "cannot make a Unix socket");
	strcpy(name.sun_path, config.socket);
	mkdir(dirname(name.sun_path), 0755);
	strcpy(name.sun_path, config.socket);
	clear_path(fd, &name);
	umask(0111);
	if (bind(fd, (const void *)&name, sizeof(name)) ||
	    listen(fd, SOMAXCONN))
		err(1, "cannot listen on %s", config.socket);
	umask(mask);
	if (ina_netns_mark(config.socket, true))
		log_info(
			"cannot make %s.netns: %s; ranks in containers may need INA_ENGINE=user",
			config.socket, strerror(errno));
	passed_start();
	listener_start(&listener, fd);
}

void local_stop(void)
{
	unlink(config.socket);
	ina_netns_mark(config.socket, false);
}
