/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Which NUMA node and CPUs a rank's memory and threads use. If the kernel
 * refuses, the job goes on. Any thread may call these.
 */
#ifndef INA_UTIL_AFFINITY_H
#define INA_UTIL_AFFINITY_H

#include <linux/ina.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>

#define INA_NUMA_NODES_MAX 1024

/* All zeros leave everything to the kernel. */
struct ina_affinity {
	__u32 node; /* 1 + the NUMA node */
	cpu_set_t cpus;
	bool log; /* print the kernel's refusals */
};

/**
 * ina_affinity_read() - read INA_NUMA and INA_CPUS
 * @affinity: the result
 * @log: whether later calls print the kernel's refusals
 * @error: gets the reason for -EINVAL
 */
int ina_affinity_read(struct ina_affinity *affinity, bool log,
		      char error[INA_ERROR_BYTES]);

/**
 * ina_affinity_pin() - keep a thread on the chosen CPUs, if there are any
 * @affinity: the rank's
 * @thread: the thread
 */
void ina_affinity_pin(const struct ina_affinity *affinity, pthread_t thread);

/**
 * ina_affinity_bind() - move memory to the chosen node, if there is one
 * @affinity: the rank's
 * @memory: whole pages that this process has mapped
 * @bytes: their length
 */
void ina_affinity_bind(const struct ina_affinity *affinity, void *memory,
		       size_t bytes);

/**
 * ina_thread_start() - start a thread of libina, with all signals blocked
 * @thread: gets its handle
 * @name: as ps shows it
 * @affinity: its CPUs
 * @run: its function
 * @arg: is passed to @run
 *
 * Return: 0 or a positive errno.
 */
int ina_thread_start(pthread_t *thread, const char *name,
		     const struct ina_affinity *affinity, void *(*run)(void *),
		     void *arg);

struct ina_memory_policy {
	bool changed;
	int mode;
	unsigned long nodes[INA_NUMA_NODES_MAX / (8 * sizeof(long))];
};

/**
 * ina_affinity_enter() - make the kernel allocate on the chosen node for this thread
 * @affinity: the rank's
 * @before: gets the old policy, for ina_affinity_leave()
 *
 * This is for the kernel's own pages, which cannot be moved afterwards.
 */
void ina_affinity_enter(const struct ina_affinity *affinity,
			struct ina_memory_policy *before);

/**
 * ina_affinity_leave() - restore this thread's memory policy
 * @before: from ina_affinity_enter()
 */
void ina_affinity_leave(const struct ina_memory_policy *before);

#endif /* INA_UTIL_AFFINITY_H */
