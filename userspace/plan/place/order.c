// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Which rank goes on which of the chosen hosts. */
#include "internal.h"

#define SWAP_RANKS_MAX 128
#define SWAP_PASSES 8

static int by_site(const void *left, const void *right)
{
	const struct share *a = left, *b = right;

	return compare_numbers(a->site, b->site);
}

/* Sizes with more factors of two go first, and so begin at a whole subcube. */
static int by_alignment(const void *left, const void *right)
{
	const struct share *a = left, *b = right;

	return __builtin_ctz(b->gpus) - __builtin_ctz(a->gpus) ?:
		       compare_numbers(b->gpus, a->gpus)       ?:
								 by_site(a, b);
}

static void lay_whole(const u32 *chain, const struct share *shares, u32 count,
		      u32 *sites)
{
	for (u32 i = 0; i < count; i++)
		for (u32 j = 0; j < shares[i].gpus; j++)
			sites[*chain++] = shares[i].site;
}

/* Cuts each share into powers of two, and lays the largest pieces first. */
static void lay_pieces(const u32 *chain, const struct share *shares, u32 count,
		       u32 *sites)
{
	for (u32 piece = CLUSTER_GPUS_MAX; piece; piece /= 2)
		for (u32 i = 0; i < count; i++)
			for (u32 j = 0; j < (shares[i].gpus & piece); j++)
				sites[*chain++] = shares[i].site;
}

static bool are_powers_of_two(const struct share *shares, u32 count)
{
	for (u32 i = 0; i < count; i++)
		if (shares[i].gpus & (shares[i].gpus - 1))
			return false;
	return true;
}

/* The server, rank 0, goes with the most ranks, and then the fastest link. */
static void put_server_first(const struct attempt *attempt,
			     struct share *shares, u32 count)
{
	const struct domain *links = attempt->placer->domains;

	for (u32 i = 1; i < count; i++) {
		struct share first = shares[0];

		if ((compare_numbers(shares[i].gpus, first.gpus) ?:
			     compare_numbers(links[shares[i].site].spare_gbps,
					     links[first.site].spare_gbps)) >
		    0) {
			shares[0] = shares[i];
			shares[i] = first;
		}
	}
}

bool place_offer_shares(struct attempt *attempt, struct share *shares,
			u32 count)
{
	enum place_collective collective = attempt->job->collective;
	u32 *sites = must_alloc(attempt->job->gpus, sizeof(*sites));
	bool cube = collective == PLACE_HALVING_DOUBLING, carried = false;

	qsort(shares, count, sizeof(*shares), cube ? by_alignment : by_site);
	if (collective == PLACE_PARAMETER_SERVER)
		put_server_first(attempt, shares, count);
	if (cube && !are_powers_of_two(shares, count)) {
		lay_pieces(attempt->chain, shares, count, sites);
		carried = place_offer(attempt, sites);
	}
	lay_whole(attempt->chain, shares, count, sites);
	carried |= place_offer(attempt, sites);
	free(sites);
	return carried;
}

static double cube_traffic(u32 ranks, const u32 *sites)
{
	struct partner partners[PLACE_DEGREE_MAX];
	double traffic = 0;

	for (u32 rank = 0; rank < ranks; rank++)
		for (u32 i = place_partners(ranks, rank, partners); i--;)
			if (sites[partners[i].rank] != sites[rank])
				traffic += partners[i].traffic;
	return traffic / 2;
}

static double cube_shape_traffic(const struct attempt *attempt,
				 const u32 *sizes, u32 count)
{
	struct share *shares = must_alloc(count, sizeof(*shares));
	u32 ranks = attempt->job->gpus;
	u32 *sites = must_alloc(ranks, sizeof(*sites));
	double traffic;

	for (u32 i = 0; i < count; i++)
		shares[i] = (struct share){ i, sizes[i] };
	qsort(shares, count, sizeof(*shares), by_alignment);
	lay_whole(attempt->chain, shares, count, sites);
	traffic = cube_traffic(ranks, sites);
	if (!are_powers_of_two(shares, count)) {
		lay_pieces(attempt->chain, shares, count, sites);
		traffic = fmin(traffic, cube_traffic(ranks, sites));
	}
	free(sites);
	free(shares);
	return traffic;
}

double place_shape_traffic(struct attempt *attempt, const u32 *sizes, u32 count)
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
	if (placer->memo[slot].shape != hash) {
		placer->memo[slot].shape = hash;
		placer->memo[slot].traffic =
			cube_shape_traffic(attempt, sizes, count);
	}
	return placer->memo[slot].traffic;
}

struct swaps {
	const struct placer *placer;
	u32 sites[SWAP_RANKS_MAX], degree[SWAP_RANKS_MAX];
	struct partner partners[SWAP_RANKS_MAX][PLACE_DEGREE_MAX];
};

/* The traffic of @rank if it were on @site, but for that with @other. */
static double strain(const struct swaps *swaps, u32 rank, u32 site, u32 other)
{
	const struct site *sites = swaps->placer->sites;
	double sum = 0;

	for (u32 i = 0; i < swaps->degree[rank]; i++) {
		const struct partner *partner = &swaps->partners[rank][i];
		u32 far = swaps->sites[partner->rank];

		if (far == site || partner->rank == other)
			continue;
		/* Racks only break ties. */
		sum += partner->traffic * 1024;
		if (sites[far].domain[1] != sites[site].domain[1])
			sum += partner->traffic;
	}
	return sum;
}

static bool swap_if_better(struct swaps *swaps, u32 a, u32 b)
{
	u32 here = swaps->sites[a], there = swaps->sites[b];

	if (here == there ||
	    strain(swaps, a, there, b) + strain(swaps, b, here, a) >=
		    strain(swaps, a, here, b) + strain(swaps, b, there, a))
		return false;
	swaps->sites[a] = there;
	swaps->sites[b] = here;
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
		swaps.sites[i] = attempt->sites[i];
		swaps.degree[i] = place_partners(ranks, i, swaps.partners[i]);
	}
	for (u32 pass = 0; better && pass < SWAP_PASSES; pass++) {
		better = false;
		for (u32 a = 0; a < ranks; a++)
			for (u32 b = 0; b < a; b++)
				better |= swap_if_better(&swaps, a, b);
	}
	place_offer(attempt, swaps.sites);
}
