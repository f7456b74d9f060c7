/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What ina place and its own commands share. */
#ifndef INA_CLI_PLACE_H
#define INA_CLI_PLACE_H

#include <plan/place/place.h>

#include "cluster_options.h"

#define PLACE_SLURM_HELP \
	"  --slurm                read the nodes and the topology from scontrol\n"
#define PLACE_STALE \
	"This advice goes stale when any job starts or ends: act on it at once, or ask again."

int place_defrag_main(int argc, char **argv);
int place_replay_main(int argc, char **argv);

/* The output of `scontrol -d show WHAT`, or exits with status 1. */
char *place_ask_slurm(char *what);
/* As cli_cluster_read(), and with @live from scontrol too. */
struct cluster *place_read_cluster(struct cli_cluster *options, bool live);

struct place_answer {
	const struct cluster *cluster;
	enum place_policy policy;
	struct place_job job;
	struct placement placement;
};

void place_print(const struct place_answer *answer, bool json);

#endif /* INA_CLI_PLACE_H */
