// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* ina route: plans shares, merge points and paths, and checks stored plans. */
#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <plan/route/report.h>
#include <tools/cli/cluster/options.h>
#include <tools/console/args.h>
#include <tools/console/print.h>
#include <tools/draw/route.h>

#include "apply.h"
#include "options.h"
#include "route.h"

#define OUTPUT_HELP                                                  \
	"  --svg FILE             draw the plan on the network\n" \
	"  --json                 print one JSON document\n"

static const char help[] =
	"Usage: ina route --cluster FILE --workers LIST [OPTION...]\n"
	"\n"
	"Finds the reducers' shares, merge points and paths that let the workers send\n"
	"fastest, and prints the rate beside an upper bound and three baselines.\n"
	"Several jobs are planned together, max-min fair.\n"
	"\n" CLI_CLUSTER_HELP CLI_ROUTE_HELP
	"  --output FILE          write the plan\n" OUTPUT_HELP;

static const char check_help[] =
	"Usage: ina route check PLAN --cluster FILE [OPTION...]\n"
	"\n"
	"Verifies that PLAN brings every worker's flow to every reducer by routes that\n"
	"the network has, within all limits. Exits with status 1 if it does not.\n"
	"\n" CLI_CLUSTER_HELP OUTPUT_HELP;

struct options {
	struct cli_cluster cluster;
	struct cli_route route;
	const char *output, *svg;
	bool json;
};

static void read_options(int argc, char **argv, const struct option *known,
			 const char *text, struct options *options)
{
	int option;

	while ((option = cli_option(argc, argv, ":", known, text)) != -1) {
		if (option == 'o')
			options->output = optarg;
		else if (option == 'g')
			options->svg = optarg;
		else if (option == 'j')
			options->json = true;
		else if (!cli_cluster_option(&options->cluster, option))
			cli_route_option(&options->route, option);
	}
}

static void draw(const char *path, const struct route_report *report)
{
	FILE *out;

	if (!path)
		return;
	out = cli_create(path);
	route_report_draw(out, report);
	cli_close(out, path);
}

static void note_host(const struct cluster *cluster, u32 host)
{
	if (cluster->nodes[host].aggregate_gbps)
		warnx("note: '%s' has a rank, so it is no endpoint for that job",
		      cluster->nodes[host].name);
}

static void note_job(const struct cluster *cluster, const struct route_job *job)
{
	u32 ranks = job->worker_count;

	for (u32 i = 0; i < job->worker_count; i++)
		note_host(cluster, job->workers[i]);
	for (u32 i = 0; i < job->tree_count; i++) {
		bool works = false;

		for (u32 k = 0; k < job->worker_count; k++)
			works |= job->workers[k] == job->trees[i].reducer;
		if (!works)
			note_host(cluster, job->trees[i].reducer);
		ranks += !works;
	}
	if (ranks > INA_RANKS_MAX)
		warnx("note: job '%s' has %u ranks with its reducers; at most %u can run",
		      job->name, ranks, INA_RANKS_MAX);
}

static bool limited_by_equal_paths(const struct route_loads *loads)
{
	for (u32 i = 0; i < loads->count; i++)
		if (loads->limits[i].tied &&
		    route_limit_full(&loads->limits[i]))
			return true;
	return false;
}

static void print_notes(const struct route_report *report)
{
	for (u32 i = 0; i < report->plan->job_count; i++)
		note_job(report->cluster, &report->plan->jobs[i]);
	if (report->answer->guessed)
		warnx(CLI_ROUTE_GUESSED);
	if (limited_by_equal_paths(&report->loads))
		warnx("note: the rate is for the worst choice among equally short paths; if the network spreads traffic over them, give --routing ecmp");
}

static int solve_main(int argc, char **argv)
{
	static const struct option known[] = {
		CLI_CLUSTER_OPTIONS,
		CLI_ROUTE_OPTIONS,
		{ "output", required_argument, NULL, 'o' },
		{ "svg", required_argument, NULL, 'g' },
		{ "json", no_argument, NULL, 'j' },
		CLI_LAST_OPTIONS,
	};
	struct route_answer answer;
	struct route_report report = { .answer = &answer };
	char error[PLAN_ERROR_BYTES];
	struct options options = {};
	int failure;

	read_options(argc, argv, known, help, &options);
	cli_no_operands(argc, argv);
	report.cluster = cli_cluster_read(&options.cluster);
	report.request = cli_route_request(&options.route, report.cluster);
	failure = route_solve(report.cluster, report.request, &answer, error);
	if (failure)
		errx(failure == -EINVAL ? EXIT_USAGE : 1, "%s", error);
	report.plan = answer.plan;
	if (route_check(report.cluster, report.plan, &report.loads, error))
		errx(1, "%s", error);
	print_notes(&report);
	if (options.output)
		cli_save_json(options.output, route_report_json(&report));
	draw(options.svg, &report);
	if (options.json)
		cli_print_json(route_report_json(&report));
	else
		route_report_print(stdout, &report);
	return 0;
}

static void print_verdict(const struct route_report *report, const char *fault,
			  bool json)
{
	json_t *document;

	if (!json) {
		if (report->loads.count)
			route_report_print(stdout, report);
		if (!fault)
			puts("the plan holds");
		return;
	}
	document = json_pack("{sb so?}", "valid", !fault, "reason",
			     fault ? json_string(fault) : NULL);
	if (report->loads.count)
		json_object_update_new(document, route_report_json(report));
	cli_print_json(document);
}

static int check_main(int argc, char **argv)
{
	static const struct option known[] = {
		CLI_CLUSTER_OPTIONS,
		{ "svg", required_argument, NULL, 'g' },
		{ "json", no_argument, NULL, 'j' },
		CLI_LAST_OPTIONS,
	};
	struct route_report report = {};
	char error[PLAN_ERROR_BYTES];
	struct options options = {};
	const char *path;
	json_t *document;
	int failure;

	read_options(argc, argv, known, check_help, &options);
	if (optind == argc)
		cli_usage_error(
			"the plan is missing; 'ina route --output FILE' makes one");
	path = argv[optind++];
	cli_no_operands(argc, argv);
	document = cli_cluster_add_plan(&options.cluster, path);
	report.cluster = cli_cluster_read(&options.cluster);
	report.plan =
		route_plan_from_json(report.cluster, path, document, error);
	json_decref(document);
	if (!report.plan)
		errx(EXIT_USAGE, "%s", error);
	failure =
		route_check(report.cluster, report.plan, &report.loads, error);
	if (report.loads.count)
		draw(options.svg, &report);
	print_verdict(&report, failure ? error : NULL, options.json);
	if (failure)
		errx(1, "%s: %s", path, error);
	return 0;
}

int route_main(int argc, char **argv)
{
	static const struct cli_command commands[] = {
		{ "check", "verify a stored plan against a cluster",
		  check_main },
		{ "apply", "hand a plan to the inads, and keep it up to date",
		  route_apply_main },
		{ "withdraw", "make them forget it", route_withdraw_main },
		{},
	};

	return cli_dispatch_or(commands, solve_main, argc, argv);
}
