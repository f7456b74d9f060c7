/* SPDX-License-Identifier: GPL-2.0 */
/* Converting, formatting and checking addresses. Any context. */
#ifndef INA_KMOD_UDP_ADDRESS_H
#define INA_KMOD_UDP_ADDRESS_H

#include <linux/in6.h>

#include <core/owner/explain.h>

/**
 * ina_in6() - view an address's IP as a struct in6_addr
 * @addr: the address
 *
 * Return: a pointer into @addr.
 */
static inline struct in6_addr *ina_in6(const struct ina_addr *addr)
{
	return (struct in6_addr *)addr->ip;
}

/**
 * ina_addr_print() - format an address with its port
 * @addr: IPv4 or IPv6
 * @text: gets "a.b.c.d:port" or "[address]:port"
 */
void ina_addr_print(const struct ina_addr *addr, char text[INA_ADDR_TEXT]);

/**
 * ina_addr_is_host() - whether an address is one host's
 * @addr: its port is ignored
 *
 * Return: false for a wildcard, multicast or limited broadcast address.
 */
bool ina_addr_is_host(const struct ina_addr *addr);

#endif /* INA_KMOD_UDP_ADDRESS_H */
