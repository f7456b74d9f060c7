/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Which network namespace inad is in. A symbolic link beside its socket says so,
 * which a rank can read without waiting for inad. No call takes a lock.
 */
#ifndef INA_UTIL_NETNS_H
#define INA_UTIL_NETNS_H

#include <stdbool.h>

/**
 * ina_netns_mark() - record the caller's namespace, or remove the record
 * @socket: inad's
 * @here: false removes it
 *
 * Return: 0, or -1 and errno.
 */
int ina_netns_mark(const char *socket, bool here);

/**
 * ina_netns_differs() - whether the record names another namespace than the caller's
 * @socket: inad's
 */
bool ina_netns_differs(const char *socket);

#endif /* INA_UTIL_NETNS_H */
