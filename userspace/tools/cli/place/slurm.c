// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Live state, from scontrol. */
#include <err.h>
#include <stdlib.h>
#include <unistd.h>

#include <tools/operate/operate.h>

#include "place.h"

char *place_ask_slurm(char *what)
{
	char *const argv[] = { "scontrol",
			       strcmp(what, "partitions") ? "-d" : "-o", "show",
			       what, NULL };
	int status;
	char *text = program_output(argv, STDOUT_FILENO, &status);

	if (!text)
		errx(1,
		     "scontrol is not in PATH, or did not answer in time; give its output to --cluster instead");
	if (!status)
		return text;
	errx(1,
	     "scontrol show %s failed with status %d; run it to see why, or scontrol ping",
	     what, status);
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
	/* Without a topology plugin it prints nothing, or a sentence. */
	if (live && strchr(topology, '='))
		cli_cluster_add(options, "scontrol show topology", topology);
	/* With a line for each, they read as those of slurm.conf. */
	if (live && strchr(partitions, '='))
		cli_cluster_add(options, "scontrol show partitions",
				partitions);
	cluster = cli_cluster_read(options);
	free(partitions);
	free(topology);
	free(nodes);
	return cluster;
}
