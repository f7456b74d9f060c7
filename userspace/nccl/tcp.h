/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * TCP connections to a handle, which NCCL carries from the listening rank to the
 * others. A caller first sends the handle's secret and an index, and the listener
 * drops whoever does not. All sockets are non-blocking, and are closed with
 * ina_fd_close(). These functions return a negative errno, and log nothing.
 */
#ifndef INA_NCCL_TCP_H
#define INA_NCCL_TCP_H

#include <poll.h>

#include "plugin.h"

#define TCP_SECRET_BYTES 16
/* Connections whose hello is awaited: enough for a whole job, and some stray ones. */
#define TCP_PENDING_MAX (INA_RANKS_MAX + 16)

struct tcp_handle {
	u32 magic; /* the plugin and the version of its messages; always first */
	u32 streams; /* how many connections a point-to-point listener wants */
	int err; /* if the rank could not listen */
	struct ina_addr addr;
	u8 secret[TCP_SECRET_BYTES];
};

struct tcp_listener {
	u8 secret[TCP_SECRET_BYTES];
	u32 accepted;
	/* The listening socket, then the pending ones, of which a free one is -1. */
	struct pollfd sockets[1 + TCP_PENDING_MAX];
};

/* Fills the NCCL_HANDLE_BYTES at @handle, even if it fails. */
int tcp_listen(struct tcp_listener *listener, const struct device *device,
	       void *handle);
/* A socket and its caller's @index, or -EAGAIN. Waits for up to @ms. */
int tcp_accept(struct tcp_listener *listener, int ms, u32 *index);
/* May be repeated. */
void tcp_stop_listening(struct tcp_listener *listener);

/* Copies @given, which has no alignment. -EPROTO if another plugin made it. */
int tcp_read_handle(struct tcp_handle *handle, const void *given);
/* Returns a socket that has begun to connect. */
int tcp_connect(const struct tcp_handle *handle, const struct device *device);
/* Gives -EAGAIN until @fd is connected. */
int tcp_send_hello(int fd, const struct tcp_handle *handle, u32 index);

#endif /* INA_NCCL_TCP_H */
