// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The table of keys, from which both the reader and the writer work. */
#include <stddef.h>

#include "keys.h"

#define AT(field) offsetof(struct cluster_node, field)

const struct key native_keys[] = {
	{ "address", TEXT, .offset = AT(address), .of_switches = true },
	{ "aggregate_gbps", RATE, .offset = AT(aggregate_gbps),
	  .of_switches = true },
	{ "ingress_gbps", RATE, .offset = AT(ingress_gbps) },
	{ "gpus", COUNT, .offset = AT(gpus), .free = AT(free_gpus) },
	{ "free_gpus", COUNT, .offset = AT(free_gpus) },
	{ "gpu_type", TEXT, .offset = AT(gpu_type) },
	{ "shards_per_gpu", COUNT, .offset = AT(shards_per_gpu) },
	{ "cpus", AMOUNT, .offset = AT(cpus), .free = AT(free_cpus) },
	{ "free_cpus", AMOUNT, .offset = AT(free_cpus) },
	{ "memory_mib", AMOUNT, .offset = AT(memory_mib),
	  .free = AT(free_memory_mib) },
	{ "free_memory_mib", AMOUNT, .offset = AT(free_memory_mib) },
	{ "drained", FLAG, .offset = AT(drained) },
	{},
};
