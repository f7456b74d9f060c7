/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Addresses of both families, and UDP sockets that serve both. */
#ifndef INA_UTIL_NET_ADDRESS_H
#define INA_UTIL_NET_ADDRESS_H

#include <netinet/in.h>

#include <core/packet.h>

union ina_sockaddr {
	struct sockaddr any;
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
};

struct ina_addr_text {
	char text[INET6_ADDRSTRLEN + sizeof("[]:65535")];
};

struct ina_addr_text ina_addr_format(const struct ina_addr *addr, bool with_port);
/* These last until the end of the statement. */
#define ina_ip_text(addr) (ina_addr_format(addr, false).text)
#define ina_addr_text(addr) (ina_addr_format(addr, true).text)

bool ina_ip_parse(const char *text, struct ina_addr *addr);
void ina_ip_set(struct ina_addr *addr, int family, const void *bytes);
bool ina_ip_is_any(const struct ina_addr *addr);
/* Whether it names one interface, and needs no scope for that. */
bool ina_ip_is_unicast(const struct ina_addr *addr);

static inline bool ina_ip_equal(const struct ina_addr *a, const struct ina_addr *b)
{
	return !memcmp(a->ip, b->ip, sizeof(a->ip));
}

static inline bool ina_addr_equal(const struct ina_addr *a,
			      const struct ina_addr *b)
{
	return ina_ip_equal(a, b) && a->port == b->port;
}

static inline int ina_addr_family(const struct ina_addr *addr)
{
	return ina_addr_is_v4(addr) ? AF_INET : AF_INET6;
}

struct ina_addr ina_addr_from_socket(const union ina_sockaddr *name);
/* Writes @addr for a socket of @family. Returns the length. */
socklen_t ina_addr_to_family(const struct ina_addr *addr, int family,
			 union ina_sockaddr *name);

/* What a msghdr points to, apart from the data. */
struct envelope {
	union ina_sockaddr name;
	struct iovec iov;
	char control[128] __attribute__((aligned(8)));
};

struct arrival {
	struct ina_addr from, to; /* @to has no port */
};

/*
 * A non-blocking socket on @port of all addresses, which never fragments. Its
 * @family is AF_INET only where there is no IPv6. Returns it or -errno.
 * The same user can open more on a port that is @shared.
 */
int ina_datagram_open(u16 port, bool shared, int *family);
void ina_datagram_prepare_receive(struct msghdr *msg, struct envelope *envelope,
			 void *data, size_t size);
struct arrival ina_datagram_arrival(struct msghdr *msg);
void ina_datagram_prepare_send(struct msghdr *msg, struct envelope *envelope, int family,
		      const struct ina_addr *from, const struct ina_addr *to,
		      const void *data, size_t size);

int ina_socket_set(int fd, int level, int name, int value);
/* Returns the value, or -1. */
int ina_socket_get(int fd, int level, int name);
bool ina_socket_is_udp(int fd);

#endif /* INA_UTIL_NET_ADDRESS_H */
