// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Moving messages over a point-to-point connection. */
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/eventfd.h>

#include "net.h"
#include "util/affinity.h"
#include "util/private_fd.h"

#define get(member) __atomic_load_n(&(member), __ATOMIC_ACQUIRE)
#define set(member, value) __atomic_store_n(&(member), value, __ATOMIC_RELEASE)

#define HEADER_BYTES sizeof(u32)

/* Makes one system call. A receiver reads the length before it reads the data. */
static ssize_t move_some(int fd, struct net_request *request, bool sends)
{
	size_t header = ina_min(request->moved, HEADER_BYTES);
	size_t body = request->moved - header;
	struct iovec parts[] = {
		{ (u8 *)&request->length + header, HEADER_BYTES - header },
		{ request->data + body, request->length - body },
	};
	struct msghdr message = { .msg_iov = parts, .msg_iovlen = 2 };

	if (sends)
		return sendmsg(fd, &message, MSG_NOSIGNAL);
	message.msg_iovlen = header < HEADER_BYTES ? 1 : 2;
	return recvmsg(fd, &message, 0);
}

/* Returns whether the message is complete. An error ends the connection. */
static bool move(struct net_connection *connection, int fd,
		 struct net_request *request)
{
	int result = NCCL_OK;

	while (!result && request->moved < HEADER_BYTES + request->length) {
		ssize_t moved = move_some(fd, request, connection->sends);

		if (moved < 0 && errno == EAGAIN)
			return false;
		if (moved > 0)
			request->moved += moved;
		else
			result = plugin_log(NCCL_REMOTE_ERROR,
					    "lost the connection with %s: %s",
					    connection->peer,
					    moved ? strerror(errno) :
						    "the peer has closed it");
		if (request->moved >= HEADER_BYTES &&
		    request->length > request->room)
			result = plugin_log(
				NCCL_INVALID_USAGE,
				"%s sends %u bytes where at most %zu are expected; do the ranks make the same calls, with the same NCCL_ variables?",
				connection->peer, request->length,
				request->room);
	}
	if (result)
		set(connection->result, result);
	return !result;
}

/* Returns whether @stream has a message left, which waits for its socket. */
static bool advance(struct net_connection *connection,
		    struct net_stream *stream)
{
	while (!get(connection->result) &&
	       stream->next < get(connection->posted)) {
		struct net_request *request =
			&connection->requests[stream->next % NCCL_REQUESTS];

		if (!move(connection, stream->fd, request))
			return true;
		stream->next += connection->stream_count;
		set(request->state, NET_DONE);
	}
	return false;
}

static void advance_unless_threaded(struct net_connection *connection)
{
	if (connection->worker_count)
		return;
	for (u32 i = 0; i < connection->stream_count; i++)
		advance(connection, &connection->streams[i]);
}

static void *work(void *arg)
{
	struct net_worker *worker = arg;
	struct net_connection *connection = worker->connection;
	short ready = connection->sends ? POLLOUT : POLLIN;
	struct pollfd waits[1 + PLUGIN_STREAMS_MAX] = { { worker->wake, POLLIN,
							  0 } };

	while (!get(connection->result)) {
		eventfd_t wakes;
		u32 count = 1;

		for (u32 i = worker - connection->workers;
		     i < connection->stream_count;
		     i += connection->worker_count)
			if (advance(connection, &connection->streams[i]))
				waits[count++] = (struct pollfd){
					connection->streams[i].fd, ready, 0
				};
		if (poll(waits, count, -1) > 0 && waits[0].revents)
			eventfd_read(worker->wake, &wakes);
	}
	return NULL;
}

int net_start_workers(struct net_connection *connection)
{
	static const struct ina_affinity anywhere;

	while (connection->started < connection->worker_count) {
		struct net_worker *worker =
			&connection->workers[connection->started];
		int err;

		worker->connection = connection;
		worker->wake = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
		err = worker->wake < 0 ?
			      errno :
			      ina_thread_start(&worker->thread, "ina-tcp",
					       &anywhere, work, worker);
		if (err) {
			ina_fd_close(&worker->wake);
			return plugin_log(NCCL_SYSTEM_ERROR,
					  "cannot start a thread: %s",
					  strerror(err));
		}
		connection->started++;
	}
	return NCCL_OK;
}

void net_stop_workers(struct net_connection *connection)
{
	set(connection->result, NCCL_INVALID_USAGE);
	while (connection->started) {
		struct net_worker *worker =
			&connection->workers[--connection->started];

		eventfd_write(worker->wake, 1);
		pthread_join(worker->thread, NULL);
		ina_fd_close(&worker->wake);
	}
}

int net_post(void *comm, void *data, size_t bytes, void **out)
{
	struct net_connection *connection = comm;
	u64 number = connection->posted;
	struct net_request *request =
		&connection->requests[number % NCCL_REQUESTS];
	u32 stream = number % connection->stream_count;
	int result = get(connection->result);

	*out = NULL;
	if (bytes > PLUGIN_BYTES_MAX)
		return plugin_log(NCCL_INVALID_ARGUMENT,
				  "a message has %zu bytes; the most is %lu",
				  bytes, PLUGIN_BYTES_MAX);
	if (result || get(request->state) != NET_FREE)
		return result;
	*request = (struct net_request){
		.connection = connection,
		.data = data,
		.room = bytes,
		.length = connection->sends ? bytes : 0,
		.state = NET_POSTED,
	};
	set(connection->posted, number + 1);
	*out = request;
	if (connection->worker_count)
		eventfd_write(
			connection->workers[stream % connection->worker_count]
				.wake,
			1);
	else if (connection->sends)
		advance_unless_threaded(connection);
	return NCCL_OK;
}

int net_test(void *given, int *done, int *bytes)
{
	struct net_request *request = given;
	int result;

	if (get(request->state) != NET_DONE)
		advance_unless_threaded(request->connection);
	result = get(request->connection->result);
	*done = get(request->state) == NET_DONE;
	if (!*done)
		return result;
	if (bytes)
		*bytes = request->length;
	set(request->state, NET_FREE);
	return NCCL_OK;
}

/* When NCCL aborts, it frees buffers with requests in flight, and closes later. */
int net_deregister(void *comm, void *region)
{
	struct net_connection *connection = comm;

	for (int i = 0; i < NCCL_REQUESTS; i++)
		if (get(connection->requests[i].state) == NET_POSTED &&
		    region_holds(region, connection->requests[i].data))
			net_stop_workers(connection);
	free(region);
	return NCCL_OK;
}
