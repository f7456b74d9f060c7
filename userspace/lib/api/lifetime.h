/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The start of a communicator's life. ina_destroy() is its end. */
#ifndef INA_LIB_API_LIFETIME_H
#define INA_LIB_API_LIFETIME_H

#include "comm.h"

/*
 * Makes a communicator that owns the open @channel. On failure the caller keeps
 * @channel, and the reason is in ina_thread_error(). Takes the communicators'
 * lock.
 */
int ina_comm_create(const struct ina_env *env,
		    const struct ina_channel *channel, struct ina_comm **out);

#endif /* INA_LIB_API_LIFETIME_H */
