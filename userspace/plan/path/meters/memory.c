// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Times memcpy() between NUMA nodes. A buffer on a device's node stands in for
 * the device.
 */
#include <errno.h>
#include <stdlib.h>

#include "copies.h"

static int prepare(struct path_copier *copier, struct path_leg *leg,
		   char error[PLAN_ERROR_BYTES])
{
	for (u32 i = 0; i < 2; i++) {
		leg->buffers[i] = path_buffer_near(copier, leg->ends[i], error);
		if (!leg->buffers[i])
			return -ENOMEM;
	}
	return 0;
}

static int copy(struct path_copier *copier, struct path_leg *leg,
		char error[PLAN_ERROR_BYTES])
{
	memcpy(leg->buffers[1], leg->buffers[0], copier->bytes);
	return 0;
}

static void release(struct path_copier *copier, struct path_leg *leg)
{
	path_buffer_free(copier, leg->buffers[0]);
	path_buffer_free(copier, leg->buffers[1]);
}

static void close_copier(struct path_meter *meter)
{
	path_copier_close((struct path_copier *)meter);
	free(meter);
}

struct path_meter *path_memory_open(const struct path_host *host, size_t bytes,
				    char error[PLAN_ERROR_BYTES])
{
	struct path_copier *copier = must_alloc(1, sizeof(*copier));

	*copier = (struct path_copier){
		.meter = { "memory", .close = close_copier },
		.prepare = prepare,
		.copy = copy,
		.release = release,
	};
	if (!path_copier_open(copier, host, bytes, error))
		return &copier->meter;
	close_copier(&copier->meter);
	return NULL;
}
