/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The keys "gpu_types" and "free_shares" of a host. */
#ifndef INA_PLAN_CLUSTER_NATIVE_GPUS_H
#define INA_PLAN_CLUSTER_NATIVE_GPUS_H

#include <plan/cluster/reader.h>

/*
 * Call these after the keys of native_keys[] have been read from or written to
 * @object.
 */
int native_read_gpus(struct cluster_reader *reader, struct cluster_node *host,
		     const json_t *object);

void native_write_gpus(json_t *object, const struct cluster_node *host);

#endif /* INA_PLAN_CLUSTER_NATIVE_GPUS_H */
