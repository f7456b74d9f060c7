/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Slurm's SwitchName and BlockName records, and the network that they describe. */
#ifndef INA_PLAN_CLUSTER_SLURM_TOPOLOGY_H
#define INA_PLAN_CLUSTER_SLURM_TOPOLOGY_H

#include "record.h"

/* Saves a SwitchName or BlockName record in @reader, until all nodes are known. */
int slurm_save_switch(struct cluster_reader *reader,
		      const struct slurm_record *record);

/**
 * slurm_connect() - add the saved switches and their links to the cluster
 * @reader: the cluster being read, and the position for errors
 *
 * Return: 0 or -EINVAL.
 */
int slurm_connect(struct cluster_reader *reader);

/**
 * slurm_free_switches() - free the saved switches
 * @reader: the cluster being read, and the position for errors
 */
void slurm_free_switches(struct cluster_reader *reader);

#endif /* INA_PLAN_CLUSTER_SLURM_TOPOLOGY_H */
