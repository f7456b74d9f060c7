/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * libnccl-net-ina.so gives NCCL three things: CollNet on libina (coll.h), a
 * point-to-point network on TCP (net.h), which NCCL wants from the same
 * library, and a tuner (tuner.c). versions.c fits the first two to each version
 * of NCCL's interface (abi.h). coll.h and net.h describe their threads and
 * locks.
 *
 * This header has what they share: the log, the devices and registered memory.
 * Unless it says otherwise, a function returns an enum nccl_result and has
 * logged the reason for an error.
 *
 * May use: ina, util.
 */
#ifndef INA_NCCL_PLUGIN_H
#define INA_NCCL_PLUGIN_H

#include <core/types.h>
#include <net/if.h>

#include "abi.h"

#define PLUGIN_NAME "ina"
/* The largest message or collective. NCCL takes its size back as an int. */
#define PLUGIN_BYTES_MAX (1UL << 30)
/* The most sockets of a connection: NCCL has no more messages than this in flight. */
#define PLUGIN_STREAMS_MAX 8

struct device {
	char name[IF_NAMESIZE];
	char *pci_path; /* NULL for a virtual interface */
	struct ina_addr addr;
	u32 mbps;
	/* For each point-to-point connection. With 0 threads, NCCL's does the work. */
	u32 streams, threads;
};

/* Memory that NCCL has registered. It frees that right after deregistering it. */
struct region {
	uintptr_t start;
	size_t bytes;
};

static inline bool region_holds(const struct region *region, const void *data)
{
	return region && (uintptr_t)data - region->start < region->bytes;
}

/* Gives a struct region, to be freed with free(). */
int plugin_register(void *comm, void *data, size_t bytes, int kind,
		    void **region);

/* Logs to NCCL, and returns @result: as a warning unless that is NCCL_OK. */
#define plugin_log(result, ...) \
	plugin_log_at(result, __FILE__, __LINE__, __VA_ARGS__)
int plugin_log_at(int result, const char *file, int line, const char *format,
		  ...) __attribute__((format(printf, 4, 5)));
void plugin_set_logger(nccl_logger logger);

/* Finds the devices at the first call. They never change afterwards. */
int plugin_init(nccl_logger logger);
int plugin_devices(int *count);
/* Logs and returns NULL if there is no such device. */
struct device *plugin_device(int dev);

#endif /* INA_NCCL_PLUGIN_H */
