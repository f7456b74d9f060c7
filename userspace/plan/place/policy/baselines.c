// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Best fit, buddy cells and FGD. Each places a job piece by piece, the largest
 * that some host takes first, and they differ in the host that gets a piece.
 * All keep to one rack where they can, and order ranks as the others do.
 */
#include <plan/place/search/collective.h>
#include <plan/place/search/exact.h>
#include <plan/place/search/order.h>
#include <plan/place/state/fgd.h>
#include <plan/place/state/state.h>

#include "baselines.h"

struct baseline {
	struct attempt *attempt;
	enum place_policy policy;
	double least_gbps; /* for a host that holds part of the job */
	u32 *taken; /* GPUs, by host */
	u64 *cells;
};

static u64 low_bits(u32 count)
{
	return count < 64 ? (1ULL << count) - 1 : ~0ULL;
}

/*
 * The size of the smallest free cell that holds @gpus, or 0. Cells are aligned
 * powers of two, cut off at the host's last GPU, and free buddies are merged.
 */
static u32 find_cell(u64 busy, u32 all, u32 first, u32 size, u32 gpus,
		     u32 *start)
{
	u32 real = first < all ? ina_min(size, all - first) : 0;
	u32 left, right, other;

	if (real < gpus)
		return 0;
	if (!(busy >> first & low_bits(real))) {
		*start = first;
		return real;
	}
	left = find_cell(busy, all, first, size / 2, gpus, start);
	right = find_cell(busy, all, first + size / 2, size / 2, gpus, &other);
	if (!right || (left && left <= right))
		return left;
	*start = other;
	return right;
}

static u32 cell_at(const struct baseline *baseline, u32 index, u32 gpus,
		   u32 *start)
{
	const struct gpu_host *gpu_host =
		&baseline->attempt->placer->gpu_hosts[index];

	return find_cell(gpu_host->cells | baseline->cells[index],
			 gpu_host->gpus, 0, PLACE_CELL_GPUS_MAX, gpus, start);
}

/* Less is better. NAN if the piece does not fit. */
static double score(const struct baseline *baseline, u32 index, u32 gpus)
{
	const struct place_job *job = baseline->attempt->job;
	const struct placer *placer = baseline->attempt->placer;
	const struct gpu_host *gpu_host = &placer->gpu_hosts[index];
	u32 start;

	if (baseline->policy == PLACE_BUDDY)
		return cell_at(baseline, index, gpus, &start) ?: NAN;
	if (baseline->policy == PLACE_BEST_FIT)
		return 0;
	return fgd_cost(placer, gpu_host, job, gpus, 0);
}

/*
 * Orders racks, the least first: one that has part of the job, then the
 * tightest with room for all that is @left, then the one with the most room.
 */
static u32 rack_rank(const struct domain *rack, u32 left)
{
	if (rack->cursor)
		return 0;
	return rack->counter >= left ? rack->counter :
				       CLUSTER_NONE - rack->counter;
}

static bool is_open(const struct baseline *baseline, u32 index, u32 gpus)
{
	const struct attempt *attempt = baseline->attempt;

	return attempt->room[index] - baseline->taken[index] >= gpus &&
	       (gpus == attempt->job->gpus || !baseline->least_gbps ||
		attempt->placer->domains[index].spare_gbps + 1e-6 >=
			baseline->least_gbps);
}

static void count_racks(const struct baseline *baseline, u32 gpus)
{
	const struct placer *placer = baseline->attempt->placer;

	for (u32 i = placer->tier_start[1]; i < placer->tier_start[2]; i++) {
		struct domain *rack = &placer->domains[i];

		rack->counter = rack->cursor = 0;
		for (u32 j = rack->first; j < rack->end; j++) {
			rack->counter += is_open(baseline, j, gpus) * gpus;
			rack->cursor += baseline->taken[j];
		}
	}
}

static bool is_like_last(const struct baseline *baseline, u32 index)
{
	const struct gpu_host *gpu_host =
		&baseline->attempt->placer->gpu_hosts[index];

	return gpu_host_is_idle(gpu_host) &&
	       gpu_host[-1].free == gpu_host->gpus &&
	       gpu_host[-1].type == gpu_host->type &&
	       gpu_host->type != PLACE_MIXED &&
	       gpu_host[-1].gpus == gpu_host->gpus &&
	       gpu_host[-1].cpus == gpu_host->cpus &&
	       gpu_host[-1].memory_mib == gpu_host->memory_mib &&
	       !baseline->taken[index - 1] && !baseline->taken[index];
}

static u32 pick_gpu_host(const struct baseline *baseline,
			 const struct domain *scope, u32 gpus, u32 left)
{
	const struct placer *placer = baseline->attempt->placer;
	bool spread = gpus < baseline->attempt->job->gpus;
	u32 best = CLUSTER_NONE, scored = CLUSTER_NONE;
	double least = 0, own = 0;
	u64 tightest = 0;

	if (spread)
		count_racks(baseline, gpus);
	for (u32 i = scope->first; i < scope->end; i++) {
		const struct gpu_host *gpu_host = &placer->gpu_hosts[i];
		u64 fit = 2 * (gpu_host->free - baseline->taken[i]) +
			  gpu_host_is_idle(gpu_host);

		if (!is_open(baseline, i, gpus))
			continue;
		if (!i || scored != i - 1 || !is_like_last(baseline, i))
			own = score(baseline, i, gpus);
		scored = i;
		fit <<= 32;
		if (spread)
			fit |= rack_rank(&placer->domains[gpu_host->domain[1]],
					 left);
		else if (baseline->policy == PLACE_FGD && placer->fgd)
			fit = fgd_order(placer, gpu_host);
		if (isnan(own) ||
		    (best != CLUSTER_NONE &&
		     (own > least || (own == least && fit >= tightest))))
			continue;
		best = i;
		least = own;
		tightest = fit;
	}
	return best;
}

static bool take_pieces(struct baseline *baseline, const struct domain *scope)
{
	u32 left = baseline->attempt->job->gpus, start = 0;
	u32 gpus = baseline->attempt->placer->most_gpus;

	while (left && gpus) {
		u32 gpu_host;

		gpus = ina_min(gpus, left);
		gpu_host = pick_gpu_host(baseline, scope, gpus, left);
		if (gpu_host == CLUSTER_NONE) {
			gpus--;
			continue;
		}
		if (baseline->policy == PLACE_BUDDY) {
			cell_at(baseline, gpu_host, gpus, &start);
			baseline->cells[gpu_host] |= low_bits(gpus) << start;
		}
		baseline->taken[gpu_host] += gpus;
		left -= gpus;
	}
	return !left;
}

static void try_island(struct baseline *baseline, const struct domain *island)
{
	struct attempt *attempt = baseline->attempt;
	struct part *parts = NULL;
	u32 count = 0;

	if (!take_pieces(baseline, island)) {
		attempt->bandwidth_bound |= baseline->least_gbps > 0;
		return;
	}
	for (u32 i = island->first; i < island->end; i++)
		if (baseline->taken[i])
			*plan_append(parts, count) =
				(struct part){ i, baseline->taken[i] };
	if (count <= attempt->max_hosts)
		attempt->bandwidth_bound |=
			!place_offer_parts(attempt, parts, count);
	place_refine_order(attempt);
	free(parts);
}

void place_baseline(struct attempt *attempt, enum place_policy policy,
		    u64 **cells)
{
	const struct placer *placer = attempt->placer;
	struct baseline baseline = {
		.attempt = attempt,
		.policy = policy,
		.least_gbps = place_least_gbps(attempt->job),
		.taken = must_alloc(placer->gpu_host_count, sizeof(u32)),
		.cells = must_alloc(placer->gpu_host_count, sizeof(u64)),
	};

	for (u32 i = placer->tier_start[placer->tiers - 1];
	     i < placer->tier_start[placer->tiers] && !attempt->found; i++)
		try_island(&baseline, &placer->domains[i]);
	free(baseline.taken);
	*cells = baseline.cells;
}
