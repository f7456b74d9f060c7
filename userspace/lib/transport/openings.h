/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The flows that one thread opens for a job, so that another thread can end their
 * waits. A flow that is opening would wait out its time-out for a rank that died.
 *
 * These calls take a lock of their own, under which an owner may be called.
 */
#ifndef INA_LIB_OPENINGS_H
#define INA_LIB_OPENINGS_H

#include "owner.h"

struct ina_openings {
	pthread_mutex_t lock;
	struct ina_owner *first; /* chained by @opening */
};

/* Between these two, the calling thread's flows are listed in @openings. */
void ina_openings_begin(struct ina_openings *openings);
void ina_openings_end(void);
/* For an owner: once it can be aborted, and before it is freed. */
void ina_openings_add(struct ina_owner *owner);
void ina_openings_remove(struct ina_owner *owner);
/* Aborts those that are listed now. Repeat it, for those that follow. */
void ina_openings_cancel(struct ina_openings *openings);

#endif /* INA_LIB_OPENINGS_H */
