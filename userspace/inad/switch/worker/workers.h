/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * switch/worker/ is the switch endpoint in userspace. It gets all floats, and
 * whatever else XDP passes to the stack.
 *
 * workers.c starts the threads and gives each a copy of every job. worker.c is one
 * thread, which drives core/switch/endpoint.h. pool.c holds its waiting packets,
 * results.c sends its results, and handover.c forwards datagrams that came to the
 * wrong thread. sizing.c chooses the number of threads.
 *
 * The functions here are for the main thread. They take the workers' locks one at a
 * time; worker.h has the rules.
 *
 * May use: control, inad/log, inad/xdp.
 */
#ifndef INA_INAD_SWITCH_WORKER_WORKERS_H
#define INA_INAD_SWITCH_WORKER_WORKERS_H

#include <inad/switch/job.h>

/**
 * workers_start() - open the switch port and start the threads, or exit
 */
void workers_start(void);

/**
 * workers_update() - give every worker a new copy of a job's tables
 * @job: listed in @jobs
 */
void workers_update(const struct job *job);

/**
 * workers_remove() - delete every worker's copy of a job, and free its slots
 * @job: still listed in @jobs
 */
void workers_remove(const struct job *job);

/**
 * workers_count() - count the threads
 *
 * Return: their number; 0 before workers_start().
 */
u32 workers_count(void);

/**
 * workers_add_counters() - add up the workers' counters
 * @sum: is added to
 */
void workers_add_counters(struct ina_switch_counters *sum);

/**
 * workers_held() - count a tenant's slots in all workers, without a lock
 * @tenant: its index
 *
 * Return: the count.
 */
u32 workers_held(u32 tenant);

/**
 * workers_slots_in_use() - count the live slots of all workers
 * @time: now
 *
 * Return: how many were joined within INA_SLOT_AGE.
 */
u32 workers_slots_in_use(u64 time);

#endif /* INA_INAD_SWITCH_WORKER_WORKERS_H */
