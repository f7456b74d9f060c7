// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "private_fd.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int *kept;
static size_t count;

static void take_lock(void)
{
	pthread_mutex_lock(&lock);
}

static void drop_lock(void)
{
	pthread_mutex_unlock(&lock);
}

static void close_all(void)
{
	while (count)
		close(kept[--count]);
	drop_lock();
}

__attribute__((constructor)) static void guard_fork(void)
{
	pthread_atfork(take_lock, drop_lock, close_all);
}

/* Without memory a child does hold it, and a death shows at the deadline. */
int ina_fd_keep(int fd)
{
	int *grown;

	if (fd < 0)
		return fd;
	take_lock();
	grown = reallocarray(kept, count + 1, sizeof(*kept));
	if (grown) {
		kept = grown;
		kept[count++] = fd;
	}
	drop_lock();
	return fd;
}

void ina_fd_close(int *fd)
{
	if (*fd < 0)
		return;
	take_lock();
	for (size_t i = 0; i < count; i++)
		if (kept[i] == *fd)
			kept[i] = kept[--count];
	close(*fd);
	drop_lock();
	*fd = -1;
}

static int open_named(const char *kind, u64 number, bool listens)
{
	struct sockaddr_un name = { .sun_family = AF_UNIX };
	struct sockaddr *any = (struct sockaddr *)&name;
	socklen_t size = offsetof(struct sockaddr_un, sun_path) + 1 +
			 snprintf(name.sun_path + 1, sizeof(name.sun_path) - 1,
				  "ina/%s/%llu", kind, number);
	int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC,
			0);
	int err;

	if (fd < 0)
		return -errno;
	ina_fd_keep(fd);
	if (listens ? !bind(fd, any, size) && !listen(fd, SOMAXCONN) :
		      !connect(fd, any, size))
		return fd;
	err = -errno;
	ina_fd_close(&fd);
	return err;
}

int ina_fd_listen(const char *kind, u64 number)
{
	return open_named(kind, number, true);
}

int ina_fd_connect(const char *kind, u64 number)
{
	return open_named(kind, number, false);
}
