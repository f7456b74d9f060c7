// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Jobs of 128 and 256 workers with default options, on large networks. */
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <util/macros.h>
#include <plan/cluster/generate.h>

#include "grid.h"

enum mergers {
	ALL,
	LEAVES,
	SPINES,
	HOSTS /* the last of each rack, which then has no rank */
};

static const struct network {
	const char *name;
	u32 k; /* of a fat tree; 0 for a leaf-spine */
	u32 leaves, spines, hosts;
	double host_gbps, uplink_gbps, aggregate_gbps;
	enum mergers mergers;
	bool uneven; /* each link has from half to one and a half its rate */
} networks[] = {
	{ "fat26", 26, 0, 0, 0, 20, 20, 9, ALL, false },
	{ "fat12", 12, 0, 0, 0, 20, 20, 9, ALL, false },
	{ "fat16-uneven", 16, 0, 0, 0, 20, 20, 9, ALL, true },
	{ "fat16", 16, 0, 0, 0, 100, 100, 400, ALL, false },
	{ "fat16-edges", 16, 0, 0, 0, 100, 100, 400, LEAVES, false },
	{ "ls128", 0, 128, 16, 32, 100, 100, 400, ALL, false },
	{ "ls16", 0, 16, 4, 16, 100, 100, 400, ALL, false },
	{ "ls32-leaves", 0, 32, 4, 16, 100, 400, 800, LEAVES, false },
	{ "ls32-spines", 0, 32, 8, 16, 100, 200, 3200, SPINES, false },
	{ "ls32-hosts", 0, 32, 4, 17, 100, 400, 100, HOSTS, false },
};

static bool merges(const struct network *network, const struct cluster *cluster,
		   u32 node)
{
	u32 level = cluster->nodes[node].level;

	if (network->mergers == HOSTS)
		return !level && node % network->hosts == network->hosts - 1;
	return network->mergers == ALL ? level : level == network->mergers;
}

static struct cluster *make_cluster(const struct network *network, u32 seed)
{
	struct cluster_parts parts = { .host_gbps = network->host_gbps,
				       .uplink_gbps = network->uplink_gbps,
				       .ingress_gbps = network->host_gbps };
	char error[PLAN_ERROR_BYTES];
	struct cluster *cluster =
		network->k ?
			cluster_fat_tree(network->k, &parts, error) :
			cluster_leaf_spine(network->leaves, network->spines,
					   network->hosts, &parts, error);

	for (u32 i = 0; i < cluster->node_count; i++)
		if (merges(network, cluster, i))
			cluster->nodes[i].aggregate_gbps =
				network->aggregate_gbps;
	if (network->uneven)
		route_case_vary_links(cluster, seed);
	return cluster;
}

static void run_case(const struct settings *settings,
		     const struct network *network, u32 workers, bool packed,
		     u32 seed)
{
	struct cluster *cluster = make_cluster(network, seed);
	struct route_case *problem =
		packed ? route_case_packed(cluster, workers, 0, seed) :
			 route_case_drawn(cluster, workers, 0, seed);
	clock_t start = clock();
	struct route_answer answer = solve(problem, settings);

	printf("| %s | %u | %s | %u ", network->name, workers,
	       packed ? "packed" : "random", seed);
	for (u32 i = 1; i <= ROUTE_METHODS; i++) {
		double gbps = answer.method_gbps[i % ROUTE_METHODS];

		if (isnan(gbps))
			printf("| not run ");
		else
			printf("| %.2f ", gbps);
	}
	printf("| %.2f | %.0f%% | %.1f |\n", answer.bound_gbps,
	       floor(100 * answer.gbps / answer.bound_gbps),
	       (double)(clock() - start) / CLOCKS_PER_SEC);
	route_case_free(problem);
}

void grid(const struct settings *settings)
{
	u32 seeds = settings->seeds ?: 1;
	bool found = false;

	puts("| network | workers | hosts | seed | lbmm | atp | inart | ina | bound | ina ÷ bound | CPU seconds |\n"
	     "|---|---|---|---|---|---|---|---|---|---|---|");
	for (u32 n = 0; n < ARRAY_SIZE(networks); n++) {
		if (settings->network &&
		    strcmp(settings->network, networks[n].name))
			continue;
		found = true;
		for (u32 i = 0; i < 4 * seeds; i++)
			run_case(settings, &networks[n], i & 2 ? 256 : 128,
				 !(i & 1), settings->first_seed + i / 4);
	}
	if (!found)
		errx(2, "the grid has no network '%s'", settings->network);
}
