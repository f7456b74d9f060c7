/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Single datagrams on a UDP socket that serves both IP versions. */
#ifndef INA_UTIL_NET_DATAGRAM_H
#define INA_UTIL_NET_DATAGRAM_H

#include "address.h"

/* What a msghdr points to, apart from the data. */
struct ina_datagram_buffers {
	union ina_sockaddr name;
	struct iovec iov;
	char control[128] __attribute__((aligned(8)));
};

struct ina_datagram_addrs {
	struct ina_addr from, to; /* @to has no port */
};

/*
 * A non-blocking socket on @port of all addresses, which never fragments. Its
 * @family is AF_INET only where there is no IPv6. Returns it or -errno.
 * The same user can open more on a port that is @shared.
 */
int ina_datagram_open(u16 port, bool shared, int *family);
void ina_datagram_prepare_receive(struct msghdr *msg, struct ina_datagram_buffers *buffers,
				  void *data, size_t size);
struct ina_datagram_addrs ina_datagram_addrs_of(struct msghdr *msg);
void ina_datagram_prepare_send(struct msghdr *msg, struct ina_datagram_buffers *buffers,
			       int family, const struct ina_addr *from,
			       const struct ina_addr *to, const void *data,
			       size_t size);

int ina_socket_set(int fd, int level, int name, int value);
/* Returns the value, or -1. */
int ina_socket_get(int fd, int level, int name);
bool ina_socket_is_udp(int fd);

#endif /* INA_UTIL_NET_DATAGRAM_H */
