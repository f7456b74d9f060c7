/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Descriptors that a child of fork() must not inherit: with them it would keep a
 * port taken, or hide its parent's death from the job. Any thread may call these
 * functions; one mutex guards the list, and fork() takes it too.
 */
#ifndef INA_UTIL_PRIVATE_FD_H
#define INA_UTIL_PRIVATE_FD_H

#include <core/types.h>

/**
 * ina_fd_keep_in() - ina_fd_keep(), and a child also forgets the number
 * @holder: is set to @fd, or to -1 if that is negative; must last until
 *     ina_fd_close()
 * @fd: may be negative
 *
 * In a child *@holder becomes -1, so that ina_fd_close() there cannot close
 * another file that has since got the same number.
 *
 * Return: @fd.
 */
int ina_fd_keep_in(int *holder, int fd);

/**
 * ina_fd_keep() - have every child of fork() close a descriptor
 * @fd: may be negative; to be closed with ina_fd_close()
 *
 * Return: @fd.
 */
int ina_fd_keep(int fd);

/**
 * ina_fd_socket() - open a socket that not even a concurrent fork() inherits
 * @holder: as for ina_fd_keep_in()
 * @family: as for socket()
 * @type: likewise; SOCK_CLOEXEC is added
 *
 * Return: 0 or a negative errno.
 */
int ina_fd_socket(int *holder, int family, int type);

/**
 * ina_fd_map() - map a descriptor, shared and writable, where no child inherits it
 * @fd: is mapped from its start
 * @bytes: the length
 *
 * Return: the mapping, or NULL with errno set.
 */
void *ina_fd_map(int fd, size_t bytes);

/**
 * ina_fd_close() - close a descriptor and take it off the list
 * @fd: is left -1; nothing happens if it is negative
 */
void ina_fd_close(int *fd);

/**
 * ina_fd_listen() - listen on the abstract Unix socket "ina/KIND/NUMBER"
 * @kind: what the socket is for
 * @number: tells those of a kind apart
 *
 * The name belongs to the network namespace, and ends with the socket.
 *
 * Return: a private, non-blocking descriptor, or a negative errno.
 */
int ina_fd_listen(const char *kind, u64 number);

/**
 * ina_fd_connect() - connect to a socket of ina_fd_listen()
 * @kind: the listener's
 * @number: the listener's
 *
 * Return: a private, non-blocking descriptor, or a negative errno.
 */
int ina_fd_connect(const char *kind, u64 number);

#endif /* INA_UTIL_PRIVATE_FD_H */
