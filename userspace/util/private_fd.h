/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Descriptors that a child of fork() must not hold: with them it would keep a
 * port taken, or hide its parent's death.
 */
#ifndef INA_UTIL_PRIVATE_FD_H
#define INA_UTIL_PRIVATE_FD_H

#include <core/types.h>

/* Returns @fd, which may be -1. */
int ina_fd_keep(int fd);
/* Leaves -1, and does nothing to one. */
void ina_fd_close(int *fd);

/*
 * Non-blocking Unix sockets, or a negative errno. Their names are abstract:
 * they belong to a network namespace, and end with the process.
 */
int ina_fd_listen(const char *kind, u64 number);
int ina_fd_connect(const char *kind, u64 number);

#endif /* INA_UTIL_PRIVATE_FD_H */
