/* SPDX-License-Identifier: GPL-2.0 */
/* connect() on an AF_INA socket. It takes lock_sock(). */
#ifndef INA_KMOD_SOCKET_CONNECT_H
#define INA_KMOD_SOCKET_CONNECT_H

#include "sock.h"

int ina_connect(struct socket *sock, ina_sockaddr *uaddr, int len, int flags);

#endif /* INA_KMOD_SOCKET_CONNECT_H */
