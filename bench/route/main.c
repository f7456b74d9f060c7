// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Experiments on the route planner, as the tables of docs/measurements/planners.md. */
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <tools/console/args.h>

#include "bench.h"
#include "grid.h"

#define SEEDS 10
#define SMALL_CASES_PER_SEED 20

static const char help[] =
	"Usage: route [OPTION...] [EXPERIMENT...]\n"
	"\n"
	"Experiments, by default all:\n"
	"  example   the paper's example\n"
	"  fat-tree  the paper's fat tree, with links of 20\n"
	"  uneven    the same with links of 10 to 30\n"
	"  small     random cases against exhaustive search, 20 for each seed\n"
	"  grid      128 and 256 workers on ten large networks\n"
	"\n"
	"  --seeds N        how many; default: 10, and 1 for the grid\n"
	"  --first-seed N   default: 0\n"
	"  --routing NAME   any, fixed or ecmp; the small cases draw their own\n"
	"  --network NAME   only this one of the grid\n";

static void example(const struct settings *settings)
{
	struct route_case *problem = route_case_paper();
	struct route_answer answer = solve(problem, settings);

	puts("| lbmm | atp | inart | ina | exhaustive | bound |\n|---|---|---|---|---|---|");
	for (u32 i = 1; i <= ROUTE_METHODS; i++)
		printf("| %.3f ", answer.method_gbps[i % ROUTE_METHODS]);
	printf("| %.3f | %.3f |\n", route_exhaustive(problem),
	       answer.bound_gbps);
	route_case_free(problem);
}

static void fat_tree_row(u32 workers, bool uneven,
			 const struct settings *settings)
{
	double rates[ROUTE_METHODS] = {}, saved[ROUTE_METHODS] = {};
	u32 seeds = settings->seeds ?: SEEDS;
	double bound = 0, reached = 0, lead = INFINITY;

	for (u32 seed = 0; seed < seeds; seed++) {
		struct route_case *problem = route_case_fat_tree(
			6, workers, 4, uneven, settings->first_seed + seed);
		struct route_answer answer = solve(problem, settings);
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

static void fat_tree_table(bool uneven, const struct settings *settings)
{
	puts("| workers | lbmm | atp | inart | ina | bound | ina under bound | least ina ÷ inart | inart: less time than atp | ina: less time than atp |\n"
	     "|---|---|---|---|---|---|---|---|---|---|");
	for (u32 workers = 10; workers <= 50; workers += 10)
		fat_tree_row(workers, uneven, settings);
}

static void fat_tree(const struct settings *settings)
{
	fat_tree_table(false, settings);
}

static void uneven(const struct settings *settings)
{
	fat_tree_table(true, settings);
}

static void small(const struct settings *settings)
{
	double mean = 0, worst = 0, bound_least = INFINITY, bound_mean = 0;
	u32 cases = (settings->seeds ?: SEEDS) * SMALL_CASES_PER_SEED;

	for (u32 i = 0; i < cases; i++) {
		u32 seed = settings->first_seed * SMALL_CASES_PER_SEED + i;
		struct route_case *problem = route_case_small(seed);
		struct route_answer answer = solve(problem, NULL);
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

int main(int argc, char **argv)
{
	static const char *const names[] = { "example", "fat-tree", "uneven",
					     "small",	"grid",	    NULL };
	static void (*const runs[])(const struct settings *settings) = {
		example, fat_tree, uneven, small, grid
	};
	static const struct option options[] = {
		{ "seeds", required_argument, NULL, 's' },
		{ "first-seed", required_argument, NULL, 'f' },
		{ "routing", required_argument, NULL, 'r' },
		{ "network", required_argument, NULL, 'n' },
		CLI_LAST_OPTIONS,
	};
	struct settings settings = {};
	u32 chosen = 0;
	int option;

	setlinebuf(stdout);
	while ((option = cli_option(argc, argv, ":", options, help)) != -1) {
		if (option == 's')
			settings.seeds = cli_number("--seeds", optarg, 1, 1000);
		else if (option == 'f')
			settings.first_seed =
				cli_number("--first-seed", optarg, 0, 1000000);
		else if (option == 'r')
			settings.routing = cli_choice("--routing", optarg,
						      route_routing_names);
		else
			settings.network = optarg;
	}
	while (optind < argc)
		chosen |= 1 << cli_choice("EXPERIMENT", argv[optind++], names);
	for (u32 i = 0; names[i]; i++) {
		if (chosen && !(chosen >> i & 1))
			continue;
		printf("\n%s\n\n", names[i]);
		runs[i](&settings);
	}
	return cli_finish(0);
}
