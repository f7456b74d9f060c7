/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reading ina's own cluster file. */
#ifndef INA_PLAN_CLUSTER_NATIVE_READ_H
#define INA_PLAN_CLUSTER_NATIVE_READ_H

#include <plan/cluster/reader.h>

/**
 * native_read() - add a native file's nodes and links, or override those that
 *   exist
 * @reader: the cluster being read, and the position for errors
 * @document: the file's JSON
 *
 * Return: 0 or -EINVAL.
 */
int native_read(struct cluster_reader *reader, json_t *document);

#endif /* INA_PLAN_CLUSTER_NATIVE_READ_H */
