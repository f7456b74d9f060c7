// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <netinet/tcp.h>

#include "util/macros.h"
#include "tcp.h"
#include "util/net/resolve.h"
#include "util/private_fd.h"
#include "util/text.h"

#define MAGIC 0x696e6101 /* "ina", version 1 */

/* An idle connection to a host that has gone fails after a minute. */
#define KEEPALIVE_IDLE_S 10
#define KEEPALIVE_INTERVAL_S 5
#define KEEPALIVE_PROBES 10

struct greeting {
	u8 secret[TCP_SECRET_BYTES];
	u32 index;
};

static int close_with_errno(int *fd)
{
	int err = -errno;

	ina_fd_close(fd);
	return err;
}

static int set_option(int fd, int level, int name, int value)
{
	return setsockopt(fd, level, name, &value, sizeof(value));
}

/* An accepted socket inherits these options from the listening one. */
static int open_socket(const union ina_sockaddr *name)
{
	int fd = socket(name->any.sa_family,
			SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	if (fd < 0)
		return -errno;
	ina_fd_keep(fd);
	if (set_option(fd, IPPROTO_TCP, TCP_NODELAY, 1) ||
	    set_option(fd, SOL_SOCKET, SO_KEEPALIVE, 1) ||
	    set_option(fd, IPPROTO_TCP, TCP_KEEPIDLE, KEEPALIVE_IDLE_S) ||
	    set_option(fd, IPPROTO_TCP, TCP_KEEPINTVL, KEEPALIVE_INTERVAL_S) ||
	    set_option(fd, IPPROTO_TCP, TCP_KEEPCNT, KEEPALIVE_PROBES))
		return close_with_errno(&fd);
	return fd;
}

static socklen_t name_on(const struct device *device,
			 const struct ina_addr *addr, union ina_sockaddr *name)
{
	socklen_t size = ina_addr_to_socket(addr, name);

	if (name->any.sa_family == AF_INET6 &&
	    IN6_IS_ADDR_LINKLOCAL(&name->v6.sin6_addr))
		name->v6.sin6_scope_id = if_nametoindex(device->name);
	return size;
}

static int open_listening(const struct device *device, struct ina_addr *addr)
{
	union ina_sockaddr name;
	socklen_t size = name_on(device, &device->addr, &name);
	int fd = open_socket(&name);

	if (fd < 0)
		return fd;
	if (bind(fd, &name.any, size) || listen(fd, SOMAXCONN) ||
	    getsockname(fd, &name.any, &size))
		return close_with_errno(&fd);
	*addr = ina_addr_from_socket(&name);
	return fd;
}

int tcp_listen(struct tcp_listener *listener, const struct device *device,
	       void *handle)
{
	struct tcp_handle made = { .magic = MAGIC, .streams = device->streams };
	char error[INA_ERROR_BYTES];
	int fd = ina_random(made.secret, sizeof(made.secret), error) ?:
			 open_listening(device, &made.addr);

	for (size_t i = 0; i < ARRAY_SIZE(listener->sockets); i++)
		listener->sockets[i] = (struct pollfd){ -1, POLLIN, 0 };
	memcpy(listener->secret, made.secret, sizeof(made.secret));
	if (fd < 0)
		made.err = fd;
	else
		listener->sockets[0].fd = fd;
	memset(handle, 0, NCCL_HANDLE_BYTES);
	memcpy(handle, &made, sizeof(made));
	return made.err;
}

static bool knows_secret(const struct tcp_listener *listener,
			 const struct greeting *greeting)
{
	u8 difference = 0;

	for (int i = 0; i < TCP_SECRET_BYTES; i++)
		difference |= listener->secret[i] ^ greeting->secret[i];
	return !difference;
}

/* Frees the place of @pending. A greeting is too short to come in pieces. */
static int take_greeting(const struct tcp_listener *listener,
			 struct pollfd *pending, u32 *index)
{
	struct greeting greeting;
	int fd = pending->fd;

	pending->fd = -1;
	if (recv(fd, &greeting, sizeof(greeting), 0) == sizeof(greeting) &&
	    knows_secret(listener, &greeting)) {
		*index = greeting.index;
		return fd;
	}
	ina_fd_close(&fd);
	return -EAGAIN;
}

/* Places are taken in turn, so a stranger who stays silent is dropped in the end. */
static int take_connection(struct tcp_listener *listener)
{
	int fd = accept4(listener->sockets[0].fd, NULL, NULL,
			 SOCK_NONBLOCK | SOCK_CLOEXEC);
	struct pollfd *place;

	if (fd < 0)
		return errno == ECONNABORTED ? -EAGAIN : -errno;
	place = &listener->sockets[1 + listener->accepted++ % TCP_PENDING_MAX];
	ina_fd_close(&place->fd);
	place->fd = ina_fd_keep(fd);
	return -EAGAIN;
}

int tcp_accept(struct tcp_listener *listener, int ms, u32 *index)
{
	u32 count = 1 + ina_min(listener->accepted, TCP_PENDING_MAX);

	if (poll(listener->sockets, count, ms) < 0)
		return errno == EINTR ? -EAGAIN : -errno;
	for (u32 i = 1; i < count; i++)
		if (listener->sockets[i].revents)
			return take_greeting(listener, &listener->sockets[i],
					     index);
	return listener->sockets[0].revents ? take_connection(listener) :
					      -EAGAIN;
}

void tcp_stop_listening(struct tcp_listener *listener)
{
	for (size_t i = 0; i < ARRAY_SIZE(listener->sockets); i++)
		ina_fd_close(&listener->sockets[i].fd);
}

int tcp_read_handle(struct tcp_handle *handle, const void *given)
{
	memcpy(handle, given, sizeof(*handle));
	if (handle->magic != MAGIC || !handle->streams ||
	    handle->streams > PLUGIN_STREAMS_MAX)
		return -EPROTO;
	return 0;
}

int tcp_connect(const struct tcp_handle *handle, const struct device *device)
{
	union ina_sockaddr name;
	socklen_t size = name_on(device, &handle->addr, &name);
	int fd = open_socket(&name);

	if (fd >= 0 && connect(fd, &name.any, size) && errno != EINPROGRESS)
		return close_with_errno(&fd);
	return fd;
}

int tcp_greet(int fd, const struct tcp_handle *handle, u32 index)
{
	struct greeting greeting = { .index = index };
	ssize_t sent;

	memcpy(greeting.secret, handle->secret, sizeof(greeting.secret));
	sent = send(fd, &greeting, sizeof(greeting), MSG_NOSIGNAL);
	if (sent < 0)
		return -errno;
	return sent == sizeof(greeting) ? 0 : -ENOBUFS;
}
