/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The point-to-point network. A connection carries messages one way, over one or
 * more TCP streams: message k goes whole over stream k mod n, behind its length.
 *
 * NCCL makes the calls for one connection from one thread at a time, and none of
 * them blocks. The bytes move inside those calls, or else in the connection's own
 * threads, each of which has streams of its own. They share only the atomic
 * members, and a request belongs to its stream from its posting until it is done.
 */
#ifndef INA_NCCL_NET_H
#define INA_NCCL_NET_H

#include <pthread.h>

#include "plugin.h"
#include "util/net/resolve.h"

enum net_request_state {
	NET_FREE,
	NET_POSTED,
	NET_DONE,
};

struct net_request {
	struct net_connection *connection;
	u8 *data;
	size_t room; /* of a receive buffer */
	size_t moved; /* of @length and @data together */
	u32 length;
	u32 state; /* atomic */
};

struct net_stream {
	int fd;
	u64 next; /* the number of its current message */
};

struct net_worker {
	struct net_connection *connection;
	pthread_t thread;
	int wake; /* an eventfd */
};

struct net_connection {
	const struct device *device;
	char peer[INA_HOSTNAME_BYTES];
	bool sends;
	int result; /* atomic; an error ends the connection */
	u64 posted; /* atomic */
	u32 stream_count, connected;
	u32 worker_count, started;
	struct net_stream streams[PLUGIN_STREAMS_MAX];
	struct net_worker workers[PLUGIN_STREAMS_MAX];
	struct net_request requests[NCCL_REQUESTS];
};

/* net_connect.c. Until a connection is made, *@comm is NULL and NCCL calls again. */
int net_listen(int dev, void *handle, void **listener);
int net_connect(int dev, void *handle, void **comm);
int net_accept(void *listener, void **comm);
int net_close(void *comm);
int net_close_listen(void *listener);

/* net_transfer.c. With no request free, *@request is NULL and NCCL calls again. */
int net_post(void *comm, void *data, size_t bytes, void **request);
int net_test(void *request, int *done, int *bytes);
int net_deregister(void *comm, void *region);
int net_start_workers(struct net_connection *connection);
/* Ends the connection, and returns once nothing touches its buffers. */
void net_stop_workers(struct net_connection *connection);

#endif /* INA_NCCL_NET_H */
