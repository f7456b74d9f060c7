// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <arpa/inet.h>
#include <errno.h>
#include <netinet/ip.h>
#include <unistd.h>

#include "cmsg.h"

#include "address.h"

struct ina_addr_text ina_addr_format(const struct ina_addr *addr, bool with_port)
{
	bool v4 = ina_addr_is_v4(addr);
	char ip[INET6_ADDRSTRLEN];
	struct ina_addr_text out;

	inet_ntop(ina_addr_family(addr), &addr->ip[v4 ? 3 : 0], ip, sizeof(ip));
	if (with_port)
		snprintf(out.text, sizeof(out.text), v4 ? "%s:%u" : "[%s]:%u",
			 ip, ntohs(addr->port));
	else
		strcpy(out.text, ip);
	return out;
}

void ina_ip_set(struct ina_addr *addr, int family, const void *bytes)
{
	*addr = (struct ina_addr){ .ip[2] = htonl(0xffff) };
	if (family == AF_INET)
		memcpy(&addr->ip[3], bytes, sizeof(addr->ip[3]));
	else
		memcpy(addr->ip, bytes, sizeof(addr->ip));
}

bool ina_ip_parse(const char *text, struct ina_addr *addr)
{
	int family = strchr(text, ':') ? AF_INET6 : AF_INET;
	struct in6_addr bytes;

	if (inet_pton(family, text, &bytes) != 1)
		return false;
	ina_ip_set(addr, family, &bytes);
	return true;
}

bool ina_ip_is_any(const struct ina_addr *addr)
{
	return !addr->ip[3] && (ina_addr_is_v4(addr) ||
				!(addr->ip[0] | addr->ip[1] | addr->ip[2]));
}

bool ina_ip_is_unicast(const struct ina_addr *addr)
{
	struct in6_addr v6;

	if (ina_ip_is_any(addr))
		return false;
	if (ina_addr_is_v4(addr))
		return !IN_MULTICAST(ntohl(addr->ip[3])) &&
		       addr->ip[3] != INADDR_BROADCAST;
	memcpy(&v6, addr->ip, sizeof(v6));
	return !IN6_IS_ADDR_MULTICAST(&v6) && !IN6_IS_ADDR_LINKLOCAL(&v6);
}

struct ina_addr ina_addr_from_socket(const union ina_sockaddr *name)
{
	struct ina_addr addr;

	if (name->any.sa_family == AF_INET)
		ina_ip_set(&addr, AF_INET, &name->v4.sin_addr);
	else
		ina_ip_set(&addr, AF_INET6, &name->v6.sin6_addr);
	addr.port = name->v4.sin_port;
	return addr;
}

socklen_t ina_addr_to_family(const struct ina_addr *addr, int family,
			 union ina_sockaddr *name)
{
	memset(name, 0, sizeof(*name));
	name->v4.sin_port = addr->port;
	if (family == AF_INET && (ina_addr_is_v4(addr) || ina_ip_is_any(addr))) {
		name->v4.sin_family = AF_INET;
		name->v4.sin_addr.s_addr = addr->ip[3];
		return sizeof(name->v4);
	}
	name->v6.sin6_family = AF_INET6;
	memcpy(&name->v6.sin6_addr, addr->ip, sizeof(addr->ip));
	return sizeof(name->v6);
}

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

void ina_datagram_prepare_receive(struct msghdr *msg, struct envelope *envelope,
			 void *data, size_t size)
{
	envelope->iov = (struct iovec){ data, size };
	*msg = (struct msghdr){
		.msg_name = &envelope->name,
		.msg_namelen = sizeof(envelope->name),
		.msg_iov = &envelope->iov,
		.msg_iovlen = 1,
		.msg_control = envelope->control,
		.msg_controllen = sizeof(envelope->control),
	};
}

struct arrival ina_datagram_arrival(struct msghdr *msg)
{
	struct arrival arrival = { .from = ina_addr_from_socket(msg->msg_name) };
	struct cmsghdr *cmsg;

	for (cmsg = CMSG_FIRSTHDR(msg); cmsg; cmsg = CMSG_NXTHDR(msg, cmsg))
		ina_cmsg_read_local(cmsg, &arrival.to);
	return arrival;
}

void ina_datagram_prepare_send(struct msghdr *msg, struct envelope *envelope, int family,
		      const struct ina_addr *from, const struct ina_addr *to,
		      const void *data, size_t size)
{
	ina_datagram_prepare_receive(msg, envelope, (void *)data, size);
	msg->msg_namelen = ina_addr_to_family(to, family, &envelope->name);
	msg->msg_controllen = 0;
	ina_cmsg_put_source(msg, from);
}
