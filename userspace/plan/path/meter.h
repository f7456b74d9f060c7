/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Hops between a host's devices, and meters, which give their rate when they
 * run together.
 */
#ifndef INA_PLAN_PATH_METER_H
#define INA_PLAN_PATH_METER_H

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
	 * Sets *@gbps to the rate of the slowest of @hops while all run. Adding
	 * a hop should not raise it. -ENODATA or -EINTR stop a search as its
	 * deadline does. Any other error sets @error, and fails the search.
	 */
	int (*measure)(struct path_meter *meter, const struct path_hop *hops,
		       u32 count, double *gbps, char error[PLAN_ERROR_BYTES]);
	void (*close)(struct path_meter *meter);
};

/**
 * path_is_model() - whether a meter is the one named "model"
 * @meter: the meter
 */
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

/**
 * path_model_open() - create a meter that computes rates from the topology
 * @host: the host's topology
 *
 * Return: the model; close it through its meter.
 */
struct path_model *path_model_open(const struct path_host *host);

/* The default size of one real transfer. */
#define PATH_TRANSFER_BYTES (32 << 20)

/**
 * path_memory_open() - create a meter that times copies between this machine's
 *   NUMA nodes
 * @host: the host's topology
 * @bytes: the size of each copy
 * @error: gets the reason for a failure
 *
 * Return: the meter, or NULL.
 */
struct path_meter *path_memory_open(const struct path_host *host, size_t bytes,
				    char error[PLAN_ERROR_BYTES]);

/**
 * path_cuda_open() - create a meter that times copies by this machine's GPUs
 * @host: the host's topology
 * @bytes: the size of each copy
 * @error: gets the reason for a failure
 *
 * Return: the meter, or NULL.
 */
struct path_meter *path_cuda_open(const struct path_host *host, size_t bytes,
				  char error[PLAN_ERROR_BYTES]);

#endif /* INA_PLAN_PATH_METER_H */
