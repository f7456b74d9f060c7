/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The options by which every command names a cluster. */
#ifndef INA_TOOLS_CLI_CLUSTER_OPTIONS_H
#define INA_TOOLS_CLI_CLUSTER_OPTIONS_H

#include <plan/cluster/cluster.h>

#include <tools/console/args.h>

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
	bool from_plan; /* only a plan gave the cluster: don't repeat its assumptions */
};

/**
 * cli_cluster_option() - take one option and its optarg
 * @options: starts zeroed
 * @option: as cli_option() returned it
 *
 * Return: false if it is not one of CLI_CLUSTER_OPTIONS.
 */
bool cli_cluster_option(struct cli_cluster *options, int option);

/**
 * cli_cluster_add() - add a source for cli_cluster_read()
 * @options: keeps both pointers
 * @path: the file, or a name for @text in messages
 * @text: the content, or NULL to read the file
 */
void cli_cluster_add(struct cli_cluster *options, const char *path,
		     const char *text);

/**
 * cli_cluster_read() - combine the sources into a cluster, or exit with status 2
 * @options: the sources; what they leave to be assumed is printed on stderr
 */
struct cluster *cli_cluster_read(struct cli_cluster *options);

/**
 * cli_cluster_add_plan() - read a plan's file, or exit with status 2
 * @options: gets the cluster that a plan of ina plan contains, if no other is
 *	given or if that one was measured
 * @path: the file
 *
 * Return: the plan's JSON.
 */
json_t *cli_cluster_add_plan(struct cli_cluster *options, const char *path);

/**
 * cli_gbps() - parse a rate in Gbit/s above zero, or exit with status 2
 * @name: the option, for the message
 * @text: its value
 */
double cli_gbps(const char *name, const char *text);

#endif /* INA_TOOLS_CLI_CLUSTER_OPTIONS_H */
