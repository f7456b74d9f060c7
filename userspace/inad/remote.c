// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* inad's end of parcel.h. Until it shows the key, a caller is a stranger. */
#include <errno.h>
#include <unistd.h>

#include "config.h"
#include "loop.h"
#include "parcel.h"
#include "remote.h"

#define CALLS_MAX 16
#define LIFETIME (30 * SECOND)
#define ACCEPT_PAUSE (100 * INA_MS)

struct call {
	TAILQ_ENTRY(call) link;
	struct watch watch;
	struct timer deadline;
	struct parcel parcel;
	struct ina_addr from;
};

static TAILQ_HEAD(, call) calls = TAILQ_HEAD_INITIALIZER(calls);
static struct watch listener;
static u32 call_count;

static struct call *call_of(struct watch *watch)
{
	return container_of(watch, struct call, watch);
}

static void hang_up(struct call *call)
{
	timer_stop(&call->deadline);
	watch_close(&call->watch);
	parcel_clear(&call->parcel);
	TAILQ_REMOVE(&calls, call, link);
	call_count--;
	free(call);
}

static void timed_out(struct timer *timer)
{
	hang_up(container_of(timer, struct call, deadline));
}

/* Closing on unread bytes would reset the connection, and lose the reply. */
static void drain(struct watch *watch)
{
	ssize_t size = recv(watch->fd, NULL, PARCEL_BODY_MAX, MSG_TRUNC);

	if (!size || (size < 0 && errno != EAGAIN))
		hang_up(call_of(watch));
}

static void take_request(struct watch *watch);

static void send_parcel(struct watch *watch)
{
	struct call *call = call_of(watch);
	int err = parcel_send(&call->parcel, watch->fd);

	if (err && err != -EAGAIN)
		hang_up(call);
	if (err)
		return;
	watch->ready = call->parcel.head.type == PARCEL_GREETING ?
			       take_request :
			       drain;
	watch_for(watch, EPOLLIN);
}

static void answer(struct call *call, enum parcel_type type, json_t *reply)
{
	parcel_pack(&call->parcel, type, reply ? config.key : NULL,
		    reply ? json_dumps(reply, JSON_COMPACT) : NULL);
	json_decref(reply);
	call->watch.ready = send_parcel;
	watch_for(&call->watch, EPOLLOUT);
}

static void take_request(struct watch *watch)
{
	struct call *call = call_of(watch);
	json_t *request = NULL;
	int err = parcel_receive(&call->parcel, watch->fd, PARCEL_REQUEST,
				 config.key, &request);

	if (!err) {
		answer(call, PARCEL_REPLY, remote_serve(request));
	} else if (err == -EKEYREJECTED) {
		say("refused a request from %s: the cluster keys differ",
		    ip_text(&call->from));
		answer(call, PARCEL_WRONG_KEY, NULL);
	} else if (err != -EAGAIN) {
		hang_up(call);
	}
	json_decref(request);
}

/* The oldest stranger goes, so that idle ones cannot keep a plan out. */
static void make_room(void)
{
	struct call *call;

	TAILQ_FOREACH(call, &calls, link)
		if (!call->parcel.body)
			break;
	hang_up(call ?: TAILQ_FIRST(&calls));
}

static void resume(struct timer *unused)
{
	watch_for(&listener, EPOLLIN);
}

static void accept_call(struct watch *unused)
{
	static struct timer pause = { .fire = resume };
	socklen_t length = sizeof(union sockaddr_any);
	union sockaddr_any name;
	struct call *call;
	int fd = accept4(listener.fd, &name.any, &length,
			 SOCK_NONBLOCK | SOCK_CLOEXEC);

	if (fd < 0) {
		watch_for(&listener, 0);
		timer_by(&pause, now() + ACCEPT_PAUSE);
		return;
	}
	if (call_count == CALLS_MAX)
		make_room();
	call = allocate(sizeof(*call));
	call->from = addr_from_socket(&name);
	call->watch.fd = fd;
	call->deadline.fire = timed_out;
	timer_by(&call->deadline, now() + LIFETIME);
	TAILQ_INSERT_TAIL(&calls, call, link);
	call_count++;
	answer(call, PARCEL_GREETING, NULL);
}

static int listen_on(int family)
{
	int fd = socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	struct ina_addr any = { .port = htons(config_port(INA_PORT_JOIN)) };
	union sockaddr_any name;
	int error;

	if (fd < 0)
		return -errno;
	socket_set(fd, SOL_SOCKET, SO_REUSEADDR, 1);
	socket_set(fd, SOL_IPV6, IPV6_V6ONLY, 0);
	if (!bind(fd, &name.any, addr_to_socket(&any, family, &name)) &&
	    !listen(fd, SOMAXCONN))
		return fd;
	error = -errno;
	close(fd);
	return error;
}

void remote_start(void)
{
	int fd = listen_on(AF_INET6);

	if (fd == -EAFNOSUPPORT)
		fd = listen_on(AF_INET);
	if (fd < 0) {
		say("takes no plans: cannot listen on TCP port %u: %s",
		    config_port(INA_PORT_JOIN), strerror(-fd));
		return;
	}
	listener = (struct watch){ fd, accept_call };
	resume(NULL);
}
