/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Slurm's PartitionName records, and the partitions that a node's record lists. */
#ifndef INA_PLAN_CLUSTER_SLURM_PARTITIONS_H
#define INA_PLAN_CLUSTER_SLURM_PARTITIONS_H

#include "record.h"

/* Adds a PartitionName record to the cluster's partitions. */
void slurm_read_partition(struct cluster *cluster,
			  const struct slurm_record *record);

/* Adds @node to each partition in @list: names separated by commas, or NULL. */
void slurm_join_partitions(struct cluster *cluster, const char *node,
			   const char *list);

#endif /* INA_PLAN_CLUSTER_SLURM_PARTITIONS_H */
