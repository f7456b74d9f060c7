/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Sockets, epoll, the clock and random numbers, all in memory. Inputs name
 * addresses, so a target that links this has no way to the network at all.
 */
#ifndef INA_FUZZ_SOCKETS_H
#define INA_FUZZ_SOCKETS_H

#include <util/net/address.h>

#include "fuzz.h"

/* One datagram, or the most that one read from a stream returns. */
struct mock_message {
	const void *data;
	size_t size;
	struct ina_addr from, to;
	int passed; /* a descriptor, or 0 */
};

extern u64 mock_now;
extern bool mock_idle; /* the last epoll_wait() found nothing */

/* The target defines these. It sees all that is sent, and every wait. */
void mock_sent(int fd, const struct mock_message *mock_message);
void mock_wait(int fd);

/* The socket of @type that is bound to @port, which is 0 for a Unix one; or -1. */
int mock_bound(int type, u16 port);
/* Returns what accept() will, or -1 if there is no room. */
int mock_call(int listener, u32 uid);
/* A socket that is bound to @addr, to be passed; or -1. */
int mock_udp(const struct ina_addr *addr);
/* These do nothing to a socket that is closed. */
void mock_write(int fd, const struct mock_message *mock_message);
void mock_hang_up(int fd);
bool mock_is_open(int fd);
u32 mock_open_count(void);

#endif /* INA_FUZZ_SOCKETS_H */
