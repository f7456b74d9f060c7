// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The calls act as they do on any Linux socket. */
#include <kselftest_harness.h>
#include <pthread.h>
#include <signal.h>
#include <sys/time.h>

#include "job.h"

static u32 words[INA_RING_MIN / 4 + 1] = { 1, 2, 3 };

FIXTURE(pair)
{
	struct job job;
	int a, b;
};

FIXTURE_SETUP(pair)
{
	job_init(&self->job, 2, "127.0.0.1");
	job_open(&self->job);
	self->a = self->job.fd[0];
	self->b = self->job.fd[1];
}

FIXTURE_TEARDOWN(pair)
{
}

static void set_timeout(int fd, int name, int ms)
{
	struct timeval time = { .tv_usec = ms * 1000 };

	must(!setsockopt(fd, SOL_SOCKET, name, &time, sizeof(time)));
}

static void send_both(int a, int b, size_t bytes)
{
	must(send(a, words, bytes, 0) == (ssize_t)bytes);
	must(send(b, words, bytes, 0) == (ssize_t)bytes);
}

TEST(other_kinds_of_socket)
{
	int fd[2];

	EXPECT_ERRNO(ESOCKTNOSUPPORT, socket(AF_INA, SOCK_STREAM, 0));
	EXPECT_ERRNO(EPROTONOSUPPORT, socket(AF_INA, SOCK_SEQPACKET, 1));
	EXPECT_ERRNO(EOPNOTSUPP, socketpair(AF_INA, SOCK_SEQPACKET, 0, fd));
}

TEST(before_connect)
{
	int fd = socket(AF_INA, SOCK_SEQPACKET, 0);
	struct sockaddr_ina addr;
	socklen_t len = sizeof(addr);

	EXPECT_ERRNO(ENOTCONN, send(fd, words, 4, 0));
	EXPECT_ERRNO(ENOTCONN, recv(fd, words, 4, 0));
	EXPECT_ERRNO(ENOTCONN, shutdown(fd, SHUT_RDWR));
	EXPECT_TEXT("connect()", text_of(fd, INA_ERROR));
	EXPECT_ERRNO(ENOTCONN, getpeername(fd, (struct sockaddr *)&addr, &len));
	EXPECT_ERRNO(EOPNOTSUPP, listen(fd, 1));
	EXPECT_EQ(INA_STATE_NEW, info_of(fd).state);
	EXPECT_EQ(POLLOUT | POLLHUP, events_of(fd, POLLIN | POLLOUT, 0));
}

TEST(bad_options)
{
	const struct ina_addr root = address("127.0.0.1", ROOT_PORT);
	const struct {
		struct ina_job job;
		const char *why;
	} bad[] = {
		{ { .size = 0, .root = root }, "1 to 256" },
		{ { .size = 257, .root = root }, "1 to 256" },
		{ { .size = 2, .root = root, .dedicated = 2 }, "dedicated" },
		{ { .size = 2, .root = root, .mtu = 500 }, "MTU" },
		{ { .size = 2 }, "one host" },
		{ { .size = 2, .root = address("224.0.0.1", 1) }, "one host" },
	};
	int fd = socket(AF_INA, SOCK_SEQPACKET, 0);
	socklen_t len = sizeof(u32);
	u32 ring;

	for (u32 i = 0; i < ARRAY_SIZE(bad); i++) {
		EXPECT_ERRNO(EINVAL, setsockopt(fd, SOL_INA, INA_JOB,
						&bad[i].job, sizeof(bad->job)));
		EXPECT_TEXT(bad[i].why, text_of(fd, INA_ERROR));
	}
	EXPECT_ERRNO(EINVAL, set_number(fd, INA_JOB, 0));
	EXPECT_ERRNO(EFAULT, setsockopt(fd, SOL_INA, INA_JOB, NULL,
					sizeof(struct ina_job)));
	EXPECT_ERRNO(EINVAL, set_number(fd, INA_TIMEOUT_MS, 0));
	EXPECT_ERRNO(EINVAL, set_number(fd, INA_RING, INA_RING_MAX + 1));
	EXPECT_TEXT("INA_RING is 65536 to 8388608", text_of(fd, INA_ERROR));
	EXPECT_ERRNO(ENOPROTOOPT, set_number(fd, INA_INFO, 0));
	EXPECT_ERRNO(ENOPROTOOPT, getsockopt(fd, SOL_INA, 99, &ring, &len));
	EXPECT_ERRNO(ENOPROTOOPT, getsockopt(fd, IPPROTO_IP, 1, &ring, &len));

	ASSERT_EQ(0, set_number(fd, INA_RING, INA_RING_MIN + 1));
	ASSERT_EQ(0, getsockopt(fd, SOL_INA, INA_RING, &ring, &len));
	EXPECT_EQ(INA_RING_MIN + getpagesize(), ring);
}

TEST(a_short_buffer_gets_the_front_of_an_option)
{
	int fd = socket(AF_INA, SOCK_SEQPACKET, 0);
	char text[8] = "xxxxxxx";
	socklen_t len = 5;

	EXPECT_ERRNO(ENOTCONN, send(fd, words, 4, 0));
	ASSERT_EQ(0, getsockopt(fd, SOL_INA, INA_ERROR, text, &len));
	EXPECT_EQ(5, len);
	EXPECT_EQ(0, memcmp(text, "call\0xx", sizeof(text)));
}

TEST(a_bad_address_leaves_the_socket_usable)
{
	struct sockaddr_ina addr = { .family = AF_INET };
	struct job job;
	int fd;

	job_init(&job, 1, "127.0.0.1");
	fd = socket(AF_INA, SOCK_SEQPACKET, 0);
	EXPECT_ERRNO(EAFNOSUPPORT,
		     connect(fd, (struct sockaddr *)&addr, sizeof(addr)));
	EXPECT_ERRNO(EINVAL,
		     connect(fd, (struct sockaddr *)&addr, sizeof(addr) - 1));
	EXPECT_ERRNO(ENOENT, job_connect(&job, fd, 0));
	EXPECT_TEXT("INA_JOB", text_of(fd, INA_ERROR));
	ASSERT_EQ(0,
		  setsockopt(fd, SOL_INA, INA_JOB, &job.job, sizeof(job.job)));
	EXPECT_ERRNO(EINVAL, job_connect(&job, fd, 1));
	EXPECT_TEXT("rank 1", text_of(fd, INA_ERROR));
	EXPECT_ERRNO(0, job_connect(&job, fd, 0));
	EXPECT_ERRNO(EISCONN, job_connect(&job, fd, 0));
	EXPECT_ERRNO(EISCONN, set_number(fd, INA_RING, INA_RING_MIN));
}

TEST(connect_without_blocking)
{
	socklen_t len = sizeof(int);
	struct job job;
	int fd, err;

	job_init(&job, 2, "127.0.0.1");
	fd = job_socket(&job);
	set_timeout(fd, SO_SNDTIMEO, 20);
	EXPECT_ERRNO(EINPROGRESS, job_connect(&job, fd, 1));
	ASSERT_EQ(0, fcntl(fd, F_SETFL, O_NONBLOCK));
	EXPECT_ERRNO(EALREADY, job_connect(&job, fd, 1));
	EXPECT_ERRNO(EAGAIN, send(fd, words, 4, 0));
	EXPECT_EQ(0, events_of(fd, POLLIN | POLLOUT, 0));
	job_begin(&job, 0);
	EXPECT_EQ(POLLOUT, events_of(fd, POLLIN | POLLOUT, PATIENCE_MS));
	ASSERT_EQ(0, getsockopt(fd, SOL_SOCKET, SO_ERROR, &err, &len));
	EXPECT_EQ(0, err);
}

TEST_F(pair, names_and_reasons)
{
	struct sockaddr_ina addr;
	socklen_t len = sizeof(addr);
	struct ina_info info = info_of(self->b);

	ASSERT_EQ(0, getsockname(self->b, (struct sockaddr *)&addr, &len));
	EXPECT_EQ(AF_INA, addr.family);
	EXPECT_EQ(1, addr.rank);
	EXPECT_EQ(self->job.id, addr.job);
	ASSERT_EQ(0, getpeername(self->b, (struct sockaddr *)&addr, &len));
	EXPECT_EQ(0, addr.rank);
	EXPECT_EQ(INA_STATE_OPEN, info.state);
	EXPECT_EQ(2, info.size);
	EXPECT_EQ(INA_INFO_MODULE, info.flags);
	EXPECT_TEXT("inad is not running", text_of(self->b, INA_NO_FAST_PATH));
	EXPECT_TEXT("inad is not running", text_of(self->b, INA_NO_SWITCH));
}

TEST_F(pair, bad_messages)
{
	const struct {
		struct ina_message message;
		size_t len;
		int err;
		const char *why;
	} bad[] = {
		{ { .width = 4, .op = 5 }, 4, EINVAL, "operation" },
		{ { .width = 3 }, 12, EINVAL, "wide" },
		{ { .width = 8 }, 12, EINVAL, "whole number" },
		{ { .width = 4, .flags = 2 }, 4, EINVAL, "flag" },
		{ { .width = 4 },
		  sizeof(words),
		  EMSGSIZE,
		  "larger than the ring" },
		{ { .width = 4, .flags = 1 }, 4, EINVAL, "no buffer" },
		{ { .width = 4, .flags = 1, .offset = 4 }, 0, EINVAL, "offset" },
		{ { .width = 4, .flags = 1, .offset = -64, .bytes = 128 },
		  0,
		  EINVAL,
		  "beyond" },
	};
	struct cmsghdr cmsg = { CMSG_LEN(0), SOL_INA, INA_MESSAGE };
	struct msghdr msg = { .msg_control = &cmsg,
			      .msg_controllen = sizeof(cmsg) };

	for (u32 i = 0; i < ARRAY_SIZE(bad); i++) {
		EXPECT_ERRNO(bad[i].err,
			     send_message(self->a, words, bad[i].len,
					  &bad[i].message, 0));
		EXPECT_TEXT(bad[i].why, text_of(self->a, INA_ERROR));
	}
	EXPECT_ERRNO(EINVAL, sendmsg(self->a, &msg, 0));
	EXPECT_ERRNO(EFAULT, send(self->a, NULL, 4, 0));
	EXPECT_ERRNO(EOPNOTSUPP, send(self->a, words, 4, MSG_OOB));
	EXPECT_ERRNO(EOPNOTSUPP, recv(self->a, words, 4, MSG_OOB));
	EXPECT_ERRNO(EINVAL, shutdown(self->a, 3));
	EXPECT_TRUE(job_sums(&self->job, 10));
}

TEST_F(pair, peek_and_truncate)
{
	struct ina_message message;
	u32 got[3] = {};
	int flags = 0;

	send_both(self->a, self->b, 12);
	EXPECT_EQ(12, recv(self->a, NULL, 0, MSG_PEEK | MSG_TRUNC));
	EXPECT_ERRNO(EFAULT, recv(self->a, NULL, 12, 0));
	EXPECT_EQ(4, recv(self->a, got, 4, MSG_PEEK));
	EXPECT_EQ(2, got[0]);
	EXPECT_EQ(8, recv_message(self->a, got, 8, &message, &flags));
	EXPECT_EQ(MSG_TRUNC | MSG_EOR, flags);
	EXPECT_EQ(12, message.bytes);
	EXPECT_EQ(4, got[1]);
	EXPECT_EQ(0, got[2]);
	EXPECT_ERRNO(EAGAIN, recv(self->a, got, 12, MSG_DONTWAIT));
}

TEST_F(pair, poll_follows_the_ring)
{
	ASSERT_EQ(40000, send(self->a, words, 40000, 0));
	EXPECT_EQ(POLLOUT, events_of(self->a, POLLIN | POLLOUT, 0));
	EXPECT_ERRNO(EAGAIN, send(self->a, words, 40000, MSG_DONTWAIT));
	EXPECT_EQ(0, events_of(self->a, POLLIN | POLLOUT, 0));
	ASSERT_EQ(40000, send(self->b, words, 40000, 0));
	EXPECT_EQ(POLLIN, events_of(self->a, POLLIN | POLLOUT, PATIENCE_MS));
	ASSERT_EQ(0, recv(self->a, NULL, 0, 0));
	EXPECT_EQ(POLLOUT, events_of(self->a, POLLIN | POLLOUT, 0));
}

static bool got_sigio(const sigset_t *set)
{
	return sigtimedwait(set, NULL, &(struct timespec){}) == SIGIO;
}

TEST_F(pair, sigio_tells_of_room)
{
	static u8 data[INA_RING_MIN];
	int fd = self->job.fd[0];
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGIO);
	sigprocmask(SIG_BLOCK, &set, NULL);
	for (int rank = 0; rank < 2; rank++)
		ASSERT_LT(0, send(self->job.fd[rank], data, sizeof(data), 0));
	ASSERT_TRUE(events_of(fd, POLLIN, PATIENCE_MS));
	ASSERT_EQ(0, fcntl(fd, F_SETOWN, getpid()));
	ASSERT_EQ(0, fcntl(fd, F_SETFL, O_ASYNC | O_NONBLOCK));
	EXPECT_ERRNO(EAGAIN, send(fd, data, sizeof(data), 0));
	EXPECT_FALSE(got_sigio(&set));
	ASSERT_LT(0, recv(fd, data, sizeof(data), 0));
	EXPECT_TRUE(got_sigio(&set));
}

TEST_F(pair, messages_are_limited_in_number)
{
	for (u32 i = 0; i < INA_MESSAGES_MAX; i++)
		send_both(self->a, self->b, 0);
	EXPECT_ERRNO(EAGAIN, send(self->a, NULL, 0, MSG_DONTWAIT));
	EXPECT_EQ(0, events_of(self->a, POLLOUT, 0));
	ASSERT_EQ(0, recv(self->a, NULL, 0, 0));
	EXPECT_ERRNO(0, send(self->a, NULL, 0, MSG_DONTWAIT));
}

TEST_F(pair, time_outs_of_a_call_spare_the_flow)
{
	u64 start = now_ms();

	set_timeout(self->a, SO_SNDTIMEO, 50);
	set_timeout(self->a, SO_RCVTIMEO, 50);
	ASSERT_EQ(INA_RING_MIN, send(self->a, words, INA_RING_MIN, 0));
	EXPECT_ERRNO(EAGAIN, send(self->a, words, 4, 0));
	EXPECT_ERRNO(EAGAIN, recv(self->a, NULL, 0, 0));
	EXPECT_LE(start + 90, now_ms());
	ASSERT_EQ(INA_RING_MIN, send(self->b, words, INA_RING_MIN, 0));
	EXPECT_EQ(INA_RING_MIN, recv(self->b, NULL, 0, MSG_TRUNC));
}

static struct job *signalled_job;

static void ignore(int number)
{
}

static void join_as_root(int number)
{
	job_begin(signalled_job, 0);
}

static void send_as_root(int number)
{
	send(signalled_job->fd[0], words, 4, 0);
}

static void signal_soon(void (*handler)(int), int flags, int every_us)
{
	struct sigaction action = { .sa_handler = handler, .sa_flags = flags };
	struct itimerval timer = { { 0, every_us }, { 0, 100000 } };

	must(!sigaction(SIGALRM, &action, NULL));
	must(!setitimer(ITIMER_REAL, &timer, NULL));
}

TEST(signals_interrupt_or_restart)
{
	struct job job;
	int fd;

	job_init(&job, 2, "127.0.0.1");
	signalled_job = &job;
	fd = job_socket(&job);
	signal_soon(ignore, 0, 100000);
	EXPECT_ERRNO(EINTR, job_connect(&job, fd, 1));
	signal_soon(join_as_root, SA_RESTART, 0);
	EXPECT_ERRNO(0, job_connect(&job, fd, 1));

	ASSERT_EQ(4, send(fd, words, 4, 0));
	signal_soon(ignore, 0, 100000);
	EXPECT_ERRNO(EINTR, recv(fd, NULL, 0, 0));
	EXPECT_ERRNO(EINTR, send(fd, words, INA_RING_MIN, 0));
	signal_soon(send_as_root, SA_RESTART, 0);
	EXPECT_EQ(4, recv(fd, NULL, 0, MSG_TRUNC));
}

static void *recv_errno(void *fd)
{
	return (void *)(long)(recv(*(int *)fd, NULL, 0, 0) < 0 ? errno : 0);
}

static void *send_errno(void *fd)
{
	return (void *)(long)(send(*(int *)fd, words, 4, 0) < 0 ? errno : 0);
}

static int result_of(pthread_t thread)
{
	void *result;

	must(!pthread_join(thread, &result));
	return (long)result;
}

TEST_F(pair, recv_wakes_a_blocked_send)
{
	pthread_t sender;

	send_both(self->a, self->b, INA_RING_MIN);
	ASSERT_EQ(0, pthread_create(&sender, NULL, send_errno, &self->a));
	usleep(100000);
	EXPECT_EQ(0, recv(self->a, NULL, 0, 0));
	EXPECT_EQ(0, result_of(sender));
}

TEST_F(pair, shutdown_aborts_and_wakes_everyone)
{
	pthread_t sender, receiver, peer;

	ASSERT_EQ(INA_RING_MIN, send(self->a, words, INA_RING_MIN, 0));
	ASSERT_EQ(0, pthread_create(&sender, NULL, send_errno, &self->a));
	ASSERT_EQ(0, pthread_create(&receiver, NULL, recv_errno, &self->a));
	ASSERT_EQ(0, pthread_create(&peer, NULL, recv_errno, &self->b));
	usleep(100000);
	ASSERT_EQ(0, shutdown(self->a, SHUT_RDWR));
	EXPECT_EQ(ECONNABORTED, result_of(sender));
	EXPECT_EQ(ECONNABORTED, result_of(receiver));
	EXPECT_EQ(ECONNABORTED, result_of(peer));
	EXPECT_TEXT("rank 0 (127.0.0.1:23100) aborted",
		    text_of(self->b, INA_ERROR));
}

TEST_F(pair, shutdown_for_writing_finishes_first)
{
	u32 sum;

	ASSERT_EQ(4, send(self->a, words, 4, 0));
	ASSERT_EQ(0, shutdown(self->a, SHUT_WR));
	EXPECT_ERRNO(EPIPE, send(self->a, words, 4, 0));
	ASSERT_EQ(4, send(self->b, words, 4, 0));
	EXPECT_EQ(4, recv(self->a, &sum, 4, 0));
	EXPECT_EQ(2, sum);
	EXPECT_EQ(0, recv(self->a, &sum, 4, 0));
	EXPECT_EQ(4, recv(self->b, &sum, 4, 0));
	EXPECT_TRUE(eventually(info_of(self->a).state == INA_STATE_CLOSED));
}

TEST_HARNESS_MAIN
