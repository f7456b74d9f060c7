// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

#include <inad/log/log.h>
#include <inad/xdp/xdp.h>
#include <util/loop.h>
#include <util/must.h>
#include <util/net/datagram.h>

#include "passed_fd.h"

#define STACK_BYTES (256 << 10)
#define HANDOVER_TRIES 10000
#define HANDOVER_GAP_US 50

/* A descriptor of a kind that no engine passes. The thread that closes it may hang. */
struct closing {
	LIST_ENTRY(closing) link;
	_Atomic bool closed;
	int fd;
	u32 uid;
};

static LIST_HEAD(, closing) closing_fds;

static void on_alarm(int signal)
{
}

void passed_start(void)
{
	struct sigaction action = { .sa_handler = on_alarm,
				    .sa_flags = SA_RESTART };

	sigaction(SIGALRM, &action, NULL);
}

/*
 * The kernel does not flush a descriptor that it drops unreceived, but a socket can
 * still linger there until a signal arrives. So raise SIGALRM every millisecond.
 */
static void interrupt_sleeps(bool on)
{
	struct timeval gap = { .tv_usec = on ? 1000 : 0 };

	setitimer(ITIMER_REAL, &(struct itimerval){ gap, gap }, NULL);
}

void passed_close_socket(int socket)
{
	interrupt_sleeps(true);
	close(socket);
	interrupt_sleeps(false);
}

ssize_t passed_receive(int socket, void *data, size_t size, int *fds)
{
	u64 control[CMSG_SPACE(PASSED_MAX * sizeof(int)) / sizeof(u64)];
	struct iovec iov = { data, size };
	struct msghdr msg = { .msg_iov = &iov, .msg_iovlen = 1 };
	struct cmsghdr *rights;
	ssize_t got;

	if (fds) {
		msg.msg_control = control;
		msg.msg_controllen = CMSG_LEN(PASSED_MAX * sizeof(int));
	}
	interrupt_sleeps(true);
	got = recvmsg(socket, &msg, MSG_CMSG_CLOEXEC);
	got = got < 0 ? -errno : got;
	interrupt_sleeps(false);
	rights = got < 0 ? NULL : CMSG_FIRSTHDR(&msg);
	if (fds && rights && rights->cmsg_type == SCM_RIGHTS)
		memcpy(fds, CMSG_DATA(rights), rights->cmsg_len - CMSG_LEN(0));
	return got;
}

static void *close_in_thread(void *data)
{
	struct closing *closing = data;

	close(closing->fd);
	closing->closed = true;
	return NULL;
}

static int start_thread(struct closing *closing)
{
	pthread_attr_t attributes;
	sigset_t all, before;
	pthread_t thread;
	int error;

	sigfillset(&all);
	pthread_attr_init(&attributes);
	pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
	pthread_attr_setstacksize(&attributes, STACK_BYTES);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	error = pthread_create(&thread, &attributes, close_in_thread, closing);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	pthread_attr_destroy(&attributes);
	return error;
}

/*
 * Waits until the thread's close() has freed the descriptor's number, which it does
 * before it can hang. Otherwise passed_stop() could close the file itself, and hang.
 */
static void await_handover(int fd)
{
	for (u32 i = 0; i < HANDOVER_TRIES && fcntl(fd, F_GETFD) >= 0; i++)
		usleep(HANDOVER_GAP_US);
}

/* This avoids fstat(), which could also hang on a FUSE server. */
static bool closes_at_once(int fd)
{
	return ina_socket_is_udp(fd) || xdp_memory_id(fd);
}

void passed_close(int fd, u32 uid)
{
	struct closing *closing;
	int error;

	if (fd < 0)
		return;
	if (closes_at_once(fd)) {
		close(fd);
		return;
	}
	closing = must_alloc(1, sizeof(*closing));
	closing->fd = fd;
	closing->uid = uid;
	LIST_INSERT_HEAD(&closing_fds, closing, link);
	error = start_thread(closing);
	if (error)
		log_warn("cannot close a descriptor of uid %u: %s", uid,
			 strerror(error));
	else
		await_handover(fd);
}

u32 passed_stuck(u32 uid)
{
	struct closing *closing, *next;
	u32 count = 0;

	list_for_each_entry_safe(closing, next, &closing_fds) {
		if (closing->closed) {
			LIST_REMOVE(closing, link);
			free(closing);
		} else {
			count += closing->uid == uid;
		}
	}
	return count;
}

void passed_stop(void)
{
	passed_stuck(0);
	if (LIST_EMPTY(&closing_fds))
		return;
	interrupt_sleeps(true);
	close_range(STDERR_FILENO + 1, ~0U, 0);
	interrupt_sleeps(false);
}
