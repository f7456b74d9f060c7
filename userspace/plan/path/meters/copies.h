/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The meters of path/meter.h. model.c computes rates from the topology. cuda.c
 * and memory.c time real copies: each is a back end of copies.c, described
 * here.
 *
 * copies.c runs each copy in a thread of its own, and joins all before it
 * returns. The threads synchronise by atomic counters, and take no lock.
 *
 * May use: plan/path/meter.
 */
#ifndef INA_PLAN_PATH_METERS_COPIES_H
#define INA_PLAN_PATH_METERS_COPIES_H

#include <hwloc.h>

#include <plan/path/meter.h>

/* One copy. A bounce is two, to and from a NUMA node, which run side by side. */
struct path_leg {
	u16 ends[2]; /* parts: from and to */
	u16 driver; /* the end that does the work */
	void *buffers[2], *stream; /* owned by the back end */
	bool impossible; /* the hardware cannot do it, so its rate is 0 */
};

/* A back end. Each call is made in the leg's thread, on its driver's NUMA node. */
struct path_copier {
	struct path_meter meter;
	const struct path_host *host;
	hwloc_topology_t machine;
	size_t bytes;
	int (*prepare)(struct path_copier *copier, struct path_leg *leg,
		       char error[PLAN_ERROR_BYTES]);
	/* Returns when the copy is done. */
	int (*copy)(struct path_copier *copier, struct path_leg *leg,
		    char error[PLAN_ERROR_BYTES]);
	/* Also after a prepare() that failed. */
	void (*release)(struct path_copier *copier, struct path_leg *leg);
};

/* Sets the copier's host, machine, bytes and measure(). Returns 0 or -ENODEV. */
int path_copier_open(struct path_copier *copier, const struct path_host *host,
		     size_t bytes, char error[PLAN_ERROR_BYTES]);
void path_copier_close(struct path_copier *copier);

/* Allocates and faults in a buffer on the NUMA node of @part. NULL sets @error. */
void *path_buffer_near(struct path_copier *copier, u16 part,
		       char error[PLAN_ERROR_BYTES]);
void path_buffer_free(struct path_copier *copier, void *buffer);

#endif /* INA_PLAN_PATH_METERS_COPIES_H */
