/* SPDX-License-Identifier: GPL-2.0 */
/* What each user holds, and the limits on it. */
#ifndef INA_KMOD_USERS_H
#define INA_KMOD_USERS_H

#include <linux/types.h>

enum ina_limit {
	INA_LIMIT_SOCKETS,
	INA_LIMIT_JOBS,
	INA_LIMIT_PAGES,
	INA_LIMIT_COUNT
};

struct ina_user;

/* On sockets and jobs. Written under ina_mutex. */
extern u32 ina_limits[INA_LIMIT_PAGES];

/**
 * ina_user_take() - charge a user
 * @user: holds a socket or a flow
 * @what: which limit
 * @amount: may be 0
 *
 * Context: under ina_mutex.
 * Return: false, with nothing charged, if that would pass the limit.
 */
bool ina_user_take(struct ina_user *user, enum ina_limit what,
		   unsigned long amount);

/**
 * ina_user_give() - undo a charge
 * @user: is freed if it then holds nothing
 * @what: which limit
 * @amount: may be 0
 *
 * Context: under ina_mutex.
 */
void ina_user_give(struct ina_user *user, enum ina_limit what,
		   unsigned long amount);

/**
 * ina_user_take_socket() - charge the calling task's user for a socket
 *
 * Context: under ina_mutex.
 * Return: the user, or an ERR_PTR() of -ENOMEM or, at the limit, -ENOBUFS.
 */
struct ina_user *ina_user_take_socket(void);

#endif /* INA_KMOD_USERS_H */
