// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* InArt's experiments on ina's planner, as the tables of docs/route.md. */
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include <cli/args.h>
#include <plan/cluster/generate.h>

#include "../../selftests/plan/route_cases.h"

#define SMALL_CASES_PER_SEED 20

static const char help[] =
	"Usage: route [--seeds N] [EXPERIMENT...]\n"
	"\n"
	"Experiments, by default all:\n"
	"  example   the paper's example\n"
	"  fat-tree  the paper's fat tree, with links of 20\n"
	"  uneven    the same with links of 10 to 30\n"
	"  small     random cases against exhaustive search, 20 for each seed\n"
	"  scale     time and memory\n";

static struct route_answer solve(const struct route_case *problem)
{
	char error[PLAN_ERROR_BYTES];
	struct route_answer answer;

	if (route_solve(problem->cluster, &problem->request, &answer, error))
		errx(1, "%s", error);
	route_plan_free(answer.plan);
	return answer;
}

static void example(u32 seeds)
{
	struct route_case *problem = route_case_paper();
	struct route_answer answer = solve(problem);

	puts("| lbmm | atp | inart | ina | exhaustive | bound |\n|---|---|---|---|---|---|");
	for (u32 i = 1; i <= ROUTE_METHODS; i++)
		printf("| %.3f ", answer.method_gbps[i % ROUTE_METHODS]);
	printf("| %.3f | %.3f |\n", route_exhaustive(problem),
	       answer.bound_gbps);
	route_case_free(problem);
}

static void fat_tree_row(u32 workers, bool uneven, u32 seeds)
{
	double rates[ROUTE_METHODS] = {}, saved[ROUTE_METHODS] = {};
	double bound = 0, reached = 0, lead = INFINITY;

	for (u32 seed = 0; seed < seeds; seed++) {
		struct route_case *problem =
			route_case_fat_tree(6, workers, 4, uneven, seed);
		struct route_answer answer = solve(problem);
		const double *gbps = answer.method_gbps;

		for (u32 i = 0; i < ROUTE_METHODS; i++) {
			rates[i] += gbps[i] / seeds;
			saved[i] += (1 - gbps[ROUTE_ATP] / gbps[i]) / seeds;
		}
		bound += answer.bound_gbps / seeds;
		reached += answer.gbps / answer.bound_gbps / seeds;
		lead = fmin(lead, answer.gbps / gbps[ROUTE_INART]);
		route_case_free(problem);
	}
	printf("| %u ", workers);
	for (u32 i = 1; i <= ROUTE_METHODS; i++)
		printf("| %.2f ", rates[i % ROUTE_METHODS]);
	printf("| %.2f | %.1f%% | %.2f | %.0f%% | %.0f%% |\n", bound,
	       100 * (1 - reached), lead, 100 * saved[ROUTE_INART],
	       100 * saved[ROUTE_INA]);
}

static void fat_tree_table(bool uneven, u32 seeds)
{
	puts("| workers | lbmm | atp | inart | ina | bound | ina under bound | least ina ÷ inart | inart: less time than atp | ina: less time than atp |\n"
	     "|---|---|---|---|---|---|---|---|---|---|");
	for (u32 workers = 10; workers <= 50; workers += 10)
		fat_tree_row(workers, uneven, seeds);
}

static void fat_tree(u32 seeds)
{
	fat_tree_table(false, seeds);
}

static void uneven(u32 seeds)
{
	fat_tree_table(true, seeds);
}

static void small(u32 seeds)
{
	double mean = 0, worst = 0, bound_least = INFINITY, bound_mean = 0;
	u32 cases = seeds * SMALL_CASES_PER_SEED;

	for (u32 seed = 0; seed < cases; seed++) {
		struct route_case *problem = route_case_small(seed);
		struct route_answer answer = solve(problem);
		double best = route_exhaustive(problem);

		if (answer.gbps < 0.98 * best)
			warnx("case %u: %g of %g", seed, answer.gbps, best);
		mean += (1 - answer.gbps / best) / cases;
		worst = fmax(worst, 1 - answer.gbps / best);
		bound_least = fmin(bound_least, answer.bound_gbps / best);
		bound_mean += answer.bound_gbps / best / cases;
		route_case_free(problem);
	}
	puts("| cases | under the optimum: mean | worst | bound ÷ optimum: least | mean |\n|---|---|---|---|---|");
	printf("| %u | %.2f%% | %.2f%% | %.4f | %.3f |\n", cases, 100 * mean,
	       100 * worst, bound_least, bound_mean);
}

static void scale_row(const char *network, struct route_case *problem)
{
	double start = plan_seconds(), seconds;
	struct route_answer answer;
	struct rusage usage;

	answer = solve(problem);
	seconds = plan_seconds() - start;
	getrusage(RUSAGE_SELF, &usage);
	printf("| %s | %u | %u | %u | %.2f | %ld | %.2f | %.2f | %.2f |\n",
	       network, problem->cluster->hosts, problem->job.worker_count,
	       problem->job.reducer_count ?: problem->job.worker_count, seconds,
	       usage.ru_maxrss >> 10, answer.method_gbps[ROUTE_ATP],
	       answer.gbps, answer.bound_gbps);
	route_case_free(problem);
}

static struct route_case *leaf_spine(void)
{
	struct cluster_parts parts = { .host_gbps = 100,
				       .uplink_gbps = 100,
				       .aggregate_gbps = 400 };
	char error[PLAN_ERROR_BYTES];

	return route_case_drawn(cluster_leaf_spine(128, 16, 32, &parts, error),
				256, 0, 0);
}

/* Few racks, each full of workers, load the solver most. */
static struct route_case *packed(struct route_case *problem)
{
	for (u32 i = 0; i < problem->cluster->hosts; i++)
		problem->hosts[i] = i;
	return problem;
}

static void scale(u32 seeds)
{
	puts("| network | hosts | workers | reducers | seconds | peak MiB so far | atp | ina | bound |\n"
	     "|---|---|---|---|---|---|---|---|---|");
	scale_row("fat tree", route_case_fat_tree(6, 50, 4, false, 0));
	scale_row("fat tree", route_case_fat_tree(6, 50, 0, false, 0));
	scale_row("fat tree", route_case_fat_tree(26, 256, 8, false, 0));
	scale_row("leaf-spine", leaf_spine());
	scale_row("fat tree, packed",
		  packed(route_case_fat_tree(26, 256, 0, false, 0)));
}

int main(int argc, char **argv)
{
	static const char *const names[] = { "example", "fat-tree", "uneven",
					     "small",	"scale",    NULL };
	static void (*const runs[])(u32 seeds) = { example, fat_tree, uneven,
						   small, scale };
	static const struct option options[] = {
		{ "seeds", required_argument, NULL, 's' },
		CLI_LAST_OPTIONS,
	};
	u32 seeds = 10, chosen = 0;

	setlinebuf(stdout);
	while (cli_option(argc, argv, ":", options, help) != -1)
		seeds = cli_number("--seeds", optarg, 1, 1000);
	while (optind < argc)
		chosen |= 1 << cli_choice("EXPERIMENT", argv[optind++], names);
	for (u32 i = 0; names[i]; i++) {
		if (chosen && !(chosen >> i & 1))
			continue;
		printf("\n%s\n\n", names[i]);
		runs[i](seeds);
	}
	return cli_finish(0);
}
