/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The flows that one thread opens for a job, so that another thread can end their
 * waits. A flow that is opening would wait out its time-out for a rank that died.
 *
 * These calls take a lock of their own, under which an owner may be called.
 */
#ifndef INA_LIB_TRANSPORT_OPENINGS_H
#define INA_LIB_TRANSPORT_OPENINGS_H

#include "owner.h"

struct ina_openings {
	pthread_mutex_t lock;
	struct ina_owner *first; /* chained by @opening */
};

/**
 * ina_openings_begin() - list the flows that this thread opens from now on
 * @openings: must last until ina_openings_end()
 */
void ina_openings_begin(struct ina_openings *openings);

/**
 * ina_openings_end() - stop listing this thread's flows
 */
void ina_openings_end(void);

/**
 * ina_openings_add() - list a flow, if this thread keeps a list
 * @owner: must be ready for abort()
 */
void ina_openings_add(struct ina_owner *owner);

/**
 * ina_openings_remove() - take a flow off this thread's list, before it is freed
 * @owner: need not be listed
 */
void ina_openings_remove(struct ina_owner *owner);

/**
 * ina_openings_cancel() - abort the listed flows, from another thread
 * @openings: the list; call again for flows that are added later
 */
void ina_openings_cancel(struct ina_openings *openings);

#endif /* INA_LIB_TRANSPORT_OPENINGS_H */
