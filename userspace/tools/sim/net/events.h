/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The event queue, which advances simulated time. */
#ifndef INA_SIM_NET_EVENTS_H
#define INA_SIM_NET_EVENTS_H

#include "world.h"

/* The handler, which runs at @at, then owns @packet. */
void sim_schedule(struct sim *sim, u64 at, sim_handler *handler, u32 node,
		  struct sim_packet *packet);
/* Runs the next event, unless there is none until after @until. */
bool sim_step(struct sim *sim, u64 until);
void sim_agenda_free(struct sim_agenda *agenda);

#endif /* INA_SIM_NET_EVENTS_H */
