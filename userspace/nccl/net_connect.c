// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Making and closing point-to-point connections. */
#include <errno.h>
#include <stdlib.h>

#include "net.h"
#include "tcp.h"
#include "util/private_fd.h"

/*
 * Between the calls of one connect NCCL keeps only its copy of the handle, so
 * our state goes at the end of that.
 */
#define HANDLE_STATE_OFFSET (NCCL_HANDLE_BYTES - sizeof(void *))
_Static_assert(sizeof(struct tcp_handle) <= HANDLE_STATE_OFFSET, "too large");

struct net_listener {
	struct tcp_listener tcp;
	const struct device *device;
	struct net_connection *accepting;
};

static struct net_connection *create(const struct device *device, u32 streams)
{
	struct net_connection *connection = calloc(1, sizeof(*connection));

	if (!connection)
		return NULL;
	connection->device = device;
	connection->stream_count = streams;
	connection->worker_count = ina_min(device->threads, streams);
	for (u32 i = 0; i < streams; i++)
		connection->streams[i] = (struct net_stream){ -1, i };
	return connection;
}

int net_close(void *comm)
{
	struct net_connection *connection = comm;

	if (!connection)
		return NCCL_OK;
	net_stop_workers(connection);
	for (u32 i = 0; i < connection->stream_count; i++)
		ina_fd_close(&connection->streams[i].fd);
	free(connection);
	return NCCL_OK;
}

static int hand_over(struct net_connection *connection, void **comm)
{
	int result = net_start_workers(connection);

	if (result)
		net_close(connection);
	else
		*comm = connection;
	return result;
}

int net_listen(int dev, void *handle, void **out)
{
	const struct device *device = plugin_device(dev);
	struct net_listener *listener;
	int err;

	if (!device)
		return NCCL_INVALID_ARGUMENT;
	listener = calloc(1, sizeof(*listener));
	err = listener ? tcp_listen(&listener->tcp, device, handle) : -ENOMEM;
	if (err) {
		free(listener);
		return plugin_log(NCCL_SYSTEM_ERROR, "cannot listen on %s: %s",
				  device->name, strerror(-err));
	}
	listener->device = device;
	*out = listener;
	return NCCL_OK;
}

int net_close_listen(void *given)
{
	struct net_listener *listener = given;

	if (!listener)
		return NCCL_OK;
	tcp_stop_listening(&listener->tcp);
	net_close(listener->accepting);
	free(listener);
	return NCCL_OK;
}

static int connect_streams(struct net_connection *connection,
			   const struct tcp_handle *handle)
{
	while (connection->connected < connection->stream_count) {
		u32 index = connection->connected;
		int fd = connection->streams[index].fd, err;

		if (fd < 0)
			fd = tcp_connect(handle, connection->device);
		if (fd < 0)
			return fd;
		connection->streams[index].fd = fd;
		err = tcp_send_hello(fd, handle, index);
		if (err)
			return err;
		connection->connected++;
	}
	return 0;
}

int net_connect(int dev, void *given, void **comm)
{
	const struct device *device = plugin_device(dev);
	u8 *state = (u8 *)given + HANDLE_STATE_OFFSET;
	struct net_connection *connection;
	struct tcp_handle handle;
	int err;

	*comm = NULL;
	if (!device)
		return NCCL_INVALID_ARGUMENT;
	if (tcp_read_handle(&handle, given))
		return plugin_log(
			NCCL_INVALID_USAGE,
			"a peer has another network plugin, or another version of this one; install the same on all hosts");
	memcpy(&connection, state, sizeof(connection));
	memset(state, 0, sizeof(connection));
	connection = connection ?: create(device, handle.streams);
	if (!connection)
		return plugin_log(NCCL_SYSTEM_ERROR, "out of memory");
	connection->sends = true;
	strcpy(connection->peer, ina_addr_text(&handle.addr));

	err = connect_streams(connection, &handle);
	if (!err)
		return hand_over(connection, comm);
	if (err == -EAGAIN) {
		memcpy(state, &connection, sizeof(connection));
		return NCCL_OK;
	}
	plugin_log(
		NCCL_REMOTE_ERROR,
		"cannot connect to %s: %s; check NCCL_SOCKET_IFNAME and the firewall",
		connection->peer, strerror(-err));
	net_close(connection);
	return NCCL_REMOTE_ERROR;
}

static void name_peer(struct net_connection *connection)
{
	union ina_sockaddr name = {};
	socklen_t size = sizeof(name);
	struct ina_addr addr;

	getpeername(connection->streams[0].fd, &name.any, &size);
	addr = ina_addr_from_socket(&name);
	strcpy(connection->peer, ina_addr_text(&addr));
}

int net_accept(void *given, void **comm)
{
	struct net_listener *listener = given;
	const struct device *device = listener->device;
	struct net_connection *connection;
	u32 index;
	int fd;

	*comm = NULL;
	connection = listener->accepting ?: create(device, device->streams);
	if (!connection)
		return plugin_log(NCCL_SYSTEM_ERROR, "out of memory");
	listener->accepting = connection;
	while (connection->connected < connection->stream_count) {
		fd = tcp_accept(&listener->tcp, 0, &index);
		if (fd == -EAGAIN)
			return NCCL_OK;
		if (fd < 0)
			return plugin_log(NCCL_SYSTEM_ERROR,
					  "cannot accept on %s: %s",
					  device->name, strerror(-fd));
		if (index >= connection->stream_count ||
		    connection->streams[index].fd >= 0) {
			ina_fd_close(&fd);
			continue;
		}
		connection->streams[index].fd = fd;
		connection->connected++;
	}
	listener->accepting = NULL;
	name_peer(connection);
	return hand_over(connection, comm);
}
