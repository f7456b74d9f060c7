/* SPDX-License-Identifier: GPL-2.0 */
/*
 * sendmsg() and recvmsg() on an AF_INA socket, which take lock_sock(), and their
 * readiness.
 */
#ifndef INA_KMOD_SOCKET_MESSAGE_H
#define INA_KMOD_SOCKET_MESSAGE_H

#include "sock.h"

/*
 * The poll mask of an open flow, under isk->lock. Writable means that the last
 * send() that failed would now fit.
 */
__poll_t ina_message_poll(struct ina_sock *isk);

int ina_sendmsg(struct socket *sock, struct msghdr *msg, size_t len);

int ina_recvmsg(struct socket *sock, struct msghdr *msg, size_t len, int flags);

#endif /* INA_KMOD_SOCKET_MESSAGE_H */
