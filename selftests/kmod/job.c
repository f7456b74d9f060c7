// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <time.h>

#include "job.h"

struct control {
	struct cmsghdr header;
	struct ina_message message;
};

void give_up(const char *file, int line, const char *what)
{
	printf("# %s:%d: not true: %s (errno: %m)\n", file, line, what);
	fflush(stdout);
	abort();
}

u64 now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000ULL + now.tv_nsec / INA_MS;
}

static void change_loopback(unsigned long command, struct ifreq *request)
{
	int fd = socket(AF_INET, SOCK_DGRAM, 0);

	strcpy(request->ifr_name, "lo");
	must(!ioctl(fd, command, request));
	close(fd);
}

void set_loopback_mtu(int mtu)
{
	change_loopback(SIOCSIFMTU, &(struct ifreq){ .ifr_mtu = mtu });
}

void set_loopback_up(bool up)
{
	change_loopback(SIOCSIFFLAGS,
			&(struct ifreq){ .ifr_flags = up * IFF_UP });
}

void enter_namespace(void)
{
	must(!unshare(CLONE_NEWNET));
	set_loopback_up(true);
}

void become(uid_t uid)
{
	must(!seteuid(0) && !seteuid(uid));
}

struct ina_addr address(const char *ip, int port)
{
	struct ina_addr addr = { .port = htons(port) };

	if (inet_pton(AF_INET, ip, &addr.ip[3]) == 1)
		addr.ip[2] = htonl(0xffff);
	else
		must(inet_pton(AF_INET6, ip, addr.ip) == 1);
	return addr;
}

static struct sockaddr_in6 sockaddr_of(const struct ina_addr *addr)
{
	struct sockaddr_in6 in6 = { .sin6_family = AF_INET6,
				    .sin6_port = addr->port };

	memcpy(&in6.sin6_addr, addr->ip, sizeof(addr->ip));
	return in6;
}

int udp_socket(const char *ip, int port)
{
	struct ina_addr addr = address(ip, port);
	struct sockaddr_in6 in6 = sockaddr_of(&addr);
	int fd = socket(AF_INET6, SOCK_DGRAM, 0);

	must(!bind(fd, (struct sockaddr *)&in6, sizeof(in6)));
	return fd;
}

void udp_send(int fd, const struct ina_addr *to, const void *data, size_t size)
{
	struct sockaddr_in6 in6 = sockaddr_of(to);

	must(sendto(fd, data, size, 0, (struct sockaddr *)&in6, sizeof(in6)) ==
	     (ssize_t)size);
}

void job_init(struct job *job, u32 size, const char *ip)
{
	enter_namespace();
	*job = (struct job){
		.job = { .size = size,
			 .key = "key",
			 .root = address(ip, ROOT_PORT) },
		.id = 7,
		.ring = INA_RING_MIN,
		.timeout_ms = PATIENCE_MS,
	};
}

int set_number(int fd, int name, u32 number)
{
	return setsockopt(fd, SOL_INA, name, &number, sizeof(number));
}

int job_socket(const struct job *job)
{
	int fd = socket(AF_INA, SOCK_SEQPACKET, 0);

	must(fd >= 0);
	must(!job->job.size ||
	     !setsockopt(fd, SOL_INA, INA_JOB, &job->job, sizeof(job->job)));
	must(!job->ring || !set_number(fd, INA_RING, job->ring));
	must(!job->timeout_ms ||
	     !set_number(fd, INA_TIMEOUT_MS, job->timeout_ms));
	return fd;
}

int job_connect(const struct job *job, int fd, u32 rank)
{
	struct sockaddr_ina addr = { AF_INA, rank, job->id };

	return connect(fd, (struct sockaddr *)&addr, sizeof(addr));
}

int job_begin(struct job *job, u32 rank)
{
	int fd = job_socket(job);

	must(!fcntl(fd, F_SETFL, O_NONBLOCK));
	must(!job_connect(job, fd, rank) || errno == EINPROGRESS);
	must(!fcntl(fd, F_SETFL, 0));
	return job->fd[rank] = fd;
}

void job_begin_all(struct job *job)
{
	for (u32 rank = 0; rank < job->job.size; rank++)
		job_begin(job, rank);
}

void job_await_all(struct job *job)
{
	for (u32 rank = 0; rank < job->job.size; rank++)
		must(!job_connect(job, job->fd[rank], rank) ||
		     errno == EISCONN);
}

void job_open(struct job *job)
{
	job_begin_all(job);
	job_await_all(job);
}

void job_close(struct job *job)
{
	for (u32 rank = 0; rank < job->job.size; rank++)
		must(!close(job->fd[rank]));
}

bool job_sums(struct job *job, u32 words)
{
	u32 size = job->job.size, *word = calloc(words + 1, sizeof(u32));
	ssize_t bytes = words * sizeof(u32);
	bool right = true;

	for (u32 rank = 0; rank < size && right; rank++) {
		for (u32 i = 0; i < words; i++)
			word[i] = (rank + 1) * (i + 1);
		right = send(job->fd[rank], word, bytes, 0) == bytes;
	}
	for (u32 rank = 0; rank < size && right; rank++) {
		memset(word, 0, bytes);
		right = recv(job->fd[rank], word, bytes + sizeof(u32), 0) ==
				bytes &&
			!word[words];
		for (u32 i = 0; i < words; i++)
			right &= word[i] == size * (size + 1) / 2 * (i + 1);
	}
	free(word);
	return right;
}

ssize_t send_message(int fd, const void *data, size_t size,
		     const struct ina_message *message, int flags)
{
	struct control control = {
		{ CMSG_LEN(sizeof(*message)), SOL_INA, INA_MESSAGE }, *message
	};
	struct iovec iov = { (void *)data, size };
	struct msghdr msg = { .msg_iov = &iov,
			      .msg_iovlen = 1,
			      .msg_control = &control,
			      .msg_controllen = sizeof(control) };

	return sendmsg(fd, &msg, flags);
}

/* @flags are the call's, and then the message's. */
ssize_t recv_message(int fd, void *data, size_t size,
		     struct ina_message *message, int *flags)
{
	struct iovec iov = { data, size };
	struct control control = {};
	struct msghdr msg = { .msg_iov = &iov,
			      .msg_iovlen = 1,
			      .msg_control = &control,
			      .msg_controllen = sizeof(control) };
	ssize_t got = recvmsg(fd, &msg, *flags);

	*message = control.message;
	*flags = msg.msg_flags;
	return got;
}

static void get_option(int fd, int name, void *value, socklen_t size)
{
	must(!getsockopt(fd, SOL_INA, name, value, &size));
}

const char *text_of(int fd, int name)
{
	static char text[INA_ERROR_BYTES];

	get_option(fd, name, text, sizeof(text));
	return text;
}

struct ina_info info_of(int fd)
{
	struct ina_info info;

	get_option(fd, INA_INFO, &info, sizeof(info));
	return info;
}

struct ina_fault fault_of(int fd)
{
	struct ina_fault fault;

	get_option(fd, INA_FAULT, &fault, sizeof(fault));
	return fault;
}

int events_of(int fd, int events, int timeout_ms)
{
	struct pollfd watched = { .fd = fd, .events = events };

	must(poll(&watched, 1, timeout_ms) >= 0);
	return watched.revents;
}
