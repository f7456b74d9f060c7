/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* One mock socket, for sockets.c and its calls in socket_calls.c. */
#ifndef INA_FUZZ_SOCKET_H
#define INA_FUZZ_SOCKET_H

#include <sys/epoll.h>

#include "sockets.h"

#define MOCK_FIRST_FD 100000
#define MOCK_SOCKETS 32

struct waiting {
	struct waiting *next;
	struct mock_message mock_message;
	u8 data[];
};

struct mock {
	bool open, bound, hung_up;
	int family, type;
	struct ina_addr addr;
	u32 uid; /* of the other end */
	int listener; /* that has yet to accept it, or 0 */
	int set; /* the epoll set that watches it, or 0 */
	struct epoll_event event;
	struct waiting *waiting;
};

/* NULL and EBADF for any other descriptor. */
struct mock *mock_of(int fd);
int mock_open(int family, int type);
/* The next connection for @listener, or -1. */
int mock_caller(int listener);

#endif /* INA_FUZZ_SOCKET_H */
