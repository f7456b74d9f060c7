// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <tools/cli/cluster/options.h>
#include <tools/console/args.h>
#include <tools/console/print.h>
#include <tools/console/progress.h>
#include <tools/draw/replay.h>

#include "replay.h"
#include "replay_print.h"
#include "slurm.h"

#define REFUSALS_SHOWN 10

static const char help[] =
	"Usage: ina place replay --trace FILE (--cluster FILE | --slurm) [OPTION...]\n"
	"\n"
	"Replays jobs on the empty cluster, first come first served, and reports hosts\n"
	"in use, fragmentation, waiting times and traffic.\n"
	"\n"
	"  --trace FILE           Microsoft's or Alibaba's trace, or the output of\n"
	"                         sacct -aXP -o JobID,Submit,Start,End,AllocTRES\n"
	"                         or of kubectl get pods -A -o json;\n"
	"                         repeat it to lay traces over each other\n"
	"  --policy NAME          default, titan, best-fit, buddy, fgd, or all\n"
	"  --collective NAME      halving-doubling (the default), ring,\n"
	"                         parameter-server or ina\n"
	"  --gbps X               every job's rate, as for ina place\n"
	"  --large N              a job of N GPUs or more is large; the default is\n"
	"                         the largest host's\n"
	"  --compact              a large job waits for as few hosts as it would take\n"
	"                         on the empty cluster, and is never scattered\n"
	"  --load PERCENT         ignore times: jobs come in random order and never end,\n"
	"                         until they have asked for so much of all GPUs\n"
	"  --seed N               of that order (1)\n"
	"  --svg FILE             plot the run\n"
	"  --json                 print one JSON document\n"
	"\n" PLACE_SLURM_HELP CLI_CLUSTER_HELP;

struct request {
	struct cli_cluster cluster;
	struct replay_options options;
	const char **traces, *svg;
	u32 trace_count;
	bool live, json, all;
};

static void choose_policy(struct request *request, const char *text)
{
	const char *names[PLACE_POLICIES + 2] = { [PLACE_POLICIES] = "all" };
	u32 choice;

	memcpy(names, place_policy_names, PLACE_POLICIES * sizeof(*names));
	choice = cli_choice("--policy", text, names);
	request->all = choice == PLACE_POLICIES;
	request->options.policy = choice % PLACE_POLICIES;
}

static double read_load(const char *text)
{
	char *digits = must_format("%.*s", (int)strcspn(text, "%"), text);
	const char *rest = text + strlen(digits);
	double percent =
		cli_number("--load", *rest && rest[1] ? text : digits, 1, 1000);

	free(digits);
	return percent / 100;
}

static void read_option(struct request *request, int option)
{
	struct replay_options *options = &request->options;

	if (option == 't')
		*plan_append(request->traces, request->trace_count) = optarg;
	else if (option == 'p')
		choose_policy(request, optarg);
	else if (option == 'o')
		options->collective = cli_choice("--collective", optarg,
						 place_collective_names);
	else if (option == 'r')
		options->gbps = cli_gbps("--gbps", optarg);
	else if (option == 'l')
		options->large_gpus =
			cli_number("--large", optarg, 1, PLACE_GPUS_MAX);
	else if (option == 'd')
		options->load = read_load(optarg);
	else if (option == 'e')
		options->seed = cli_number("--seed", optarg, 0, UINT32_MAX);
	else if (option == 'g')
		request->svg = optarg;
	else
		cli_cluster_option(&request->cluster, option);
	options->compact |= option == 'c';
	request->live |= option == 's';
	request->json |= option == 'j';
}

static struct request read_request(int argc, char **argv)
{
	static const struct option options[] = {
		{ "trace", required_argument, NULL, 't' },
		{ "policy", required_argument, NULL, 'p' },
		{ "collective", required_argument, NULL, 'o' },
		{ "gbps", required_argument, NULL, 'r' },
		{ "large", required_argument, NULL, 'l' },
		{ "compact", no_argument, NULL, 'c' },
		{ "load", required_argument, NULL, 'd' },
		{ "seed", required_argument, NULL, 'e' },
		{ "svg", required_argument, NULL, 'g' },
		{ "slurm", no_argument, NULL, 's' },
		{ "json", no_argument, NULL, 'j' },
		CLI_CLUSTER_OPTIONS,
		CLI_LAST_OPTIONS,
	};
	struct request request = { .options.seed = 1 };
	int option;

	while ((option = cli_option(argc, argv, ":", options, help)) != -1)
		read_option(&request, option);
	cli_no_operands(argc, argv);
	if (!request.trace_count)
		cli_usage_error("--trace is missing");
	return request;
}

struct progress {
	const struct replay_report *report;
	struct cli_progress bar;
	u32 refusals;
};

static void show_progress(void *context, double done)
{
	struct progress *progress = context;

	if (cli_progress_due(&progress->bar) ||
	    (!done && isatty(STDERR_FILENO)))
		cli_progress_show(
			&progress->bar, done, "%s",
			place_policy_names[progress->report->options.policy]);
}

/*
 * Warns of jobs that can never fit. Not for a trace without times, where
 * refused jobs are the result being measured.
 */
static void warn_refused(void *context, const struct trace_job *job,
			 const char *reason)
{
	struct progress *progress = context;

	if (progress->report->trace.timeless || progress->report->count ||
	    progress->refusals++ > REFUSALS_SHOWN)
		return;
	cli_progress_end(&progress->bar);
	if (progress->refusals > REFUSALS_SHOWN)
		warnx("further jobs that never fit are only counted");
	else
		warnx("%s:%u: left out, since even on the empty cluster %s",
		      job->path, job->line, reason);
}

static void run_policies(const struct cluster *cluster,
			 struct replay_report *report, bool all)
{
	struct progress progress = { .report = report };
	struct replay_options *options = &report->options;
	char error[PLAN_ERROR_BYTES];

	options->progress = show_progress;
	options->refused = warn_refused;
	options->context = &progress;
	do {
		struct replay_result *result = &report->results[report->count];
		int err = replay_run(cluster, &report->trace, options, result,
				     error);

		cli_progress_end(&progress.bar);
		if (err)
			errx(EXIT_USAGE, "%s", error);
		if (!result->waits.jobs)
			errx(1, "no job of the trace fits this cluster");
		report->count++;
	} while (all && ++options->policy < PLACE_POLICIES);
	options->context = NULL;
}

static void draw(FILE *svg, const char *path,
		 const struct replay_report *report)
{
	char *subtitle =
		must_format("%u jobs with %s; a large one has %u GPUs or more",
			    report->trace.count,
			    place_collective_names[report->options.collective],
			    report->results->large_gpus);

	replay_draw(svg, subtitle, report->results, report->count);
	cli_close(svg, path);
	free(subtitle);
}

int place_replay_main(int argc, char **argv)
{
	struct request request = read_request(argc, argv);
	struct cluster *cluster =
		place_read_cluster(&request.cluster, request.live);
	struct replay_report *report = must_alloc(1, sizeof(*report));
	char error[PLAN_ERROR_BYTES];
	FILE *svg;

	if (trace_read(&report->trace, request.traces, request.trace_count,
		       request.options.load, error))
		errx(EXIT_USAGE, "%s", error);
	svg = request.svg ? cli_create(request.svg) : NULL;
	report->options = request.options;
	run_policies(cluster, report, request.all);
	if (svg)
		draw(svg, request.svg, report);
	place_print_replay(report, request.json);
	trace_free(&report->trace);
	free(report);
	free(request.traces);
	cluster_free(cluster);
	return 0;
}
