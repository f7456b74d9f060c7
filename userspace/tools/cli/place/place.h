/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What ina place and its own commands share. */
#ifndef INA_CLI_PLACE_H
#define INA_CLI_PLACE_H

#include <plan/place/sbatch.h>

#include "tools/cli/cluster/options.h"

#define PLACE_SLURM_HELP \
	"  --slurm                read the nodes and the topology from scontrol\n"
#define PLACE_STALE \
	"This advice goes stale when any job starts or ends: act on it at once, or ask again."

/* clang-format off */
#define PLACE_OPTIONS \
	{ "gpus", required_argument, NULL, 'g' }, \
	{ "gpu-type", required_argument, NULL, 't' }, \
	{ "cpus-per-gpu", required_argument, NULL, 'c' }, \
	{ "mem-per-gpu", required_argument, NULL, 'm' }, \
	{ "hosts", required_argument, NULL, 'w' }, \
	{ "partition", required_argument, NULL, 'P' }, \
	{ "max-hosts", required_argument, NULL, 'n' }, \
	{ "gbps", required_argument, NULL, 'r' }, \
	{ "policy", required_argument, NULL, 'p' }, \
	{ "slurm", no_argument, NULL, 's' }, \
	CLI_CLUSTER_OPTIONS

#define PLACE_JOB_HELP \
	"  --gpus N               the job's size: one rank for each GPU; 0.25 is a\n" \
	"                         share of one\n" \
	"  --gpu-type A[|B...]    only these types; MIG slices must be named\n" \
	"  --cpus-per-gpu N       CPUs that each rank needs\n" \
	"  --mem-per-gpu SIZE     memory that each rank needs, such as 32G\n" \
	"  --hosts LIST           choose among these only\n" \
	"  --partition NAME       Slurm's partition (one that has room)\n" \
	"  --max-hosts N          refuse to spread over more\n" \
	"  --gbps X               the model's size over the time that a phase may\n" \
	"                         take; without it, bandwidth does not bind\n" \
	"  --policy NAME          default, titan, best-fit, buddy or fgd\n"
/* clang-format on */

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

struct place_request {
	struct cli_cluster cluster;
	struct place_job job;
	enum place_policy policy;
	const char *hosts;
	bool live, json;
};

/* Takes one of PLACE_OPTIONS, 'o' for the collective or 'j' for JSON. */
void place_read_option(struct place_request *request, int option);
/* As place(), within @answer's partition. If it has none, it may get one. */
int place_in_partition(struct cluster *cluster, struct place_answer *answer,
		       char error[PLAN_ERROR_BYTES]);
/* Exits with status 1 if the job does not fit. */
struct place_answer place_decide(struct cluster *cluster,
				 const struct place_request *request);

json_t *place_json(const struct place_answer *answer,
		   const struct sbatch_advice *advice);
void place_print(const struct place_answer *answer, bool json);

#endif /* INA_CLI_PLACE_H */
