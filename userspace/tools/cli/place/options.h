/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The options that describe a job to place. */
#ifndef INA_TOOLS_CLI_PLACE_OPTIONS_H
#define INA_TOOLS_CLI_PLACE_OPTIONS_H

#include <tools/cli/cluster/options.h>
#include <tools/operate/launch/partition.h>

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

struct place_request {
	struct cli_cluster cluster;
	struct place_job job;
	enum place_policy policy;
	const char *hosts;
	bool live, json;
};

/**
 * place_read_option() - take one option and its optarg
 * @request: gets the value
 * @option: one of PLACE_OPTIONS, 'o' for --collective or 'j' for --json
 */
void place_read_option(struct place_request *request, int option);

/**
 * place_decide() - place the job, or exit with status 1 if it does not fit
 * @cluster: its GPU hosts that --hosts leaves out are marked as drained
 * @request: the options
 *
 * Return: the answer, whose placement the caller frees.
 */
struct place_answer place_decide(struct cluster *cluster,
				 const struct place_request *request);

#endif /* INA_TOOLS_CLI_PLACE_OPTIONS_H */
