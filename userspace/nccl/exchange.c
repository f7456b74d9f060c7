// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>

#include "exchange.h"
#include "util/clock.h"
#include "util/net/resolve.h"
#include "util/private_fd.h"
#include "util/text.h"

static int ms_left(const struct exchange *ex)
{
	u64 now = ina_now_ms();

	return now < ex->deadline_ms ? ex->deadline_ms - now : 0;
}

static int await(const struct exchange *ex, int fd, short events)
{
	int ms = ms_left(ex);

	if (!ms)
		return -ETIMEDOUT;
	poll(&(struct pollfd){ fd, events, 0 }, 1, ms);
	return 0;
}

static int accept_all(struct exchange *ex, struct tcp_listener *listener)
{
	for (int missing = 1; missing < ex->size;) {
		int ms = ms_left(ex), fd;
		u32 rank = 0;

		fd = ms ? tcp_accept(listener, ms, &rank) : -ETIMEDOUT;
		if (fd == -EAGAIN)
			continue;
		if (fd < 0)
			return ina_explain(ex->error, fd,
					   "rank %d has not connected: %s",
					   missing, strerror(-fd));
		if (rank && rank < (u32)ex->size && ex->peers[rank] < 0)
			ex->peers[rank] = fd;
		else
			ina_fd_close(&fd);
		while (missing < ex->size && ex->peers[missing] >= 0)
			missing++;
	}
	return 0;
}

static int connect_root(struct exchange *ex, const struct tcp_handle *root,
			const struct device *device)
{
	int fd = tcp_connect(root, device), err = fd;

	if (fd >= 0) {
		ex->peers[0] = fd;
		do
			err = await(ex, fd, POLLOUT) ?:
				      tcp_send_hello(fd, root, ex->rank);
		while (err == -EAGAIN);
	}
	if (!err)
		return 0;
	return ina_explain(ex->error, err, "cannot connect to rank 0 at %s: %s",
			   ina_addr_text(&root->addr), strerror(-err));
}

int exchange_open(struct exchange *ex, struct tcp_listener *listener,
		  const struct tcp_handle *root, const struct device *device)
{
	memset(ex->peers, -1, sizeof(ex->peers));
	ex->deadline_ms = ina_now_ms() + ex->timeout_ms;
	return ex->rank ? connect_root(ex, root, device) :
			  accept_all(ex, listener);
}

static int transfer(struct exchange *ex, int rank, short direction, u8 *data,
		    size_t bytes)
{
	int fd = ex->peers[rank], err = 0;

	while (!err && bytes) {
		ssize_t moved = direction == POLLOUT ?
					send(fd, data, bytes, MSG_NOSIGNAL) :
					recv(fd, data, bytes, 0);

		if (moved > 0) {
			data += moved;
			bytes -= moved;
		} else if (moved && errno == EAGAIN) {
			err = await(ex, fd, direction);
		} else {
			err = moved ? -errno : -ECONNRESET;
		}
	}
	if (!err)
		return 0;
	return ina_explain(ex->error, err,
			   "lost the connection with rank %d: %s", rank,
			   strerror(-err));
}

int exchange_gather(void *arg, const void *mine, void *given, size_t bytes)
{
	struct exchange *ex = arg;
	u8 *all = given, *own = all + ex->rank * bytes;
	int err = 0;

	ex->deadline_ms = ina_now_ms() + ex->timeout_ms;
	memmove(own, mine, bytes);
	if (ex->rank)
		return transfer(ex, 0, POLLOUT, own, bytes) ?:
			       transfer(ex, 0, POLLIN, all, ex->size * bytes);
	for (int rank = 1; !err && rank < ex->size; rank++)
		err = transfer(ex, rank, POLLIN, all + rank * bytes, bytes);
	for (int rank = 1; !err && rank < ex->size; rank++)
		err = transfer(ex, rank, POLLOUT, all, ex->size * bytes);
	return err;
}

void exchange_close(struct exchange *ex)
{
	for (int rank = 0; rank < ex->size; rank++)
		ina_fd_close(&ex->peers[rank]);
}
