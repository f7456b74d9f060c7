/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Descriptors that users pass. Closing one can sleep for as long as its user
 * likes: a socket lingers, and a FUSE server need not answer the flush.
 */
#ifndef INA_INAD_CONNECTION_PASSED_FD_H
#define INA_INAD_CONNECTION_PASSED_FD_H

#include <sys/types.h>

#include <core/types.h>

#define PASSED_MAX 2
/* A user with so many that are still closing can pass no more. */
#define PASSED_STUCK_MAX 8

void passed_start(void);
/* Frees inad's ports and locks, which a thread that cannot end would keep. */
void passed_stop(void);

/* Takes a message, and its descriptors unless @fds is NULL. Or returns -errno. */
ssize_t passed_receive(int socket, void *data, size_t size, int *fds);
/* Returns at once. @fd may be -1. */
void passed_close(int fd, u32 uid);
u32 passed_stuck(u32 uid);
/* For a connection, whose unread messages may hold descriptors. */
void passed_close_socket(int socket);

#endif /* INA_INAD_CONNECTION_PASSED_FD_H */
