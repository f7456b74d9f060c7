/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reading the nodes and switches that scontrol prints. */
#ifndef INA_PLAN_CLUSTER_SLURM_SCONTROL_H
#define INA_PLAN_CLUSTER_SLURM_SCONTROL_H

#include <plan/cluster/reader.h>

/**
 * slurm_is_live() - detect the output of scontrol show nodes
 * @text: a source's content
 *
 * Return: whether it is such output.
 */
bool slurm_is_live(const char *text);

/**
 * slurm_read_live() - read the nodes and switches in scontrol's output
 * @reader: the cluster being read, and the position for errors
 * @lines: the text, which is changed in place
 *
 * Return: 0 or -EINVAL.
 */
int slurm_read_live(struct cluster_reader *reader, struct ina_lines *lines);

#endif /* INA_PLAN_CLUSTER_SLURM_SCONTROL_H */
