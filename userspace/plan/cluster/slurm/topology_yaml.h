/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reading Slurm's topology.yaml. */
#ifndef INA_PLAN_CLUSTER_SLURM_TOPOLOGY_YAML_H
#define INA_PLAN_CLUSTER_SLURM_TOPOLOGY_YAML_H

#include <plan/cluster/reader.h>

/**
 * slurm_is_yaml() - detect YAML
 * @text: a source's content
 *
 * Return: whether it begins as a topology.yaml may.
 */
bool slurm_is_yaml(const char *text);

/**
 * slurm_read_yaml() - save the switches of the default topology, for
 *   slurm_connect()
 * @reader: the cluster being read, and the position for errors
 * @text: the YAML
 *
 * Return: 0 or -EINVAL.
 */
int slurm_read_yaml(struct cluster_reader *reader, const char *text);

#endif /* INA_PLAN_CLUSTER_SLURM_TOPOLOGY_YAML_H */
