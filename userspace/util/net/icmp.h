/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The ICMP errors that a UDP socket's datagrams have caused. */
#ifndef INA_UTIL_ICMP_H
#define INA_UTIL_ICMP_H

#include <sys/types.h>

#include "udp.h"

/* While it is on, each error also fails one send or receive, and gives POLLERR. */
void ina_icmp_enable(int fd, bool v4, bool on);

/*
 * Takes one error, or returns -1 if there is none. If the datagram's destination
 * @to has itself said that the port is closed, returns how many bytes of payload
 * it has @quoted. Else 0.
 */
ssize_t ina_icmp_take(int fd, void *quoted, size_t size, struct ina_addr *to);

#endif /* INA_UTIL_ICMP_H */
