/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What rank 0 prints with INA_LOG=info. */
#ifndef INA_LIB_API_LOG_H
#define INA_LIB_API_LOG_H

#include <core/types.h>

#include "lib/transport/owner.h"

/* What the user has been told of the fast path and the switch endpoints. */
struct ina_log {
	const char *dropped; /* why the fast path was dropped, or NULL */
	u32 up;
	u32 given_up;
	u64 failures;
};

/* @owner is NULL in a job of one rank. */
void ina_log_start(struct ina_log *log, struct ina_owner *owner);
void ina_log_changes(struct ina_log *log, struct ina_owner *owner);
void ina_log_end(struct ina_log *log, struct ina_owner *owner);

#endif /* INA_LIB_API_LOG_H */
