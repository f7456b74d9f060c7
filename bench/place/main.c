// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The tables and the plot of docs/measurements/planners.md. */
#include <err.h>
#include <glob.h>
#include <math.h>
#include <stdlib.h>

#include <tools/console/args.h>
#include <util/macros.h>
#include <tools/draw/replay.h>

#include "place.h"
#include "speed.h"

#define TRACES 7
#define CUT 0.8
/* The default policy's constants were chosen on the seeds 1 to 3. */
#define FIRST_SEED 201
#define SEEDS 20

static const char help[] =
	"Usage: place [OPTION...] [packing] [queue] [alibaba] [speed]\n"
	"\n"
	"Compares the policies of ina place, and prints tables in Markdown. All but\n"
	"speed read $INA_DATA/traces/itp-cluster0N.csv or alibaba-*.csv.\n"
	"\n"
	"  --plot FILE  draw the queue of the overlaid traces\n";

static char error[PLAN_ERROR_BYTES];
static const char *plot;

static char *data_path(const char *name)
{
	const char *data = getenv("INA_DATA");

	if (!data || !*data)
		errx(EXIT_USAGE,
		     "set INA_DATA to the folder that holds traces/");
	return must_format("%s/traces/%s", data, name);
}

/*
 * The index TRACES stands for all traces overlaid. Prints the start of the
 * table's row.
 */
static void read_microsoft(u32 number, struct trace *trace)
{
	static const char *paths[TRACES];

	for (u32 i = 0; i < TRACES; i++) {
		char name[32];

		snprintf(name, sizeof(name), "itp-cluster%02u.csv", i + 1);
		paths[i] = paths[i] ?: data_path(name);
	}
	if (trace_read(trace, paths + number % TRACES,
		       number < TRACES ? 1 : TRACES, false, error))
		errx(EXIT_USAGE, "%s", error);
	if (number < TRACES)
		printf("| %02u ", number + 1);
	else
		printf("| all ");
}

static void replay(const struct cluster *cluster, const struct trace *trace,
		   bool compact, struct replay_result *results, u32 policies)
{
	for (u32 i = 0; i < policies; i++) {
		struct replay_options options = { .policy = i,
						  .compact = compact };

		if (replay_run(cluster, trace, &options, &results[i], error))
			errx(1, "%s", error);
	}
}

static void print_header(const char *first, const char *last)
{
	u32 columns = PLACE_POLICIES;

	printf("\n| %s |", first);
	for (u32 i = 0; i < PLACE_POLICIES; i++)
		printf(" %s |", place_policy_names[i]);
	printf("%s\n|---|", last);
	for (const char *c = first; *c; c++)
		columns += *c == '|';
	for (const char *c = last; *c; c++)
		columns += *c == '|';
	while (columns--)
		printf("---|");
	putchar('\n');
}

static void packing(void)
{
	struct cluster *cluster = make_cluster(RACKS * RACK_HOSTS);
	struct replay_result results[PLACE_POLICIES];

	print_header(
		"trace | GPUs / 8",
		" default over the best | traffic: default | titan | for each job: default | titan |");
	for (u32 number = 0; number <= TRACES; number++) {
		double best = INFINITY;
		struct trace trace;

		read_microsoft(number, &trace);
		replay(cluster, &trace, false, results, PLACE_POLICIES);
		printf("| %.2f |", results->hosts_bound);
		for (u32 i = 0; i < PLACE_POLICIES; i++) {
			printf(" %.2f |", results[i].mean[REPLAY_HOSTS]);
			if (i != PLACE_DEFAULT)
				best = fmin(best,
					    results[i].mean[REPLAY_HOSTS]);
		}
		printf(" %+.2f%% | %.2f | %.2f | %.3f | %.3f |\n",
		       100 * (results->mean[REPLAY_HOSTS] / best - 1),
		       results->mean[REPLAY_TRAFFIC],
		       results[PLACE_TITAN].mean[REPLAY_TRAFFIC],
		       results->traffic_per_job,
		       results[PLACE_TITAN].traffic_per_job);
		trace_free(&trace);
	}
	cluster_free(cluster);
}

/* The fewest hosts with CUT of the peak, unless the largest job needs more. */
static u32 cut_hosts(const struct trace *trace)
{
	struct cluster *cluster = make_cluster(RACKS * RACK_HOSTS);
	struct replay_result result;
	double gpus;

	replay(cluster, trace, false, &result, 1);
	cluster_free(cluster);
	gpus = CUT * result.peak_gpus;
	for (u32 i = 0; i < trace->count; i++)
		gpus = fmax(gpus, trace->jobs[i].gpus);
	return ceil(gpus / HOST_GPUS);
}

static void draw(const struct replay_result *results)
{
	FILE *out = fopen(plot, "we");

	if (!out)
		err(1, "cannot write %s", plot);
	replay_draw(
		out,
		"Microsoft's traces overlaid, on 80% of their peak; large jobs wait for whole hosts",
		results, PLACE_POLICIES);
	if (fclose(out))
		err(1, "cannot write %s", plot);
}

static void queue(void)
{
	struct replay_result results[PLACE_POLICIES];

	print_header("trace | hosts | large jobs may", "");
	for (u32 row = 0; row < 2 * (TRACES + 1); row++) {
		bool compact = row > TRACES;
		struct cluster *cluster;
		struct trace trace;
		u32 hosts;

		read_microsoft(row % (TRACES + 1), &trace);
		hosts = cut_hosts(&trace);
		cluster = make_cluster(hosts);
		replay(cluster, &trace, compact, results, PLACE_POLICIES);
		printf("| %u | %s |", hosts,
		       compact ? "not scatter" : "scatter");
		for (u32 i = 0; i < PLACE_POLICIES; i++)
			printf(" %.0f |", results[i].large_waits.mean);
		putchar('\n');
		cluster_free(cluster);
		trace_free(&trace);
	}
	if (plot)
		draw(results);
}

static void read_alibaba(const char *pods, bool timeless, struct trace *trace)
{
	static char *path;

	free(path);
	path = data_path(pods);
	if (trace_read(trace, (const char **)&path, 1, timeless, error))
		errx(EXIT_USAGE, "%s", error);
}

/* The mean percentage of GPUs given out at full load. */
static void fill(const struct cluster *cluster, const char *pods)
{
	static const enum place_policy policies[] = { PLACE_DEFAULT, PLACE_FGD,
						      PLACE_BEST_FIT };
	double means[ARRAY_SIZE(policies)] = {}, least = INFINITY,
	       most = -INFINITY;
	struct trace trace;

	read_alibaba(pods, true, &trace);
	for (u32 seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
		double given[ARRAY_SIZE(policies)];

		for (u32 i = 0; i < ARRAY_SIZE(policies); i++) {
			struct replay_options options = { .policy = policies[i],
							  .load = 1,
							  .seed = seed };
			struct replay_result result;

			if (replay_run(cluster, &trace, &options, &result,
				       error))
				errx(1, "%s", error);
			given[i] = result.peak_given_percent;
			means[i] += given[i] / SEEDS;
		}
		least = fmin(least, given[0] - given[1]);
		most = fmax(most, given[0] - given[1]);
	}
	printf("| `%s` | %.2f | %.2f | %.2f | %+.2f to %+.2f |\n", pods,
	       means[0], means[1], means[2], least, most);
	trace_free(&trace);
}

static void alibaba(void)
{
	char *nodes = data_path("alibaba-gpu-nodes.csv");
	struct cluster *cluster = cluster_read(
		&(struct cluster_source){ .path = nodes }, 1, NULL, error);
	struct replay_result results[PLACE_POLICIES];
	char *pattern = data_path("alibaba-pods-*.csv");
	struct trace trace;
	glob_t lists;

	if (!cluster)
		errx(EXIT_USAGE, "%s", error);
	if (glob(pattern, 0, NULL, &lists))
		errx(EXIT_USAGE, "there is no %s", pattern);
	puts("\n| pods | default | fgd | best-fit | default less fgd, by seed |\n|---|---|---|---|---|");
	for (size_t i = 0; i < lists.gl_pathc; i++)
		fill(cluster, basename(lists.gl_pathv[i]));
	read_alibaba("alibaba-pods-default.csv", false, &trace);
	replay(cluster, &trace, false, results, PLACE_POLICIES);
	print_header("with their times", "");
	printf("| mean hosts in use |");
	for (u32 i = 0; i < PLACE_POLICIES; i++)
		printf(" %.2f |", results[i].mean[REPLAY_HOSTS]);
	putchar('\n');
	trace_free(&trace);
	globfree(&lists);
	cluster_free(cluster);
	free(pattern);
	free(nodes);
}

int main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "plot", required_argument, NULL, 'p' },
		CLI_LAST_OPTIONS,
	};
	static const char *const names[] = { "packing", "queue", "alibaba",
					     "speed", NULL };
	static void (*const parts[])(void) = { packing, queue, alibaba, speed };

	while (cli_option(argc, argv, ":", options, help) != -1)
		plot = optarg;
	for (u32 i = 0; optind == argc && names[i]; i++)
		parts[i]();
	for (int i = optind; i < argc; i++)
		parts[cli_choice("a part", argv[i], names)]();
	return cli_finish(0);
}
