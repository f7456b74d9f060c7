/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The ICMP errors that a UDP socket's datagrams have caused. */
#ifndef INA_UTIL_NET_ICMP_H
#define INA_UTIL_NET_ICMP_H

#include <sys/types.h>

#include "udp.h"

/**
 * ina_icmp_enable() - turn a socket's error queue on or off
 * @fd: a UDP socket
 * @v4: it is of AF_INET
 * @on: while it is, each error also fails one send or receive, and gives POLLERR
 */
void ina_icmp_enable(int fd, bool v4, bool on);

/**
 * ina_icmp_take() - take one error off the queue, without waiting
 * @fd: the socket
 * @quoted: gets the start of the datagram that caused it
 * @size: of @quoted
 * @to: gets that datagram's destination
 *
 * Return: the bytes in @quoted if @to itself said that the port is closed; 0
 * for any other error; -1 if there is none.
 */
ssize_t ina_icmp_take(int fd, void *quoted, size_t size, struct ina_addr *to);

#endif /* INA_UTIL_NET_ICMP_H */
