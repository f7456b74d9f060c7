/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The memory of flows, which each thread reuses from one run to the next. */
#ifndef INA_SIM_CLUSTER_MEMORY_H
#define INA_SIM_CLUSTER_MEMORY_H

#include <tools/sim/net/world.h>

/* Memory whose flow is all zeros. sim_memory_put() takes it back. */
struct ina_memory *sim_memory_get(u32 node);

/**
 * sim_memory_put() - clear a flow's memory for reuse, or unmap it
 * @memory: what sim_memory_get() returned
 */
void sim_memory_put(struct ina_memory *memory);

#endif /* INA_SIM_CLUSTER_MEMORY_H */
