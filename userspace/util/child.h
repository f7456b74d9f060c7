/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Starting other programs. Not for libina, which must not exit. */
#ifndef INA_UTIL_CHILD_H
#define INA_UTIL_CHILD_H

#include <sys/types.h>

/* In place of a descriptor for ina_child_start(). */
#define INA_CHILD_NULL (-1)

/**
 * ina_child_start() - run a program, with default signal handling
 * @argv: the program is looked for in PATH, and then in /usr/sbin and /sbin
 * @fds: its standard input, output and error
 *
 * Any thread may call this.
 *
 * Return: the child, which the caller must wait for, or -1 and errno.
 */
pid_t ina_child_start(char *const *argv, const int fds[3]);

/**
 * ina_child_output() - run a program, and collect one of its outputs
 * @argv: as for ina_child_start()
 * @fd: STDOUT_FILENO or STDERR_FILENO; the other is dropped
 * @seconds: after which the program is killed
 * @status: gets its exit status
 *
 * Return: the text, to be freed, or NULL if it did not start or exit by itself.
 */
char *ina_child_output(char *const *argv, int fd, unsigned int seconds,
		       int *status);

/**
 * ina_child_beside() - name a file in the running program's folder
 * @name: relative to that folder
 *
 * Return: the path, to be freed. Exits on failure.
 */
char *ina_child_beside(const char *name);

#endif /* INA_UTIL_CHILD_H */
