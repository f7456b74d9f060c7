// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "private_fd.h"

struct private_fd {
	int fd;
	int *holder; /* the variable that a child sets to -1, or NULL */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct private_fd *kept;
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
	while (count) {
		close(kept[--count].fd);
		if (kept[count].holder)
			*kept[count].holder = -1;
	}
	drop_lock();
}

/*
 * This lock is taken under all others of libina, so fork() must take it last.
 * fork() runs its handlers in the reverse of their registration, and the priority
 * registers these before any other constructor's.
 */
__attribute__((constructor(101))) static void guard_fork(void)
{
	pthread_atfork(take_lock, drop_lock, close_all);
}

/* Under the lock. Without memory for the list, a child does inherit @fd. */
static void add(int fd, int *holder)
{
	struct private_fd *grown;

	if (holder)
		*holder = fd < 0 ? -1 : fd;
	if (fd < 0)
		return;
	grown = reallocarray(kept, count + 1, sizeof(*kept));
	if (!grown)
		return;
	kept = grown;
	kept[count++] = (struct private_fd){ fd, holder };
}

int ina_fd_keep_in(int *holder, int fd)
{
	if (fd < 0 && !holder)
		return fd;
	take_lock();
	add(fd, holder);
	drop_lock();
	return fd;
}

int ina_fd_keep(int fd)
{
	return ina_fd_keep_in(NULL, fd);
}

int ina_fd_socket(int *holder, int family, int type)
{
	int fd, err;

	take_lock();
	fd = socket(family, type | SOCK_CLOEXEC, 0);
	err = fd < 0 ? -errno : 0;
	add(fd, holder);
	drop_lock();
	return err;
}

void *ina_fd_map(int fd, size_t bytes)
{
	void *memory;
	int err;

	take_lock();
	memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	err = memory == MAP_FAILED || madvise(memory, bytes, MADV_DONTFORK) ?
		      errno :
		      0;
	if (err && memory != MAP_FAILED)
		munmap(memory, bytes);
	drop_lock();
	if (!err)
		return memory;
	errno = err;
	return NULL;
}

void ina_fd_close(int *fd)
{
	if (*fd < 0)
		return;
	take_lock();
	for (size_t i = 0; i < count; i++)
		if (kept[i].fd == *fd)
			kept[i] = kept[--count];
	close(*fd);
	*fd = -1;
	drop_lock();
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
