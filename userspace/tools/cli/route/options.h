/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The options that say what to plan routes for. */
#ifndef INA_TOOLS_CLI_ROUTE_OPTIONS_H
#define INA_TOOLS_CLI_ROUTE_OPTIONS_H

#include <plan/route/planner.h>

#include <tools/cli/cluster/options.h>

enum {
	CLI_JOB = 0x1100,
	CLI_WORKERS,
	CLI_REDUCERS,
	CLI_ROUTING,
	CLI_METHOD,
	CLI_SEED,
	CLI_EFFORT,
};

/* clang-format off */
#define CLI_ROUTE_OPTIONS						\
	{ "job", required_argument, NULL, CLI_JOB },			\
	{ "workers", required_argument, NULL, CLI_WORKERS },		\
	{ "reducers", required_argument, NULL, CLI_REDUCERS },		\
	{ "routing", required_argument, NULL, CLI_ROUTING },		\
	{ "method", required_argument, NULL, CLI_METHOD },		\
	{ "seed", required_argument, NULL, CLI_SEED },			\
	{ "effort", required_argument, NULL, CLI_EFFORT }

#define CLI_ROUTING_HELP							\
	"  --routing any|fixed|ecmp\n"						\
	"                         which of equally short paths the network takes\n"

#define CLI_ROUTE_HELP								\
	"  --workers LIST         hosts in rank order, such as 'w[1-6]'; each further\n" \
	"                         list is another job\n"			\
	"  --reducers LIST        the job's reducers; default: its workers\n"	\
	"  --job NAME             names the job that follows\n"		\
	CLI_ROUTING_HELP							\
	"  --method NAME          ina, or a baseline: lbmm, atp or inart\n"	\
	"  --seed N               the same seed gives the same plan\n"		\
	"  --effort N             search N times as long\n"
/* clang-format on */

#define CLI_ROUTE_GUESSED \
	"assumed: of equally short paths the network takes the one in the plan, as the lab does; if it spreads traffic over them, give --routing ecmp"

struct cli_route {
	struct {
		const char *name, *workers, *reducers;
	} jobs[ROUTE_JOBS_MAX];
	struct route_demand demands[ROUTE_JOBS_MAX];
	struct route_request request;
};

/**
 * cli_route_option() - take one option and its optarg
 * @options: starts zeroed
 * @option: as cli_option() returned it
 *
 * Return: false if it is not one of CLI_ROUTE_OPTIONS.
 */
bool cli_route_option(struct cli_route *options, int option);

/**
 * cli_route_request() - complete the planner's request, or exit with status 2
 * @options: holds the result
 * @cluster: where the named hosts are looked up
 */
struct route_request *cli_route_request(struct cli_route *options,
					const struct cluster *cluster);

#endif /* INA_TOOLS_CLI_ROUTE_OPTIONS_H */
