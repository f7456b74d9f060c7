// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Which rank goes on which of the chosen hosts. */
#include <plan/place/state/state.h>

#include "collective.h"
#include "cost.h"
#include "order.h"

#define SWAP_RANKS_MAX 128
#define SWAP_PASSES 8

static int by_gpu_host(const void *left, const void *right)
{
	const struct part *a = left, *b = right;

	return compare_numbers(a->gpu_host, b->gpu_host);
}

/* Sizes with more factors of two go first, and so begin at a whole subcube. */
static int by_alignment(const void *left, const void *right)
{
	const struct part *a = left, *b = right;

	return __builtin_ctz(b->gpus) - __builtin_ctz(a->gpus) ?:
		       compare_numbers(b->gpus, a->gpus)       ?:
		       by_gpu_host(a, b);
}

static void lay_whole(const u32 *chain, const struct part *parts, u32 count,
		      u32 *gpu_hosts)
{
	for (u32 i = 0; i < count; i++)
		for (u32 j = 0; j < parts[i].gpus; j++)
			gpu_hosts[*chain++] = parts[i].gpu_host;
}

/* Cuts each share into powers of two, and lays the largest pieces first. */
static void lay_pieces(const u32 *chain, const struct part *parts, u32 count,
		       u32 *gpu_hosts)
{
	for (u32 piece = CLUSTER_GPUS_MAX; piece; piece /= 2)
		for (u32 i = 0; i < count; i++)
			for (u32 j = 0; j < (parts[i].gpus & piece); j++)
				gpu_hosts[*chain++] = parts[i].gpu_host;
}

static bool are_powers_of_two(const struct part *parts, u32 count)
{
	for (u32 i = 0; i < count; i++)
		if (parts[i].gpus & (parts[i].gpus - 1))
			return false;
	return true;
}

/* The server, rank 0, goes with the most ranks, and then the fastest link. */
static void put_server_first(const struct attempt *attempt, struct part *parts,
			     u32 count)
{
	const struct domain *links = attempt->placer->domains;

	for (u32 i = 1; i < count; i++) {
		struct part first = parts[0];

		if ((compare_numbers(parts[i].gpus, first.gpus) ?:
								  compare_numbers(
					  links[parts[i].gpu_host].spare_gbps,
					  links[first.gpu_host].spare_gbps)) > 0) {
			parts[0] = parts[i];
			parts[i] = first;
		}
	}
}

bool place_offer_parts(struct attempt *attempt, struct part *parts, u32 count)
{
	enum place_collective collective = attempt->job->collective;
	u32 *gpu_hosts = must_alloc(attempt->job->gpus, sizeof(*gpu_hosts));
	bool cube = collective == PLACE_HALVING_DOUBLING, carried = false;

	qsort(parts, count, sizeof(*parts), cube ? by_alignment : by_gpu_host);
	if (collective == PLACE_PARAMETER_SERVER)
		put_server_first(attempt, parts, count);
	if (cube && !are_powers_of_two(parts, count)) {
		lay_pieces(attempt->chain, parts, count, gpu_hosts);
		carried = place_offer(attempt, gpu_hosts);
	}
	lay_whole(attempt->chain, parts, count, gpu_hosts);
	carried |= place_offer(attempt, gpu_hosts);
	free(gpu_hosts);
	return carried;
}

static double cube_traffic(u32 ranks, const u32 *gpu_hosts)
{
	struct partner partners[PLACE_DEGREE_MAX];
	double traffic = 0;

	for (u32 rank = 0; rank < ranks; rank++)
		for (u32 i = place_partners(ranks, rank, partners); i--;)
			if (gpu_hosts[partners[i].rank] != gpu_hosts[rank])
				traffic += partners[i].traffic;
	return traffic / 2;
}

static double cube_split_traffic(const struct attempt *attempt,
				 const u32 *sizes, u32 count)
{
	struct part *parts = must_alloc(count, sizeof(*parts));
	u32 ranks = attempt->job->gpus;
	u32 *gpu_hosts = must_alloc(ranks, sizeof(*gpu_hosts));
	double traffic;

	for (u32 i = 0; i < count; i++)
		parts[i] = (struct part){ i, sizes[i] };
	qsort(parts, count, sizeof(*parts), by_alignment);
	lay_whole(attempt->chain, parts, count, gpu_hosts);
	traffic = cube_traffic(ranks, gpu_hosts);
	if (!are_powers_of_two(parts, count)) {
		lay_pieces(attempt->chain, parts, count, gpu_hosts);
		traffic = fmin(traffic, cube_traffic(ranks, gpu_hosts));
	}
	free(gpu_hosts);
	free(parts);
	return traffic;
}

double place_split_traffic(struct attempt *attempt, const u32 *sizes, u32 count)
{
	struct placer *placer = attempt->placer;
	u64 hash = count;
	u32 slot;

	if (attempt->job->collective != PLACE_HALVING_DOUBLING)
		return place_least_traffic(attempt->job, count, sizes[0]);
	for (u32 i = 0; i < count; i++)
		hash = (hash ^ hash >> 29 ^ sizes[i] << 20) *
		       0x9e3779b97f4a7c15ULL;
	slot = (hash >> 32) % PLACE_MEMO;
	if (placer->memo[slot].split != hash) {
		placer->memo[slot].split = hash;
		placer->memo[slot].traffic =
			cube_split_traffic(attempt, sizes, count);
	}
	return placer->memo[slot].traffic;
}

struct swaps {
	const struct placer *placer;
	u32 gpu_hosts[SWAP_RANKS_MAX], degree[SWAP_RANKS_MAX];
	struct partner partners[SWAP_RANKS_MAX][PLACE_DEGREE_MAX];
};

/*
 * The weighted traffic of @rank if it were on @gpu_host, without that to the
 * rank @other.
 */
static double rank_traffic(const struct swaps *swaps, u32 rank, u32 gpu_host,
			   u32 other)
{
	const struct gpu_host *gpu_hosts = swaps->placer->gpu_hosts;
	double sum = 0;

	for (u32 i = 0; i < swaps->degree[rank]; i++) {
		const struct partner *partner = &swaps->partners[rank][i];
		u32 far = swaps->gpu_hosts[partner->rank];

		if (far == gpu_host || partner->rank == other)
			continue;
		/* Racks only break ties. */
		sum += partner->traffic * 1024;
		if (gpu_hosts[far].domain[1] != gpu_hosts[gpu_host].domain[1])
			sum += partner->traffic;
	}
	return sum;
}

static bool swap_if_better(struct swaps *swaps, u32 a, u32 b)
{
	u32 here = swaps->gpu_hosts[a], there = swaps->gpu_hosts[b];

	if (here == there || rank_traffic(swaps, a, there, b) +
					     rank_traffic(swaps, b, here, a) >=
				     rank_traffic(swaps, a, here, b) +
					     rank_traffic(swaps, b, there, a))
		return false;
	swaps->gpu_hosts[a] = there;
	swaps->gpu_hosts[b] = here;
	return true;
}

void place_swap_ranks(struct attempt *attempt)
{
	u32 ranks = attempt->job->gpus;
	struct swaps swaps;
	bool better = true;

	if (ranks > SWAP_RANKS_MAX)
		return;
	swaps.placer = attempt->placer;
	for (u32 i = 0; i < ranks; i++) {
		swaps.gpu_hosts[i] = attempt->gpu_hosts[i];
		swaps.degree[i] = place_partners(ranks, i, swaps.partners[i]);
	}
	for (u32 pass = 0; better && pass < SWAP_PASSES; pass++) {
		better = false;
		for (u32 a = 0; a < ranks; a++)
			for (u32 b = 0; b < a; b++)
				better |= swap_if_better(&swaps, a, b);
	}
	place_offer(attempt, swaps.gpu_hosts);
}
