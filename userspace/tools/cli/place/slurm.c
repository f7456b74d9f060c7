// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include <tools/cli/cluster/options.h>
#include <tools/console/args.h>
#include <tools/operate/launch/slurm.h>

#include "slurm.h"

char *place_ask_slurm(char *what)
{
	char error[PLAN_ERROR_BYTES];
	char *text = slurm_show(what, error);

	if (!text)
		errx(1, "%s", error);
	return text;
}

struct cluster *place_read_cluster(struct cli_cluster *options, bool live)
{
	char *nodes = live ? place_ask_slurm("nodes") : NULL;
	char *topology = live ? place_ask_slurm("topology") : NULL;
	char *partitions = live ? place_ask_slurm("partitions") : NULL;
	struct cluster *cluster;

	if (!live && !options->count)
		cli_usage_error(
			"the cluster is missing; give --cluster or --slurm");
	if (live)
		cli_cluster_add(options, "scontrol -d show nodes", nodes);
	/* Without a topology plugin, scontrol prints nothing, or only a message. */
	if (live && strchr(topology, '='))
		cli_cluster_add(options, "scontrol show topology", topology);
	/*
	 * scontrol -o prints a line for each partition, in the syntax of
	 * slurm.conf.
	 */
	if (live && strchr(partitions, '='))
		cli_cluster_add(options, "scontrol show partitions",
				partitions);
	cluster = cli_cluster_read(options);
	free(partitions);
	free(topology);
	free(nodes);
	return cluster;
}
