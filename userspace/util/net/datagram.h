/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Single datagrams on a UDP socket for both IP versions. Any thread may call these. */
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

/**
 * ina_datagram_open() - open a non-blocking UDP socket that never fragments
 * @port: bound on all addresses; 0 for any
 * @shared: set SO_REUSEPORT
 * @family: gets AF_INET6, or AF_INET on a machine without IPv6
 *
 * Return: the socket, or a negative errno.
 */
int ina_datagram_open(u16 port, bool shared, int *family);

/**
 * ina_datagram_prepare_receive() - set up for recvmsg()
 * @msg: is overwritten
 * @buffers: must last until the system call
 * @data: will get the datagram
 * @size: of @data
 */
void ina_datagram_prepare_receive(struct msghdr *msg,
				  struct ina_datagram_buffers *buffers,
				  void *data, size_t size);

/**
 * ina_datagram_addrs_of() - read a datagram's addresses
 * @msg: after recvmsg()
 *
 * Return: its source and destination.
 */
struct ina_datagram_addrs ina_datagram_addrs_of(struct msghdr *msg);

/**
 * ina_datagram_prepare_send() - set up for sendmsg()
 * @msg: is overwritten
 * @buffers: must last until the system call
 * @family: of the socket
 * @from: the source address
 * @to: the destination
 * @data: the datagram
 * @size: of @data
 */
void ina_datagram_prepare_send(struct msghdr *msg,
			       struct ina_datagram_buffers *buffers, int family,
			       const struct ina_addr *from,
			       const struct ina_addr *to, const void *data,
			       size_t size);

/**
 * ina_socket_set() - set an integer socket option
 * @fd: the socket
 * @level: such as SOL_SOCKET
 * @name: the option
 * @value: its new value
 *
 * Return: 0, or -1 and errno.
 */
int ina_socket_set(int fd, int level, int name, int value);

/**
 * ina_socket_get() - read an integer socket option
 * @fd: the socket
 * @level: such as SOL_SOCKET
 * @name: the option
 *
 * Return: its value, or -1.
 */
int ina_socket_get(int fd, int level, int name);

/**
 * ina_socket_is_udp() - check the kind of a descriptor
 * @fd: any descriptor
 *
 * Return: true for an IPv4 or IPv6 UDP socket.
 */
bool ina_socket_is_udp(int fd);

#endif /* INA_UTIL_NET_DATAGRAM_H */
