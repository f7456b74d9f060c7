/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* UDP sockets, in terms of struct ina_addr. */
#ifndef INA_UTIL_UDP_H
#define INA_UTIL_UDP_H

#include <core/packet.h>
#include <core/tunables.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include "address.h"

/* These return a negative errno on failure. An empty @ifname is any. */
int ina_udp_open(bool v4, const char *ifname);
int ina_udp_bind(int fd, bool v4, u16 port);
/* To any free port among those of the ranks. */
int ina_udp_bind_rank_port(int fd, bool v4, const struct ina_tunables *tune);
/* The MTU of the route to @to, and the address that it sends from. */
int ina_udp_route(const struct ina_addr *to, const char *ifname,
		  struct ina_addr *source);

/**
 * ina_udp_set_dscp() - mark all that a socket sends with a DSCP, and as ECT(0)
 * @fd: a UDP socket of either family; other threads may be sending on it
 * @dscp: up to INA_DSCP_MAX
 */
void ina_udp_set_dscp(int fd, u32 dscp);

/* How many datagrams of @size bytes the socket can hold unread. */
unsigned int ina_udp_capacity(int fd, unsigned int size);

#endif /* INA_UTIL_UDP_H */
