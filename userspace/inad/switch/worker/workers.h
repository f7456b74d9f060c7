/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The switch endpoint in userspace. It gets all floats, and whatever else XDP
 * passes up. These are for inad's main thread, and take the workers' locks.
 */
#ifndef INA_INAD_SWITCH_WORKER_WORKERS_H
#define INA_INAD_SWITCH_WORKER_WORKERS_H

#include <inad/switch/job.h>

/* Opens the switch port and starts the threads. Exits if it cannot. */
void workers_start(void);
/* Gives every worker a copy of @job's tables, in place of any before. */
void workers_update(const struct job *job);
void workers_remove(const struct job *job);

u32 workers_count(void);
void workers_add_counters(struct ina_switch_counters *sum);
u32 workers_held(u32 tenant);
/* How many slots something has joined within INA_SLOT_AGE before @time. */
u32 workers_slots_in_use(u64 time);

#endif /* INA_INAD_SWITCH_WORKER_WORKERS_H */
