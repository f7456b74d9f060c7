/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * An owner that spreads messages over several flows, its lanes. Each lane has
 * its own UDP port, lock and windows, so a NIC's RSS gives the lanes to
 * different cores. A message's offset in the ring picks its lane, and is the
 * same on all ranks.
 *
 * One thread sets the lanes up, before the first message is posted.
 */
#ifndef INA_LIB_TRANSPORT_LANES_H
#define INA_LIB_TRANSPORT_LANES_H

#include <core/types.h>

#include "owner.h"

/**
 * ina_lanes_create() - make an owner that has one lane so far
 * @first: an open flow, which the new owner's close() will close
 *
 * Return: the owner, or NULL if there is no memory.
 */
struct ina_owner *ina_lanes_create(struct ina_owner *first);

/**
 * ina_lanes_add() - add a lane, up to INA_LANES_MAX in all
 * @owner: from ina_lanes_create()
 * @lane: an open flow of the same ranks, which @owner takes over
 */
void ina_lanes_add(struct ina_owner *owner, struct ina_owner *lane);

/**
 * ina_lanes_discard() - undo ina_lanes_create() and ina_lanes_add()
 * @owner: is freed, and all its lanes but the first are closed
 */
void ina_lanes_discard(struct ina_owner *owner);

/**
 * ina_extra_lanes() - count this process's lanes, from any thread
 *
 * Return: how many are open, not counting the first of each job.
 */
u32 ina_extra_lanes(void);

#endif /* INA_LIB_TRANSPORT_LANES_H */
