// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The tables and the plot of docs/place.md. */
#include <err.h>
#include <math.h>
#include <stdlib.h>

#include <cli/args.h>
#include <plan/cluster/generate.h>

#include "place.h"

#define TRACES 7
#define CUT 0.8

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

/* Number TRACES is all of them overlaid. Prints the start of its row. */
static void read_microsoft(u32 number, struct trace *trace)
{
	static const char *paths[TRACES];

	for (u32 i = 0; i < TRACES; i++) {
		char name[32];

		snprintf(name, sizeof(name), "itp-cluster%02u.csv", i + 1);
		paths[i] = paths[i] ?: data_path(name);
	}
	if (trace_read(trace, paths + number % TRACES,
		       number < TRACES ? 1 : TRACES, error))
		errx(EXIT_USAGE, "%s", error);
	if (number < TRACES)
		printf("| %02u ", number + 1);
	else
		printf("| all ");
}

struct cluster *make_cluster(u32 hosts)
{
	struct cluster *cluster = cluster_leaf_spine(
		(hosts + RACK_HOSTS - 1) / RACK_HOSTS, 1, RACK_HOSTS,
		&(struct cluster_parts){ .gpus = HOST_GPUS }, error);

	if (!cluster)
		errx(1, "%s", error);
	for (u32 i = hosts; i < cluster->hosts; i++)
		cluster->nodes[i].drained = true;
	return cluster;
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

static void alibaba(void)
{
	char *nodes = data_path("alibaba-gpu-nodes.csv");
	struct cluster *cluster = cluster_read(
		&(struct cluster_source){ .path = nodes }, 1, NULL, error);
	struct replay_result results[PLACE_POLICIES];

	if (!cluster)
		errx(EXIT_USAGE, "%s", error);
	print_header("pods | measure", "");
	for (u32 timeless = 0; timeless < 2; timeless++) {
		const char *name = timeless ? "alibaba-pods-multigpu50.csv" :
					      "alibaba-pods-default.csv";
		char *path = data_path(name);
		struct trace trace;

		if (trace_read(&trace, (const char **)&path, 1, error))
			errx(EXIT_USAGE, "%s", error);
		replay(cluster, &trace, false, results, PLACE_POLICIES);
		printf("| `%s` | %s |", name,
		       timeless ? "GPUs given out" : "mean hosts in use");
		for (u32 i = 0; i < PLACE_POLICIES; i++)
			printf(" %.*f |", timeless ? 0 : 2,
			       timeless ? results[i].peak_gpus :
					  results[i].mean[REPLAY_HOSTS]);
		putchar('\n');
		trace_free(&trace);
		free(path);
	}
	cluster_free(cluster);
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
