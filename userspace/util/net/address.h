/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Addresses, name lookup and UDP sockets.
 *
 * resolve.h parses and resolves host names, and lookup.h does so without
 * blocking. udp.h opens a flow's socket, batch.h moves its datagrams with GSO
 * and GRO, and icmp.h reads its errors. datagram.h and cmsg.h are for single
 * datagrams, and netns.h tells network namespaces apart. May use: core, util.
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

/**
 * ina_addr_format() - print an address
 * @addr: the address
 * @with_port: print it as 1.2.3.4:5 or [::1]:5
 */
struct ina_addr_string ina_addr_format(const struct ina_addr *addr,
				       bool with_port);

/* ina_addr_format() as a string, which lasts until the end of the statement. */
#define ina_ip_text(addr) (ina_addr_format(addr, false).text)
#define ina_addr_text(addr) (ina_addr_format(addr, true).text)

/**
 * ina_ip_parse() - read a numeric IPv4 or IPv6 address
 * @text: without a port
 * @addr: the result, with port 0
 *
 * Return: false if @text is no such address.
 */
bool ina_ip_parse(const char *text, struct ina_addr *addr);

/**
 * ina_ip_set() - make an address from its bytes
 * @addr: the result, with port 0
 * @family: AF_INET or AF_INET6
 * @bytes: 4 or 16, in network order
 */
void ina_ip_set(struct ina_addr *addr, int family, const void *bytes);

/**
 * ina_ip_is_any() - check for 0.0.0.0 or ::
 * @addr: its port is ignored
 */
bool ina_ip_is_any(const struct ina_addr *addr);

/**
 * ina_ip_is_unicast() - check that an address names one interface, and needs no scope
 * @addr: its port is ignored
 */
bool ina_ip_is_unicast(const struct ina_addr *addr);

/**
 * ina_ip_equal() - whether two addresses have the same IP, whatever their ports
 * @a: one address
 * @b: the other
 */
static inline bool ina_ip_equal(const struct ina_addr *a,
				const struct ina_addr *b)
{
	return !memcmp(a->ip, b->ip, sizeof(a->ip));
}

/**
 * ina_addr_equal() - whether two addresses have the same IP and port
 * @a: one address
 * @b: the other
 */
static inline bool ina_addr_equal(const struct ina_addr *a,
				  const struct ina_addr *b)
{
	return ina_ip_equal(a, b) && a->port == b->port;
}

/**
 * ina_addr_family() - an address's socket family
 * @addr: the address
 *
 * Return: AF_INET if it is IPv4-mapped, else AF_INET6.
 */
static inline int ina_addr_family(const struct ina_addr *addr)
{
	return ina_addr_is_v4(addr) ? AF_INET : AF_INET6;
}

/**
 * ina_addr_from_socket() - convert a socket address
 * @name: of AF_INET or AF_INET6
 */
struct ina_addr ina_addr_from_socket(const union ina_sockaddr *name);

/**
 * ina_addr_to_family() - make a socket address
 * @addr: the address and port
 * @family: the socket's; for AF_INET6, an IPv4 address is mapped
 * @name: the result
 *
 * Return: its length.
 */
socklen_t ina_addr_to_family(const struct ina_addr *addr, int family,
			     union ina_sockaddr *name);

/**
 * ina_addr_to_socket() - ina_addr_to_family() for a socket of the address's own
 * family
 * @addr: the address and port
 * @name: the result
 */
static inline socklen_t ina_addr_to_socket(const struct ina_addr *addr,
					   union ina_sockaddr *name)
{
	return ina_addr_to_family(addr, ina_addr_family(addr), name);
}

#endif /* INA_UTIL_NET_ADDRESS_H */
