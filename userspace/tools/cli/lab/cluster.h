/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The options of `ina lab run` that build a cluster's network. */
#ifndef INA_TOOLS_CLI_LAB_CLUSTER_H
#define INA_TOOLS_CLI_LAB_CLUSTER_H

#include <tools/cli/cluster/options.h>
#include <tools/lab/options.h>

enum {
	LAB_CLUSTER_WORKERS = 0x200,
	LAB_CLUSTER_REDUCERS,
	LAB_CLUSTER_PLAN,
	LAB_CLUSTER_SCALE,
};

/* clang-format off */
#define LAB_CLUSTER_OPTIONS						\
	CLI_CLUSTER_OPTIONS,						\
	{ "workers", required_argument, NULL, LAB_CLUSTER_WORKERS },	\
	{ "reducers", required_argument, NULL, LAB_CLUSTER_REDUCERS },	\
	{ "plan", required_argument, NULL, LAB_CLUSTER_PLAN },		\
	{ "scale", required_argument, NULL, LAB_CLUSTER_SCALE }
/* clang-format on */

struct lab_cluster {
	struct cli_cluster files;
	char *workers, *reducers, *plan;
	double scale;
};

/* Takes @option and its optarg, if it is one of LAB_CLUSTER_OPTIONS. */
bool lab_cluster_option(struct lab_cluster *options, int option);
/* Gives @config the cluster and its ranks, if there is one. */
void lab_cluster_read(struct lab_cluster *options, struct lab_config *config);

#endif /* INA_TOOLS_CLI_LAB_CLUSTER_H */
