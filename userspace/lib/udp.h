/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* UDP sockets, in terms of struct ina_addr and struct ina_packet. */
#ifndef INA_LIB_UDP_H
#define INA_LIB_UDP_H

#include <core/packet.h>
#include <netinet/in.h>
#include <sys/socket.h>

#define INA_BATCH 32

union ina_sockaddr {
	struct sockaddr any;
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
};

/* Datagrams for one system call. */
struct ina_batch {
	unsigned int count;
	struct mmsghdr message[INA_BATCH];
	struct iovec iov[INA_BATCH];
	union ina_sockaddr name[INA_BATCH];
	size_t control[INA_BATCH][CMSG_SPACE(sizeof(int)) / sizeof(size_t)];
	struct ina_packet packet[INA_BATCH];
};

/* These return a negative errno on failure. An empty @ifname is any. */
int ina_udp_open(bool v4, const char *ifname);
int ina_udp_bind(int fd, bool v4, u16 port);
/* The MTU of the route to @to, and the address that it sends from. */
int ina_udp_route(const struct ina_addr *to, const char *ifname,
		  struct ina_addr *source);

/* How many datagrams of @size bytes the socket can hold unread. */
unsigned int ina_udp_capacity(int fd, unsigned int size);

/* Fills @batch with what is waiting. */
void ina_udp_receive(int fd, struct ina_batch *batch);
/* Returns the size of datagram @i, or 0 if it was longer than any packet. */
u32 ina_batch_get(struct ina_batch *batch, unsigned int i,
		  struct ina_addr *from, bool *ce);

/* Adds batch->packet[batch->count], which the caller has written. */
void ina_batch_add(struct ina_batch *batch, u32 size,
		   const struct ina_addr *to);
/* Empties @batch. What cannot be sent is lost, as on the wire. */
void ina_udp_send(int fd, struct ina_batch *batch);

#endif /* INA_LIB_UDP_H */
