// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <err.h>
#include <limits.h>
#include <string.h>

#include <tools/console/args.h>
#include <util/display.h>

#include "options.h"

#define EFFORT_MAX 1000

/* --job begins a new job, and so does a second --workers. */
static void take_job_option(struct cli_route *options, int option)
{
	u32 *count = &options->request.job_count;
	typeof(*options->jobs) *job = &options->jobs[*count - !!*count];

	if (option == CLI_REDUCERS && job->reducers)
		cli_usage_error("--reducers is given twice for one job");
	if (!*count || (option == CLI_JOB && (job->name || job->workers)) ||
	    (option == CLI_WORKERS && job->workers)) {
		if (*count == ROUTE_JOBS_MAX)
			cli_usage_error("more than %u jobs", ROUTE_JOBS_MAX);
		job = &options->jobs[(*count)++];
	}
	if (option == CLI_JOB && (!*optarg || !ina_is_displayable(optarg)))
		cli_usage_error("--job needs a name of printable UTF-8");
	if (option == CLI_JOB)
		job->name = optarg;
	else if (option == CLI_WORKERS)
		job->workers = optarg;
	else
		job->reducers = optarg;
}

bool cli_route_option(struct cli_route *options, int option)
{
	struct route_request *request = &options->request;

	if (option == CLI_JOB || option == CLI_WORKERS ||
	    option == CLI_REDUCERS)
		take_job_option(options, option);
	else if (option == CLI_ROUTING)
		request->routing =
			cli_choice("--routing", optarg, route_routing_names);
	else if (option == CLI_METHOD)
		request->method =
			cli_choice("--method", optarg, route_method_names);
	else if (option == CLI_SEED)
		request->seed = cli_number("--seed", optarg, 0, UINT_MAX);
	else if (option == CLI_EFFORT)
		request->effort = cli_number("--effort", optarg, 1, EFFORT_MAX);
	else
		return false;
	return true;
}

static u32 *find_hosts(const struct cluster *cluster, const char *what,
		       const char *list, u32 *count)
{
	char error[PLAN_ERROR_BYTES];
	u32 *hosts;

	if (cluster_find_hosts(cluster, what, list, &hosts, count, error))
		errx(EXIT_USAGE, "%s", error);
	if (!*count)
		cli_usage_error("%s names no host", what);
	return hosts;
}

static void make_demand(struct cli_route *options,
			const struct cluster *cluster, u32 index)
{
	typeof(*options->jobs) *job = &options->jobs[index];
	struct route_demand *demand = &options->demands[index];

	demand->name = job->name ?: must_format("job%u", index + 1);
	if (!job->workers)
		cli_usage_error("--workers is missing%s%s",
				job->name ? " after --job " : "",
				job->name ?: "");
	for (u32 i = 0; i < index; i++)
		if (!strcmp(options->demands[i].name, demand->name))
			cli_usage_error("two jobs are named '%s'",
					demand->name);
	demand->workers = find_hosts(cluster, "--workers", job->workers,
				     &demand->worker_count);
	if (job->reducers)
		demand->reducers = find_hosts(cluster, "--reducers",
					      job->reducers,
					      &demand->reducer_count);
}

struct route_request *cli_route_request(struct cli_route *options,
					const struct cluster *cluster)
{
	for (u32 i = 0; i < ina_max(options->request.job_count, 1); i++)
		make_demand(options, cluster, i);
	options->request.jobs = options->demands;
	return &options->request;
}
