// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* ina path: the best rings through the GPUs of PCIe hosts. */
#include <err.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include <plan/path/profile.h>
#include <plan/path/report.h>
#include <tools/console/args.h>
#include <tools/console/print.h>
#include <tools/console/progress.h>
#include <tools/draw/path.h>

#include "options.h"
#include "path.h"

#define HOSTS_MAX 256
#define MEASURE_SECONDS 600

static const char help[] =
	"Usage: ina path [--topology FILE] [OPTION...]\n"
	"\n"
	"Finds the best ring through a host's GPUs: their order, and for each hop a\n"
	"peer write, a peer read or a bounce through a NUMA node.\n"
	"\n"
	"  --topology FILE    hwloc's, NCCL's or RCCL's XML (this machine). Repeat it\n"
	"                     for a job on hosts that differ\n"
	"  --gpus LIST        only these GPUs of that host, such as 0-3,6\n"
	"  --profile FILE     that host's measurements: kept there, and resumed\n"
	"  --measure HOW      cuda or memory, on this machine, or model. The default\n"
	"                     is a profile if there is one, else the model for a file,\n"
	"                     and for this machine cuda if it works\n"
	"  --hosts N          a job on N such hosts: rings enter and leave by NICs\n"
	"  --rails            a NIC reaches only those at its own place in other hosts\n"
	"  --rings N          at most so many at once (1; across hosts, one a NIC)\n"
	"  --budget SECONDS   then give the best so far, with its bound (8 for the\n"
	"                     model, else 600)\n"
	"  --nccl-graph FILE  write the rings for NCCL_GRAPH_FILE\n"
	"  --svg FILE         draw the host and its rings\n"
	"  --json             print one JSON document\n"
	"\n"
	"With several topologies, the second host's files are FILE.2, and so on.\n";

struct request {
	struct path_source sources[HOSTS_MAX];
	u32 count, hosts;
	enum path_method method;
	double seconds; /* negative: the default */
	const char *graph, *svg;
	bool json;
};

struct progress {
	struct path_budget budget;
	struct cli_progress bar;
	double start;
};

static volatile sig_atomic_t interrupted;

static void read_source_option(struct request *request, int option)
{
	struct path_source *last = &request->sources[request->count - 1];

	if (option == 't' && last->topology && request->count == HOSTS_MAX)
		cli_usage_error("more than %d topologies", HOSTS_MAX);
	if (option == 't' && last->topology)
		last = &request->sources[request->count++];
	*(option == 't' ? &last->topology :
	  option == 'g' ? &last->gpus :
			  &last->profile) = optarg;
}

static void read_request(struct request *request, struct path_job *job,
			 int argc, char **argv)
{
	static const char *const methods[] = { "model", "memory", "cuda",
					       NULL };
	static const struct option options[] = {
		{ "topology", required_argument, NULL, 't' },
		{ "gpus", required_argument, NULL, 'g' },
		{ "profile", required_argument, NULL, 'p' },
		{ "measure", required_argument, NULL, 'm' },
		{ "hosts", required_argument, NULL, 'n' },
		{ "rails", no_argument, NULL, 'R' },
		{ "rings", required_argument, NULL, 'r' },
		{ "budget", required_argument, NULL, 'b' },
		{ "nccl-graph", required_argument, NULL, 'G' },
		{ "svg", required_argument, NULL, 's' },
		{ "json", no_argument, NULL, 'j' },
		CLI_LAST_OPTIONS,
	};
	int option;

	while ((option = cli_option(argc, argv, ":", options, help)) != -1) {
		if (strchr("tgp", option))
			read_source_option(request, option);
		else if (option == 'm')
			request->method =
				cli_choice("--measure", optarg, methods);
		else if (option == 'n')
			request->hosts =
				cli_number("--hosts", optarg, 1, HOSTS_MAX);
		else if (option == 'r')
			job->most_rings = cli_number("--rings", optarg, 1,
						     PATH_RINGS_MAX);
		else if (option == 'b')
			request->seconds = path_read_budget(optarg);
		else if (option == 'G')
			request->graph = optarg;
		else if (option == 's')
			request->svg = optarg;
		job->rails |= option == 'R';
		request->json |= option == 'j';
	}
	cli_no_operands(argc, argv);
	if (request->count > 1 && request->hosts)
		cli_usage_error(
			"--hosts repeats one topology; give it or several, not both");
	if (request->count > 1 && (request->method == METHOD_MEMORY ||
				   request->method == METHOD_CUDA))
		cli_usage_error(
			"only this machine can be measured; measure on each host, and give each topology its --profile");
}

static void interrupt(int signal)
{
	interrupted = true;
}

static bool show_progress(struct path_budget *budget, double gbps, double bound)
{
	struct progress *progress = (struct progress *)budget;

	if (cli_progress_due(&progress->bar))
		cli_progress_show(&progress->bar,
				  (plan_seconds() - progress->start) /
					  (budget->deadline - progress->start),
				  "%llu sets; best %.4g Gbit/s, bound %.4g",
				  budget->measured, gbps, bound);
	return !interrupted;
}

/* The first Ctrl-C ends the search as its budget would, and a second the program. */
static void search(const struct request *request, struct path_job *job)
{
	struct sigaction action = { .sa_handler = interrupt,
				    .sa_flags = SA_RESETHAND | SA_RESTART };
	static struct progress progress = { .budget.progress = show_progress };
	char error[PLAN_ERROR_BYTES];
	int err;

	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	progress.start = plan_seconds();
	progress.budget.deadline =
		progress.start + (request->seconds >= 0 ? request->seconds :
				  path_is_model(job->members->meter) ?
							  MODEL_SECONDS :
							  MEASURE_SECONDS);
	job->budget = &progress.budget;
	err = path_plan(job, error);
	cli_progress_end(&progress.bar);
	if (err)
		warnx("%s", error);
	for (u32 i = 0; i < request->count; i++)
		if (!path_is_model(job->members[i].meter) &&
		    path_profile_save(job->members[i].meter, error))
			errx(1, "%s", error);
	if (err)
		exit(err == -EINVAL ? EXIT_USAGE : 1);
}

static void write_files(const struct request *request,
			const struct path_job *job, u32 place)
{
	for (u32 graph = 0; graph < 2; graph++) {
		const char *stem = graph ? request->graph : request->svg;
		char *path;
		FILE *out;

		if (!stem)
			continue;
		if (graph && !job->ring_count)
			errx(EXIT_USAGE,
			     "one GPU has no ring, so NCCL needs no graph");
		path = place ? must_format("%s.%u", stem, place + 1) :
			       plan_strdup(stem);
		out = cli_create(path);
		if (graph)
			path_write_nccl_graph(out, job, &job->members[place]);
		else
			path_draw(out, job, &job->members[place],
				  "Rings through the host");
		cli_close(out, path);
		free(path);
	}
}

int path_main(int argc, char **argv)
{
	static struct request request = { .count = 1,
					  .method = METHOD_UNCHOSEN,
					  .seconds = -1 };
	struct path_job job = {};

	read_request(&request, &job, argc, argv);
	job.count = request.hosts ?: request.count;
	job.members = must_alloc(job.count, sizeof(*job.members));
	for (u32 i = 0; i < job.count; i++)
		job.members[i] = i < request.count ?
					 path_open_member(&request.sources[i],
							  request.method) :
					 job.members[0];
	search(&request, &job);
	if (request.json)
		cli_print_json(path_job_json(&job));
	else
		path_print(stdout, &job);
	for (u32 i = 0; i < request.count; i++) {
		write_files(&request, &job, i);
		job.members[i].meter->close(job.members[i].meter);
		path_host_free(request.sources[i].host);
	}
	free(job.members);
	if (interrupted)
		warnx("interrupted; that was the best so far");
	return interrupted;
}
