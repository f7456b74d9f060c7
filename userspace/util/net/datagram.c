// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <netinet/ip.h>
#include <unistd.h>

#include "cmsg.h"
#include "datagram.h"

int ina_socket_set(int fd, int level, int name, int value)
{
	return setsockopt(fd, level, name, &value, sizeof(value));
}

int ina_socket_get(int fd, int level, int name)
{
	socklen_t length = sizeof(int);
	int value;

	return getsockopt(fd, level, name, &value, &length) ? -1 : value;
}

bool ina_socket_is_udp(int fd)
{
	int family = ina_socket_get(fd, SOL_SOCKET, SO_DOMAIN);

	return (family == AF_INET || family == AF_INET6) &&
	       ina_socket_get(fd, SOL_SOCKET, SO_TYPE) == SOCK_DGRAM &&
	       ina_socket_get(fd, SOL_SOCKET, SO_PROTOCOL) == IPPROTO_UDP;
}

int ina_datagram_open(u16 port, bool shared, int *family)
{
	int type = SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC;
	struct ina_addr any = { .port = htons(port) };
	int fd = socket(AF_INET6, type, 0), error;
	union ina_sockaddr name;

	*family = fd < 0 ? AF_INET : AF_INET6;
	if (fd < 0)
		fd = socket(AF_INET, type, 0);
	if (fd < 0)
		return -errno;
	if (shared)
		ina_socket_set(fd, SOL_SOCKET, SO_REUSEPORT, 1);
	ina_socket_set(fd, SOL_IP, IP_MTU_DISCOVER, IP_PMTUDISC_PROBE);
	if (*family == AF_INET) {
		ina_socket_set(fd, SOL_IP, IP_PKTINFO, 1);
	} else {
		ina_socket_set(fd, SOL_IPV6, IPV6_V6ONLY, 0);
		ina_socket_set(fd, SOL_IPV6, IPV6_RECVPKTINFO, 1);
		ina_socket_set(fd, SOL_IPV6, IPV6_MTU_DISCOVER,
			       IPV6_PMTUDISC_PROBE);
	}
	if (!bind(fd, &name.any, ina_addr_to_family(&any, *family, &name)))
		return fd;
	error = -errno;
	close(fd);
	return error;
}

void ina_datagram_prepare_receive(struct msghdr *msg,
				  struct ina_datagram_buffers *buffers,
				  void *data, size_t size)
{
	buffers->iov = (struct iovec){ data, size };
	*msg = (struct msghdr){
		.msg_name = &buffers->name,
		.msg_namelen = sizeof(buffers->name),
		.msg_iov = &buffers->iov,
		.msg_iovlen = 1,
		.msg_control = buffers->control,
		.msg_controllen = sizeof(buffers->control),
	};
}

struct ina_datagram_addrs ina_datagram_addrs_of(struct msghdr *msg)
{
	struct ina_datagram_addrs addrs = { .from = ina_addr_from_socket(
						    msg->msg_name) };
	struct cmsghdr *cmsg;

	for (cmsg = CMSG_FIRSTHDR(msg); cmsg; cmsg = CMSG_NXTHDR(msg, cmsg))
		ina_cmsg_read_local(cmsg, &addrs.to);
	return addrs;
}

void ina_datagram_prepare_send(struct msghdr *msg,
			       struct ina_datagram_buffers *buffers, int family,
			       const struct ina_addr *from,
			       const struct ina_addr *to, const void *data,
			       size_t size)
{
	ina_datagram_prepare_receive(msg, buffers, (void *)data, size);
	msg->msg_namelen = ina_addr_to_family(to, family, &buffers->name);
	msg->msg_controllen = 0;
	ina_cmsg_put_source(msg, from);
}
