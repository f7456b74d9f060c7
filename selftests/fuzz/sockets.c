// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "socket.h"

u64 mock_now = 1000000 * INA_MS;
bool mock_idle;
static struct mock mocks[MOCK_SOCKETS];

#define for_each_fd(fd) \
	for (int fd = MOCK_FIRST_FD; fd < MOCK_FIRST_FD + MOCK_SOCKETS; fd++)

static struct mock *at(int fd)
{
	return &mocks[fd - MOCK_FIRST_FD];
}

bool mock_is_open(int fd)
{
	return fd >= MOCK_FIRST_FD && fd < MOCK_FIRST_FD + MOCK_SOCKETS &&
	       at(fd)->open;
}

struct mock *mock_of(int fd)
{
	if (mock_is_open(fd))
		return at(fd);
	errno = EBADF;
	return NULL;
}

u32 mock_open_count(void)
{
	u32 count = 0;

	for_each_fd(fd)
		count += at(fd)->open;
	return count;
}

int mock_open(int family, int type)
{
	for_each_fd(fd) {
		if (at(fd)->open)
			continue;
		*at(fd) = (struct mock){ true, .family = family, .type = type };
		return fd;
	}
	errno = EMFILE;
	return -1;
}

int mock_bound(int type, u16 port)
{
	for_each_fd(fd)
		if (at(fd)->open && at(fd)->bound && at(fd)->type == type &&
		    at(fd)->addr.port == htons(port))
			return fd;
	return -1;
}

int mock_call(int listener, u32 uid)
{
	const struct mock *listening = mock_of(listener);
	int fd = listening ? mock_open(listening->family, listening->type) : -1;

	if (fd >= 0) {
		at(fd)->listener = listener;
		at(fd)->uid = uid;
	}
	return fd;
}

int mock_caller(int listener)
{
	for_each_fd(fd)
		if (at(fd)->open && at(fd)->listener == listener)
			return fd;
	return -1;
}

int mock_udp(const struct ina_addr *addr)
{
	int fd = mock_open(ina_addr_family(addr), SOCK_DGRAM);

	if (fd >= 0)
		at(fd)->addr = *addr;
	return fd;
}

void mock_write(int fd, const struct mock_message *mock_message)
{
	struct waiting *new, **end;

	if (!mock_is_open(fd) || at(fd)->hung_up ||
	    (at(fd)->type == SOCK_STREAM && !mock_message->size)) {
		if (mock_message->passed)
			close(mock_message->passed);
		return;
	}
	new = calloc(1, sizeof(*new) + mock_message->size);
	new->mock_message = *mock_message;
	new->mock_message.data =
		memcpy(new->data, mock_message->data, mock_message->size);
	for (end = &at(fd)->waiting; *end;)
		end = &(*end)->next;
	*end = new;
}

void mock_hang_up(int fd)
{
	if (mock_is_open(fd))
		at(fd)->hung_up = true;
}

REAL(close);

int __wrap_close(int fd)
{
	struct waiting *waiting;

	if (fd < MOCK_FIRST_FD)
		return __real_close(fd);
	MUST(mock_is_open(fd));
	at(fd)->open = false;
	while ((waiting = at(fd)->waiting)) {
		at(fd)->waiting = waiting->next;
		if (waiting->mock_message.passed)
			close(waiting->mock_message.passed);
		free(waiting);
	}
	for (int caller; (caller = mock_caller(fd)) >= 0;)
		close(caller);
	return 0;
}

int __wrap_epoll_create1(int flags)
{
	return mock_open(AF_UNSPEC, 0);
}

int __wrap_epoll_ctl(int set, int op, int fd, struct epoll_event *event)
{
	struct mock *mock = mock_of(fd);

	if (!mock || mock->set != (op == EPOLL_CTL_ADD ? 0 : set))
		return -1;
	mock->set = op == EPOLL_CTL_DEL ? 0 : set;
	if (mock->set)
		mock->event = *event;
	return 0;
}

static bool is_ready(int fd, u32 events)
{
	if (at(fd)->hung_up || events & EPOLLOUT)
		return true;
	return events & EPOLLIN &&
	       (at(fd)->waiting || (at(fd)->bound && mock_caller(fd) >= 0));
}

/* A set is ready if one of its sockets is. */
int __wrap_epoll_wait(int set, struct epoll_event *event, int most, int ms)
{
	mock_idle = false;
	for_each_fd(fd) {
		const struct mock *mock = at(fd);

		if (!mock->open || !mock->set ||
		    !is_ready(fd, mock->event.events))
			continue;
		if (mock->set != set)
			mock = at(mock->set);
		if (mock->set != set)
			continue;
		*event = mock->event;
		return 1;
	}
	mock_idle = true;
	return 0;
}

int __wrap_poll(struct pollfd *fds, nfds_t count, int ms)
{
	int ready = 0;

	for (struct pollfd *each = fds; each < fds + count; each++) {
		if (!mock_is_open(each->fd))
			continue;
		mock_wait(each->fd);
		each->revents = is_ready(each->fd, EPOLLIN) ? POLLIN : 0;
		ready += each->revents;
	}
	MUST(ready || ms >= 0);
	mock_now += ready ? 0 : ms * INA_MS;
	return ready;
}

REAL(clock_gettime);

int __wrap_clock_gettime(clockid_t clock, struct timespec *time)
{
	if (clock != CLOCK_MONOTONIC)
		return __real_clock_gettime(clock, time);
	mock_now += INA_US;
	time->tv_sec = mock_now / (1000 * INA_MS);
	time->tv_nsec = mock_now % (1000 * INA_MS);
	return 0;
}

REAL(setitimer);

int __wrap_setitimer(int which, const struct itimerval *to,
		     struct itimerval *old)
{
	return which == ITIMER_REAL ? 0 : __real_setitimer(which, to, old);
}

void __wrap_randombytes_buf(void *to, size_t size)
{
	static u64 count;

	for (size_t i = 0; i < size; i++)
		((u8 *)to)[i] = ina_fold(++count);
}

int __wrap_getentropy(void *to, size_t size)
{
	__wrap_randombytes_buf(to, size);
	return 0;
}
