/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Slurm's partitions. A job runs in one partition, which must hold all its
 * hosts. The cluster keeps them as a JSON object, by name, which
 * slurm/partitions.c fills.
 */
#ifndef INA_PLAN_CLUSTER_PARTITION_H
#define INA_PLAN_CLUSTER_PARTITION_H

#include "cluster.h"

/**
 * partition_list() - list the partitions that accept jobs
 * @cluster: a finished cluster
 *
 * Return: a new array of names, with the default partition first and NULL last.
 */
const char **partition_list(const struct cluster *cluster);

/**
 * partition_hosts() - find the hosts of a partition
 * @cluster: a finished cluster
 * @name: the partition's
 *
 * Return: a new array with a flag for each host, or NULL if there is no such
 * partition.
 */
bool *partition_hosts(const struct cluster *cluster, const char *name);

#endif /* INA_PLAN_CLUSTER_PARTITION_H */
