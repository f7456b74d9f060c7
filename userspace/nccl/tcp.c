// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <core/secret.h>
#include <errno.h>
#include <netinet/tcp.h>

#include "tcp.h"
#include "util/macros.h"
#include "util/net/datagram.h"
#include "util/net/resolve.h"
#include "util/private_fd.h"
#include "util/text.h"

#define MAGIC 0x696e6101 /* "ina", version 1 */

/* An idle connection to a host that has gone fails after a minute. */
#define KEEPALIVE_IDLE_S 10
#define KEEPALIVE_INTERVAL_S 5
#define KEEPALIVE_PROBES 10

struct hello {
	u8 secret[TCP_SECRET_BYTES];
	u32 index;
};

static int close_with_errno(int *fd)
{
	int err = -errno;

	ina_fd_close(fd);
	return err;
}

/* An accepted socket inherits these options from the listening one. */
static int open_socket(const union ina_sockaddr *name)
{
	int fd = socket(name->any.sa_family,
			SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	if (fd < 0)
		return -errno;
	ina_fd_keep(fd);
	if (ina_socket_set(fd, IPPROTO_TCP, TCP_NODELAY, 1) ||
	    ina_socket_set(fd, SOL_SOCKET, SO_KEEPALIVE, 1) ||
	    ina_socket_set(fd, IPPROTO_TCP, TCP_KEEPIDLE, KEEPALIVE_IDLE_S) ||
	    ina_socket_set(fd, IPPROTO_TCP, TCP_KEEPINTVL,
			   KEEPALIVE_INTERVAL_S) ||
	    ina_socket_set(fd, IPPROTO_TCP, TCP_KEEPCNT, KEEPALIVE_PROBES))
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

/*
 * Reads the hello of @pending, and frees that entry. A hello is too short to
 * arrive in pieces.
 */
static int receive_hello(const struct tcp_listener *listener,
			 struct pollfd *pending, u32 *index)
{
	struct hello hello;
	int fd = pending->fd;

	pending->fd = -1;
	if (recv(fd, &hello, sizeof(hello), 0) == sizeof(hello) &&
	    ina_secrets_equal(listener->secret, hello.secret,
			      TCP_SECRET_BYTES)) {
		*index = hello.index;
		return fd;
	}
	ina_fd_close(&fd);
	return -EAGAIN;
}

/*
 * Entries are reused in turn, so a connection that stays silent is dropped in
 * the end.
 */
static int accept_pending(struct tcp_listener *listener)
{
	int fd = accept4(listener->sockets[0].fd, NULL, NULL,
			 SOCK_NONBLOCK | SOCK_CLOEXEC);
	struct pollfd *entry;

	if (fd < 0)
		return errno == ECONNABORTED ? -EAGAIN : -errno;
	entry = &listener->sockets[1 + listener->accepted++ % TCP_PENDING_MAX];
	ina_fd_close(&entry->fd);
	entry->fd = ina_fd_keep(fd);
	return -EAGAIN;
}

int tcp_accept(struct tcp_listener *listener, int ms, u32 *index)
{
	u32 count = 1 + ina_min(listener->accepted, TCP_PENDING_MAX);

	if (poll(listener->sockets, count, ms) < 0)
		return errno == EINTR ? -EAGAIN : -errno;
	for (u32 i = 1; i < count; i++)
		if (listener->sockets[i].revents)
			return receive_hello(listener, &listener->sockets[i],
					     index);
	return listener->sockets[0].revents ? accept_pending(listener) :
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

int tcp_send_hello(int fd, const struct tcp_handle *handle, u32 index)
{
	struct hello hello = { .index = index };
	ssize_t sent;

	memcpy(hello.secret, handle->secret, sizeof(hello.secret));
	sent = send(fd, &hello, sizeof(hello), MSG_NOSIGNAL);
	if (sent < 0)
		return -errno;
	return sent == sizeof(hello) ? 0 : -ENOBUFS;
}
