// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Tries one host first, then the heuristic search over several, and on a small
 * cluster the exact one.
 */
#include <plan/place/state/state.h>

#include "cost.h"
#include "exact.h"
#include "fewest.h"
#include "order.h"
#include "solve.h"
#include "spread.h"

#define EXACT_GPU_HOSTS_MAX 12

static void offer_one_host(struct attempt *attempt)
{
	const struct placer *placer = attempt->placer;
	struct part best = { CLUSTER_NONE, attempt->job->gpus };
	u32 least = CLUSTER_NONE;

	for (u32 i = 0; i < placer->gpu_host_count; i++) {
		const struct gpu_host *gpu_host = &placer->gpu_hosts[i];
		u32 waste = gpu_host->free +
			    gpu_host_is_idle(gpu_host) * CLUSTER_GPUS_MAX;

		if (attempt->room[i] >= best.gpus && waste < least) {
			least = waste;
			best.gpu_host = i;
		}
	}
	if (best.gpu_host != CLUSTER_NONE)
		place_offer_parts(attempt, &best, 1);
}

static bool search_all(struct attempt *attempt, const struct place_cost *floor)
{
	struct part parts[EXACT_GPU_HOSTS_MAX];
	u32 count = 0;

	for (u32 i = 0; i < attempt->placer->gpu_host_count; i++) {
		if (!attempt->room[i])
			continue;
		if (count == EXACT_GPU_HOSTS_MAX)
			return false;
		parts[count++] = (struct part){ i, attempt->room[i] };
	}
	return place_search(attempt, parts, count, floor);
}

static bool has_reached(const struct attempt *attempt,
			const struct place_cost *floor)
{
	return attempt->found &&
	       !place_compare_hosts(attempt->order, &attempt->cost, floor);
}

void place_solve(struct attempt *attempt)
{
	struct place_cost floor;
	u32 count, *sorted;
	bool fits;

	offer_one_host(attempt);
	attempt->exhaustive = true;
	if (attempt->found && attempt->cost.hosts == 1 &&
	    (attempt->order == HOSTS_FIRST || !attempt->cost.idle_opened))
		return;
	sorted = place_sort_gpu_hosts(attempt->placer, attempt->room, &count);
	fits = place_fewest(attempt, attempt->room, sorted, count, &floor);
	free(sorted);
	if (!fits || floor.hosts == 1)
		return;
	place_spread(attempt);
	place_refine_order(attempt);
	attempt->exhaustive = search_all(attempt, &floor);
	attempt->bandwidth_bound |= attempt->job->gbps &&
				    !has_reached(attempt, &floor);
}
