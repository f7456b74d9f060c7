// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The socket calls, on mock sockets. None reaches the kernel. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "socket.h"

#define SENT_MAX 65536

static int fail(int error)
{
	errno = error;
	return -1;
}

int __wrap_socket(int family, int type, int protocol)
{
	return mock_open(family, type & ~(SOCK_NONBLOCK | SOCK_CLOEXEC));
}

int __wrap_bind(int fd, const union ina_sockaddr *name, socklen_t size)
{
	struct mock *mock = mock_of(fd);

	mock->bound = true;
	if (mock->family != AF_UNIX)
		mock->addr = ina_addr_from_socket(name);
	return 0;
}

int __wrap_listen(int fd, int backlog)
{
	return 0;
}

int __wrap_connect(int fd, const struct sockaddr *name, socklen_t size)
{
	return 0;
}

int __wrap_shutdown(int fd, int how)
{
	return 0;
}

int __wrap_setsockopt(int fd, int level, int name, const void *value,
		      socklen_t size)
{
	return 0;
}

int __wrap_getsockname(int fd, union ina_sockaddr *name, socklen_t *size)
{
	const struct mock *mock = mock_of(fd);

	if (!mock)
		return -1;
	*size = ina_addr_to_family(&mock->addr, mock->family, name);
	if (mock->family == AF_UNIX)
		name->any.sa_family = AF_UNIX;
	return 0;
}

int __wrap_accept4(int listener, union ina_sockaddr *name, socklen_t *size,
		   int flags)
{
	int fd = mock_caller(listener);

	if (fd < 0)
		return fail(EAGAIN);
	mock_of(fd)->listener = 0;
	if (name)
		__wrap_getsockname(fd, name, size);
	return fd;
}

int __wrap_getsockopt(int fd, int level, int name, int *value, socklen_t *size)
{
	const struct mock *mock = mock_of(fd);

	if (!mock)
		return -1;
	memset(value, 0, *size);
	if (level != SOL_SOCKET)
		*value = name == IP_MTU || name == IPV6_MTU ? 1500 : 0;
	else if (name == SO_PEERCRED)
		((struct ucred *)value)->uid = mock->uid;
	else if (name == SO_DOMAIN)
		*value = mock->family;
	else if (name == SO_TYPE)
		*value = mock->type;
	else if (name == SO_PROTOCOL && mock->type == SOCK_DGRAM)
		*value = IPPROTO_UDP;
	return 0;
}

static void put_control(struct msghdr *msg, int level, int type,
			const void *data, size_t size)
{
	struct cmsghdr *control = msg->msg_control;

	*control = (struct cmsghdr){ CMSG_LEN(size), level, type };
	memcpy(CMSG_DATA(control), data, size);
	msg->msg_controllen = CMSG_LEN(size);
}

static void put_metadata(const struct mock *mock,
			 struct mock_message *mock_message, struct msghdr *msg)
{
	struct in6_pktinfo to = {};
	size_t room = msg->msg_controllen;

	memcpy(&to.ipi6_addr, mock_message->to.ip, sizeof(mock_message->to.ip));
	msg->msg_controllen = 0;
	if (msg->msg_name)
		msg->msg_namelen = ina_addr_to_family(
			&mock_message->from, mock->family, msg->msg_name);
	if (mock_message->passed && room >= CMSG_LEN(sizeof(int)))
		put_control(msg, SOL_SOCKET, SCM_RIGHTS, &mock_message->passed,
			    sizeof(int));
	else if (mock_message->passed)
		close(mock_message->passed);
	else if (mock->type == SOCK_DGRAM && room >= CMSG_LEN(sizeof(to)))
		put_control(msg, SOL_IPV6, IPV6_PKTINFO, &to, sizeof(to));
}

ssize_t __wrap_recvmsg(int fd, struct msghdr *msg, int flags)
{
	struct mock *mock = mock_of(fd);
	struct waiting *first = mock ? mock->waiting : NULL;
	size_t size, whole;

	if (!mock)
		return -1;
	if (!first) {
		msg->msg_controllen = 0;
		return mock->hung_up ? 0 : fail(EAGAIN);
	}
	whole = first->mock_message.size;
	size = ina_min(whole, msg->msg_iov->iov_len);
	if (msg->msg_iov->iov_base)
		memcpy(msg->msg_iov->iov_base, first->mock_message.data, size);
	put_metadata(mock, &first->mock_message, msg);
	if (mock->type == SOCK_STREAM && size < whole) {
		first->mock_message.data += size;
		first->mock_message.size -= size;
		return size;
	}
	mock->waiting = first->next;
	free(first);
	return flags & MSG_TRUNC ? whole : size;
}

ssize_t __wrap_recvfrom(int fd, void *data, size_t size, int flags, void *name,
			socklen_t *length)
{
	struct iovec iov = { data, size };
	struct msghdr msg = { .msg_name = name,
			      .msg_namelen = *length,
			      .msg_iov = &iov,
			      .msg_iovlen = 1 };

	return __wrap_recvmsg(fd, &msg, flags);
}

ssize_t __wrap_recv(int fd, void *data, size_t size, int flags)
{
	struct iovec iov = { data, size };
	struct msghdr msg = { .msg_iov = &iov, .msg_iovlen = 1 };

	return __wrap_recvmsg(fd, &msg, flags);
}

int __wrap_recvmmsg(int fd, struct mmsghdr *messages, unsigned int count,
		    int flags, struct timespec *timeout)
{
	ssize_t size = __wrap_recvmsg(fd, &messages->msg_hdr, 0);

	messages->msg_len = size;
	return size < 0 ? -1 : 1;
}

ssize_t __wrap_sendmsg(int fd, const struct msghdr *msg, int flags)
{
	const struct mock *mock = mock_of(fd);
	static u8 data[SENT_MAX];
	struct mock_message mock_message = { .data = data };

	if (!mock || mock->hung_up)
		return fail(mock ? EPIPE : EBADF);
	for (size_t i = 0; i < msg->msg_iovlen; i++) {
		size_t size = ina_min(msg->msg_iov[i].iov_len,
				      SENT_MAX - mock_message.size);

		if (size)
			memcpy(data + mock_message.size,
			       msg->msg_iov[i].iov_base, size);
		mock_message.size += size;
	}
	if (msg->msg_name)
		mock_message.to = ina_addr_from_socket(msg->msg_name);
	mock_sent(fd, &mock_message);
	return mock_message.size;
}

ssize_t __wrap_sendto(int fd, void *data, size_t size, int flags, void *name,
		      socklen_t name_size)
{
	struct iovec iov = { data, size };
	const struct msghdr msg = { name, name_size, &iov, .msg_iovlen = 1 };

	return __wrap_sendmsg(fd, &msg, flags);
}

ssize_t __wrap_send(int fd, void *data, size_t size, int flags)
{
	return __wrap_sendto(fd, data, size, flags, NULL, 0);
}

int __wrap_sendmmsg(int fd, struct mmsghdr *messages, unsigned int count,
		    int flags)
{
	for (unsigned int i = 0; i < count; i++)
		messages[i].msg_len =
			__wrap_sendmsg(fd, &messages[i].msg_hdr, flags);
	return count;
}
