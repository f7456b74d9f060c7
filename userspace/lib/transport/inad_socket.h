/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* How a rank reaches its host's inad. Any thread may call these. */
#ifndef INA_LIB_TRANSPORT_INAD_SOCKET_H
#define INA_LIB_TRANSPORT_INAD_SOCKET_H

#include <stdbool.h>
#include <sys/types.h>

/**
 * ina_inad_path() - return the path of inad's socket
 *
 * It may point into the environment, so a thread that reconnects needs a copy.
 */
const char *ina_inad_path(void);

/**
 * ina_inad_connect() - connect without waiting
 * @path: of inad's socket
 * @pid: gets inad's, or 0 if it is in another PID namespace. May be NULL
 *
 * Return: a non-blocking socket, or a negative errno.
 */
int ina_inad_connect(const char *path, pid_t *pid);

/**
 * ina_inad_is_stopped() - check whether a signal has stopped inad
 * @pid: from ina_inad_connect(); may be 0
 */
bool ina_inad_is_stopped(pid_t pid);

#endif /* INA_LIB_TRANSPORT_INAD_SOCKET_H */
