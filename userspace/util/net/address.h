/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * util/net has addresses, name lookup and UDP sockets. May use: core, util.
 *
 * This header converts addresses of both IP versions between struct ina_addr,
 * text and socket addresses. Any thread may call its functions.
 */
#ifndef INA_UTIL_NET_ADDRESS_H
#define INA_UTIL_NET_ADDRESS_H

#include <netinet/in.h>

#include <core/packet.h>

union ina_sockaddr {
	struct sockaddr any;
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
};

struct ina_addr_string {
	char text[INET6_ADDRSTRLEN + sizeof("[]:65535")];
};

struct ina_addr_string ina_addr_format(const struct ina_addr *addr,
				       bool with_port);
/* These last until the end of the statement. */
#define ina_ip_text(addr) (ina_addr_format(addr, false).text)
#define ina_addr_text(addr) (ina_addr_format(addr, true).text)

bool ina_ip_parse(const char *text, struct ina_addr *addr);
void ina_ip_set(struct ina_addr *addr, int family, const void *bytes);
bool ina_ip_is_any(const struct ina_addr *addr);
/* Whether it names one interface, and needs no scope for that. */
bool ina_ip_is_unicast(const struct ina_addr *addr);

static inline bool ina_ip_equal(const struct ina_addr *a,
				const struct ina_addr *b)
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

/* The same for a socket of @addr's own family. */
static inline socklen_t ina_addr_to_socket(const struct ina_addr *addr,
					   union ina_sockaddr *name)
{
	return ina_addr_to_family(addr, ina_addr_family(addr), name);
}

#endif /* INA_UTIL_NET_ADDRESS_H */
