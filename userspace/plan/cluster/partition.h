/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Slurm's partitions. A job runs in one, so all its hosts must be in that. The
 * cluster keeps them as a JSON object, by name.
 */
#ifndef INA_PLAN_PARTITION_H
#define INA_PLAN_PARTITION_H

#include "cluster.h"

struct slurm_record;

/* Takes a PartitionName record. */
void partition_read(struct cluster *cluster, const struct slurm_record *record);
/* Takes the Partitions of a node's record: names with commas, or NULL. */
void partition_enter(struct cluster *cluster, const char *node,
		     const char *list);

/*
 * The names of those that take jobs, the default one first and NULL last. The
 * caller frees the array.
 */
const char **partition_list(const struct cluster *cluster);
/* For each host, whether it is in it; NULL if there is none. The caller frees it. */
bool *partition_hosts(const struct cluster *cluster, const char *name);

#endif /* INA_PLAN_PARTITION_H */
