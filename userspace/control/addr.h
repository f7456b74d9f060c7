/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Addresses of both families, and UDP sockets that serve both. */
#ifndef INA_CONTROL_ADDR_H
#define INA_CONTROL_ADDR_H

#include <netinet/in.h>

#include <core/packet.h>

union sockaddr_any {
	struct sockaddr any;
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
};

struct addr_text {
	char text[INET6_ADDRSTRLEN + sizeof("[]:65535")];
};

struct addr_text addr_format(const struct ina_addr *addr, bool with_port);
/* These last until the end of the statement. */
#define ip_text(addr) (addr_format(addr, false).text)
#define addr_text(addr) (addr_format(addr, true).text)

bool ip_parse(const char *text, struct ina_addr *addr);
void ip_set(struct ina_addr *addr, int family, const void *bytes);
bool ip_is_any(const struct ina_addr *addr);
/* Whether it names one interface, and needs no scope for that. */
bool ip_is_unicast(const struct ina_addr *addr);

static inline bool ip_equal(const struct ina_addr *a, const struct ina_addr *b)
{
	return !memcmp(a->ip, b->ip, sizeof(a->ip));
}

static inline bool addr_equal(const struct ina_addr *a,
			      const struct ina_addr *b)
{
	return ip_equal(a, b) && a->port == b->port;
}

static inline int addr_family(const struct ina_addr *addr)
{
	return ina_addr_is_v4(addr) ? AF_INET : AF_INET6;
}

struct ina_addr addr_from_socket(const union sockaddr_any *name);
/* Writes @addr for a socket of @family. Returns the length. */
socklen_t addr_to_socket(const struct ina_addr *addr, int family,
			 union sockaddr_any *name);

/* What a msghdr points to, apart from the data. */
struct envelope {
	union sockaddr_any name;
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
int udp_open(u16 port, bool shared, int *family);
void udp_prepare_receive(struct msghdr *msg, struct envelope *envelope,
			 void *data, size_t size);
struct arrival udp_arrival(struct msghdr *msg);
void udp_prepare_send(struct msghdr *msg, struct envelope *envelope, int family,
		      const struct ina_addr *from, const struct ina_addr *to,
		      const void *data, size_t size);

int socket_set(int fd, int level, int name, int value);
/* Returns the value, or -1. */
int socket_get(int fd, int level, int name);
bool socket_is_udp(int fd);

#endif /* INA_CONTROL_ADDR_H */
