// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/un.h>
#include <unistd.h>

#include "client.h"
#include "connection.h"

/* For all but a flow's. */
#define LIFETIME (5 * SECOND)
#define SCRAPERS_MAX 16
#define ACCEPT_PAUSE (100 * INA_MS)
#define PASSED_MAX 2

static LIST_HEAD(, connection) connections;
static struct watch local_listener = { .fd = -1 },
		    metrics_listener = { .fd = -1 };

static void on_alarm(int signal)
{
}

/*
 * Dropping a descriptor that a client passed can sleep for as long as that
 * client likes, through SO_LINGER. A signal ends the sleep.
 */
static void interrupt_sleeps(bool on)
{
	struct timeval gap = { .tv_usec = on ? 1000 : 0 };

	setitimer(ITIMER_REAL, &(struct itimerval){ gap, gap }, NULL);
}

static void close_untrusted(int fd)
{
	if (fd < 0)
		return;
	interrupt_sleeps(true);
	close(fd);
	interrupt_sleeps(false);
}

void connection_close(struct connection *connection)
{
	if (connection->service)
		connection->end_service(connection->service);
	survey_stop(&connection->survey);
	timer_stop(&connection->deadline);
	interrupt_sleeps(true);
	watch_close(&connection->watch);
	interrupt_sleeps(false);
	LIST_REMOVE(connection, link);
	free(connection->reply);
	free(connection);
}

static void hung_up(struct watch *watch)
{
	connection_close(container_of(watch, struct connection, watch));
}

static void timed_out(struct timer *timer)
{
	connection_close(container_of(timer, struct connection, deadline));
}

void connection_hold(struct connection *connection)
{
	connection->watch.ready = hung_up;
	watch_for(&connection->watch, 0);
}

/* On the Unix socket each part is a message, after its type. */
static ssize_t send_part(int fd, bool local, const char *text, size_t size)
{
	u32 type = INAD_REPLY;
	struct iovec iov[] = {
		{ &type, local ? sizeof(type) : 0 },
		{ (void *)text, ina_min(size, INAD_PART_BYTES) },
	};
	struct msghdr msg = { .msg_iov = iov, .msg_iovlen = ARRAY_SIZE(iov) };
	ssize_t sent = sendmsg(fd, &msg, MSG_NOSIGNAL);

	return sent < 0 ? sent : sent - (ssize_t)iov[0].iov_len;
}

static void send_reply(struct watch *watch)
{
	struct connection *to = container_of(watch, struct connection, watch);
	ssize_t sent = send_part(watch->fd, to->local, to->reply + to->sent,
				 to->reply_size - to->sent);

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
	connection->watch.ready = send_reply;
	watch_for(&connection->watch, EPOLLOUT);
}

static ssize_t receive(int fd, void *data, size_t size, int fds[PASSED_MAX])
{
	u64 control[CMSG_SPACE(PASSED_MAX * sizeof(int)) / sizeof(u64)];
	struct iovec iov = { data, size };
	struct msghdr msg = { .msg_iov = &iov,
			      .msg_iovlen = 1,
			      .msg_control = control,
			      .msg_controllen = sizeof(control) };
	struct cmsghdr *rights;
	ssize_t got;

	interrupt_sleeps(true);
	got = recvmsg(fd, &msg, MSG_CMSG_CLOEXEC);
	got = got < 0 ? -errno : got;
	interrupt_sleeps(false);
	rights = got < 0 ? NULL : CMSG_FIRSTHDR(&msg);
	if (rights && rights->cmsg_type == SCM_RIGHTS)
		memcpy(fds, CMSG_DATA(rights),
		       ina_min(rights->cmsg_len - CMSG_LEN(0),
			       PASSED_MAX * sizeof(int)));
	return got;
}

static void serve_local(struct watch *watch)
{
	struct connection *from = container_of(watch, struct connection, watch);
	int fds[PASSED_MAX] = { -1, -1 };
	union {
		u32 type;
		struct ina_agent_flow flow;
		char text[INAD_REQUEST_BYTES];
	} message;
	ssize_t size;

	memset(&message, 0, sizeof(message));
	size = receive(watch->fd, &message, sizeof(message), fds);
	if (size == -EAGAIN)
		return;
	if (size < (ssize_t)sizeof(message.type))
		connection_close(from);
	else if (message.type < INA_AGENT_OPERATOR)
		engine_serve(from, &message, fds);
	else if (message.type == INAD_REQUEST && !from->service)
		operator_serve(from, message.text + sizeof(message.type),
			       size - sizeof(message.type));
	for (u32 i = 0; i < PASSED_MAX; i++)
		close_untrusted(fds[i]);
}

static void resume(struct timer *unused)
{
	watch_for(&local_listener, EPOLLIN);
	if (metrics_listener.fd >= 0)
		watch_for(&metrics_listener, EPOLLIN);
}

static int accept_one(struct watch *listener)
{
	int fd =
		accept4(listener->fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
	static struct timer pause = { .fire = resume };

	if (fd < 0 && errno != EAGAIN && errno != ECONNABORTED) {
		say("cannot accept a connection: %s", strerror(errno));
		watch_for(listener, 0);
		timer_by(&pause, now() + ACCEPT_PAUSE);
	}
	return fd;
}

static u32 count_connections(bool local, u32 uid)
{
	struct connection *connection;
	u32 count = 0;

	LIST_FOREACH(connection, &connections, link)
		count += connection->local == local && connection->uid == uid;
	return count;
}

static struct connection *open_connection(int fd,
					  void (*ready)(struct watch *watch))
{
	struct connection *connection = allocate(sizeof(*connection));

	connection->watch = (struct watch){ fd, ready };
	connection->deadline.fire = timed_out;
	timer_by(&connection->deadline, now() + LIFETIME);
	watch_for(&connection->watch, EPOLLIN);
	LIST_INSERT_HEAD(&connections, connection, link);
	return connection;
}

/* Who asks is not known yet, so it gets the refusal in both forms. */
static void turn_away(int fd, u32 uid)
{
	char reason[INA_REASON_BYTES], json[2 * INA_REASON_BYTES];
	int fds[PASSED_MAX] = { -1, -1 };

	explain_why(
		reason,
		"uid %u has %u connections to inad, its limit user_connections",
		uid, config.user_connections);
	say("%s", reason);
	engine_refuse(fd, reason);
	send_part(fd, true, json,
		  snprintf(json, sizeof(json), "{\"error\":\"%s\"}", reason));
	/* Closing on an unread request would reset the connection. */
	shutdown(fd, SHUT_RD);
	receive(fd, json, sizeof(json), fds);
	for (u32 i = 0; i < PASSED_MAX; i++)
		close_untrusted(fds[i]);
	close_untrusted(fd);
}

static void accept_local(struct watch *listener)
{
	socklen_t length = sizeof(struct ucred);
	struct connection *connection;
	int fd = accept_one(listener);
	struct ucred peer;

	if (fd < 0 || getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &length)) {
		close_untrusted(fd);
		return;
	}
	if (count_connections(true, peer.uid) >= config.user_connections) {
		turn_away(fd, peer.uid);
		return;
	}
	connection = open_connection(fd, serve_local);
	connection->local = true;
	connection->uid = peer.uid;
	connection->pid = peer.pid;
}

static void accept_scraper(struct watch *listener)
{
	int fd = accept_one(listener);

	if (fd < 0)
		return;
	if (count_connections(false, 0) < SCRAPERS_MAX)
		open_connection(fd, metrics_serve);
	else
		close(fd);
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

static void listen_local(void)
{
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
	local_listener = (struct watch){ fd, accept_local };
}

static void listen_for_scrapers(void)
{
	int family = addr_family(&config.metrics);
	int fd = socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	union sockaddr_any name;

	if (fd < 0 || socket_set(fd, SOL_SOCKET, SO_REUSEADDR, 1) ||
	    bind(fd, &name.any,
		 addr_to_socket(&config.metrics, family, &name)) ||
	    listen(fd, SCRAPERS_MAX))
		err(1, "cannot serve metrics on %s",
		    addr_text(&config.metrics));
	metrics_listener = (struct watch){ fd, accept_scraper };
}

void connections_start(void)
{
	struct sigaction action = { .sa_handler = on_alarm,
				    .sa_flags = SA_RESTART };

	sigaction(SIGALRM, &action, NULL);
	listen_local();
	if (config.metrics.port)
		listen_for_scrapers();
	resume(NULL);
}

void connections_stop(void)
{
	unlink(config.socket);
}
