/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Hops between a host's devices, and the meters that say how fast they run together. */
#ifndef INA_PATH_METER_H
#define INA_PATH_METER_H

#include "host.h"

enum path_hop_kind {
	PATH_WRITE, /* the sender writes to its peer; with a NIC, any direct transfer */
	PATH_READ, /* the receiver reads from its peer */
	PATH_BOUNCE, /* through the memory of a NUMA node */
};

extern const char *const path_hop_names[];

struct path_hop {
	u16 from, to; /* parts */
	u16 kind;
	u16 via; /* the part of a bounce's NUMA node; else 0 */
};

struct path_meter {
	const char *name; /* "model", "memory" or "cuda" */
	/*
	 * The rate of the slowest of @hops while all run. Adding a hop should
	 * not raise it. -ENODATA or -EINTR end a search as its budget does; any
	 * other error explains, and fails it.
	 */
	int (*measure)(struct path_meter *meter, const struct path_hop *hops,
		       u32 count, double *gbps, char error[PLAN_ERROR_BYTES]);
	void (*close)(struct path_meter *meter);
};

static inline bool path_is_model(const struct path_meter *meter)
{
	return !strcmp(meter->name, "model");
}

/* A model of the bus: each link is shared equally by the transfers that cross it. */
struct path_model {
	struct path_meter meter;
	const struct path_host *host;
	double *capacity; /* of each link and direction, in Gbit/s */
	u32 *load;
	u32 link_count;
};

struct path_model *path_model_open(const struct path_host *host);

/* Real transfers on this machine, of @bytes each. NULL explains. */
#define PATH_TRANSFER_BYTES (32 << 20)
struct path_meter *path_memory_open(const struct path_host *host, size_t bytes,
				    char error[PLAN_ERROR_BYTES]);
struct path_meter *path_cuda_open(const struct path_host *host, size_t bytes,
				  char error[PLAN_ERROR_BYTES]);

#endif /* INA_PATH_METER_H */
