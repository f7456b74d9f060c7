/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The event queue, which advances simulated time. */
#ifndef INA_SIM_NET_EVENTS_H
#define INA_SIM_NET_EVENTS_H

#include "world.h"

/**
 * sim_schedule() - add an event
 * @sim: the simulation
 * @at: its time, or now if that is past
 * @handler: called then
 * @node: passed to @handler
 * @packet: passed to @handler, which then owns it; may be NULL
 */
void sim_schedule(struct sim *sim, u64 at, sim_handler *handler, u32 node,
		  struct sim_packet *packet);

/**
 * sim_step() - run the next event
 * @sim: the simulation
 * @until: the latest time to advance to
 *
 * Return: false if there is no event until then.
 */
bool sim_step(struct sim *sim, u64 until);

/**
 * sim_event_queue_free() - free a queue's arrays and the packets of its events
 * @queue: the queue, which itself is not freed
 */
void sim_event_queue_free(struct sim_event_queue *queue);

#endif /* INA_SIM_NET_EVENTS_H */
