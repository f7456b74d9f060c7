/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What joining a job needs of a communicator. */
#ifndef INA_LIB_COMM_H
#define INA_LIB_COMM_H

#include "channel.h"

/* The INA_ERROR_BYTES that ina_last_error(NULL) gives to this thread. */
char *ina_thread_error(void);

/* Takes over the open @channel, unless it fails. */
int ina_comm_create(const struct ina_env *env,
		    const struct ina_channel *channel, struct ina_comm **out);

#endif /* INA_LIB_COMM_H */
