/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The options by which every command names a cluster. */
#ifndef INA_TOOLS_CLI_CLUSTER_OPTIONS_H
#define INA_TOOLS_CLI_CLUSTER_OPTIONS_H

#include <plan/cluster/cluster.h>

#include "tools/console/args.h"

enum {
	CLI_CLUSTER = 0x1000,
	CLI_HOST_GBPS,
	CLI_UPLINK_GBPS,
	CLI_AGGREGATE,
	CLI_GPUS_PER_HOST,
};

/* clang-format off */
#define CLI_CLUSTER_OPTIONS						\
	{ "cluster", required_argument, NULL, CLI_CLUSTER },		\
	{ "host-gbps", required_argument, NULL, CLI_HOST_GBPS },	\
	{ "uplink-gbps", required_argument, NULL, CLI_UPLINK_GBPS },	\
	{ "aggregate", required_argument, NULL, CLI_AGGREGATE },	\
	{ "gpus-per-host", required_argument, NULL, CLI_GPUS_PER_HOST }

#define CLI_CLUSTER_HELP							\
	"  --cluster FILE         ina's JSON, Slurm's files, or the output of scontrol\n" \
	"                         or kubectl; repeat it to combine files\n"	\
	"  --host-gbps X          the rate of hosts' links that have none\n"	\
	"  --uplink-gbps X        the same for links between switches\n"	\
	"  --aggregate LIST=GBPS  these switches or hosts merge, up to this rate\n" \
	"  --gpus-per-host N      where the files name no GPUs\n"
/* clang-format on */

struct cli_cluster {
	struct cluster_source *sources;
	u32 count;
	struct cluster_extras extras;
	bool from_plan; /* alone; its assumptions were shown when that was made */
};

/* Takes @option and its optarg, if it is one of CLI_CLUSTER_OPTIONS. */
bool cli_cluster_option(struct cli_cluster *options, int option);
/* @text is NULL for a file. */
void cli_cluster_add(struct cli_cluster *options, const char *path,
		     const char *text);
/* Reads it and prints its assumptions on stderr, or exits with status 2. */
struct cluster *cli_cluster_read(struct cli_cluster *options);

/*
 * Returns the JSON of the plan at @path, or exits with status 2. A plan of ina plan
 * holds its cluster. That is added if no other is given, or if it was measured.
 */
json_t *cli_cluster_add_plan(struct cli_cluster *options, const char *path);

/* The value @text of the option @name: Gbit/s, above zero. */
double cli_gbps(const char *name, const char *text);

#endif /* INA_TOOLS_CLI_CLUSTER_OPTIONS_H */
