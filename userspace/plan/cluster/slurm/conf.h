/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reading slurm.conf and topology.conf. */
#ifndef INA_PLAN_CLUSTER_SLURM_CONF_H
#define INA_PLAN_CLUSTER_SLURM_CONF_H

#include <plan/cluster/reader.h>

/**
 * slurm_read_conf() - read a slurm.conf or topology.conf, and the files that it
 *   includes
 * @reader: the cluster being read, and the position for errors
 * @lines: the text, which is changed in place
 *
 * Return: 0 or -EINVAL, or -EIO if an included file cannot be read.
 */
int slurm_read_conf(struct cluster_reader *reader, struct ina_lines *lines);

#endif /* INA_PLAN_CLUSTER_SLURM_CONF_H */
