/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* --slurm: reading the cluster's present state from scontrol. */
#ifndef INA_TOOLS_CLI_PLACE_SLURM_H
#define INA_TOOLS_CLI_PLACE_SLURM_H

#include <tools/cli/cluster/options.h>

#define PLACE_SLURM_HELP \
	"  --slurm                read the nodes and the topology from scontrol\n"

/* Returns the output of scontrol show @what, or exits with status 1. */
char *place_ask_slurm(char *what);

/**
 * place_read_cluster() - read the cluster as cli_cluster_read() does, or exit
 * @options: the files and options that describe it
 * @live: also take nodes, topology and partitions from scontrol
 */
struct cluster *place_read_cluster(struct cli_cluster *options, bool live);

#endif /* INA_TOOLS_CLI_PLACE_SLURM_H */
