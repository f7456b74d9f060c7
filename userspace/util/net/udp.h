/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* UDP sockets, in terms of struct ina_addr. Any thread may call these. */
#ifndef INA_UTIL_NET_UDP_H
#define INA_UTIL_NET_UDP_H

#include <core/packet.h>
#include <core/tunables.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include "address.h"

/**
 * ina_udp_open() - open a socket for a flow, with large buffers and ECN
 * @v4: AF_INET, or else AF_INET6 alone
 * @ifname: the interface to send by; empty for any
 *
 * Return: the socket, or a negative errno.
 */
int ina_udp_open(bool v4, const char *ifname);

/**
 * ina_udp_bind() - bind to a port on all addresses
 * @fd: the socket
 * @v4: it is of AF_INET
 * @port: in host order; 0 for any
 *
 * Return: 0 or a negative errno.
 */
int ina_udp_bind(int fd, bool v4, u16 port);

/**
 * ina_udp_bind_rank_port() - bind to a random free port in the ranks' range
 * @fd: the socket
 * @v4: it is of AF_INET
 * @tune: sets the range
 *
 * Return: 0 or a negative errno.
 */
int ina_udp_bind_rank_port(int fd, bool v4, const struct ina_tunables *tune);

/**
 * ina_udp_route() - look a route up, without sending
 * @to: the destination
 * @ifname: the interface to use; empty for any
 * @source: gets the address that the route sends from
 *
 * Return: its MTU, or a negative errno.
 */
int ina_udp_route(const struct ina_addr *to, const char *ifname,
		  struct ina_addr *source);

/**
 * ina_udp_set_dscp() - mark all that a socket sends with a DSCP, and as ECT(0)
 * @fd: a UDP socket of either family; other threads may be sending on it
 * @dscp: up to INA_DSCP_MAX
 */
void ina_udp_set_dscp(int fd, u32 dscp);

/**
 * ina_udp_capacity() - estimate how many datagrams a socket can hold unread
 * @fd: the socket
 * @size: the length of each
 */
unsigned int ina_udp_capacity(int fd, unsigned int size);

#endif /* INA_UTIL_NET_UDP_H */
