/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Where a rank's memory and threads go. The kernel may refuse; that fails nothing. */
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
	bool log; /* refusals */
};

/* From INA_NUMA and INA_CPUS. Explains with -EINVAL. */
int ina_affinity_read(struct ina_affinity *affinity, bool log,
		      char error[INA_ERROR_BYTES]);

void ina_affinity_pin(const struct ina_affinity *affinity, pthread_t thread);
/* For whole pages that this process has mapped. */
void ina_affinity_bind(const struct ina_affinity *affinity, void *memory,
		       size_t bytes);

/* A thread of libina. Returns 0 or a positive errno. */
int ina_thread_start(pthread_t *thread, const char *name,
		     const struct ina_affinity *affinity, void *(*run)(void *),
		     void *arg);

struct ina_memory_policy {
	bool changed;
	int mode;
	unsigned long nodes[INA_NUMA_NODES_MAX / (8 * sizeof(long))];
};

/*
 * The kernel's own pages never move. Those that it makes for this thread between
 * these two calls are on the node.
 */
void ina_affinity_enter(const struct ina_affinity *affinity,
			struct ina_memory_policy *before);
void ina_affinity_leave(const struct ina_memory_policy *before);

#endif /* INA_UTIL_AFFINITY_H */
