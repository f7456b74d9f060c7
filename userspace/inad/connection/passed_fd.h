/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Descriptors that users pass over the Unix socket. Closing one can sleep for as
 * long as its user likes: a socket may linger, and a FUSE server need not answer the
 * flush. So a descriptor of an unexpected kind is closed by a thread of its own.
 */
#ifndef INA_INAD_CONNECTION_PASSED_FD_H
#define INA_INAD_CONNECTION_PASSED_FD_H

#include <sys/types.h>

#include <core/types.h>

#define PASSED_MAX 2
/* A user with this many descriptors still closing may pass no more. */
#define PASSED_STUCK_MAX 8

/**
 * passed_start() - install the SIGALRM handler that interrupts a lingering close
 */
void passed_start(void);

/**
 * passed_stop() - release inad's ports and locks before it exits
 *
 * A thread that hangs in close() would otherwise keep them.
 */
void passed_stop(void);

/**
 * passed_receive() - receive a message and the descriptors that come with it
 * @socket: the client's
 * @data: gets the message
 * @size: of @data
 * @fds: gets up to PASSED_MAX descriptors; NULL drops them
 *
 * Return: the size of the message, or a negative errno.
 */
ssize_t passed_receive(int socket, void *data, size_t size, int *fds);

/**
 * passed_close() - close a passed descriptor without blocking
 * @fd: may be -1
 * @uid: the user who passed it
 */
void passed_close(int fd, u32 uid);

/**
 * passed_stuck() - count a user's descriptors that are still closing
 * @uid: the user who passed them
 *
 * Return: their number.
 */
u32 passed_stuck(u32 uid);

/**
 * passed_close_socket() - close a client's socket without blocking
 * @socket: its unread messages may hold descriptors
 */
void passed_close_socket(int socket);

#endif /* INA_INAD_CONNECTION_PASSED_FD_H */
