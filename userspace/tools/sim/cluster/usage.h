/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* How many slots each job holds, and for how long. */
#ifndef INA_SIM_CLUSTER_USAGE_H
#define INA_SIM_CLUSTER_USAGE_H

#include <tools/sim/net/world.h>

/* Notes how many slots the job @index holds here now. */
void sim_count_slots(struct sim_endpoint *endpoint, u32 index);

/**
 * sim_held_time() - the slots times nanoseconds that a job has held
 * @sim: the simulation
 * @job: the job
 */
double sim_held_time(const struct sim *sim, const struct sim_job *job);

#endif /* INA_SIM_CLUSTER_USAGE_H */
