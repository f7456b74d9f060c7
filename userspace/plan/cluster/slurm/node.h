/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Slurm's NodeName and DownNodes records. */
#ifndef INA_PLAN_CLUSTER_SLURM_NODE_H
#define INA_PLAN_CLUSTER_SLURM_NODE_H

#include "record.h"

/*
 * Adds the hosts of a NodeName record. @gpus_unknown is NULL for slurm.conf.
 * For scontrol, it gets a flag for each busy node that does not say which GPUs
 * are in use.
 */
int slurm_read_nodes(struct cluster_reader *reader,
		     const struct slurm_record *record, bool *gpus_unknown);

/* Applies a DownNodes line, with its State, to the host list @nodes. */
int slurm_read_down(struct cluster_reader *reader, const char *nodes,
		    const char *state);

#endif /* INA_PLAN_CLUSTER_SLURM_NODE_H */
