/* SPDX-License-Identifier: GPL-2.0 */
/* setsockopt() and getsockopt() on an AF_INA socket. They take lock_sock(). */
#ifndef INA_KMOD_SOCKET_OPTION_H
#define INA_KMOD_SOCKET_OPTION_H

#include "sock.h"

int ina_setsockopt(struct socket *sock, int level, int name, sockptr_t value,
		   unsigned int len);

int ina_getsockopt(struct socket *sock, int level, int name, char __user *value,
		   int __user *lenp);

#endif /* INA_KMOD_SOCKET_OPTION_H */
