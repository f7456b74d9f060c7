// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Spreads a job over several hosts. Each domain is a scope. In those that need
 * the fewest hosts, it tries the shapes: the ways to divide the ranks.
 */
#include "internal.h"

/* Each backs off from the links that the last one overloaded. */
#define ROUNDS 12
#define ROUNDS_LARGE 4
#define LARGE_CLUSTER 2048
/* In sites and ranks looked at. A scope's first shape is tried in any case. */
#define TIER_WORK 60000

struct spread {
	struct attempt *attempt;
	u32 *room; /* less than the attempt's, where a link was too slow */
	u32 *sorted, count; /* the sites with room */
	u32 *grouped; /* those of each scope, from its first site's index */
	struct place_cost fewest;
	struct share *shares;
	u32 *sizes;

	struct domain *scope;
	u32 tier;
	long work;
	bool first_shape;
	u32 *failed, failed_count; /* domains that were overloaded */
};

static bool may_leave(const struct placer *placer, const struct site *site,
		      u32 tier)
{
	for (u32 below = 0; below < tier; below++)
		if (placer->domains[site->domain[below]].blocked)
			return false;
	return true;
}

static void group_sites(struct spread *spread, u32 tier)
{
	const struct placer *placer = spread->attempt->placer;

	for (u32 i = placer->tier_start[tier]; i < placer->tier_start[tier + 1];
	     i++)
		placer->domains[i].cursor = placer->domains[i].first;
	for (u32 i = 0; i < spread->count; i++) {
		const struct site *site = &placer->sites[spread->sorted[i]];
		struct domain *scope = &placer->domains[site->domain[tier]];

		if (may_leave(placer, site, tier))
			spread->grouped[scope->cursor++] = spread->sorted[i];
	}
	spread->tier = tier;
	spread->work = spread->attempt->fast_first ? TIER_WORK / 16 : TIER_WORK;
}

static bool fewest_in(const struct spread *spread, const struct domain *scope,
		      struct place_cost *fewest)
{
	return place_fewest(spread->attempt, spread->room,
			    spread->grouped + scope->first,
			    scope->cursor - scope->first, fewest);
}

static void note_overloads(struct spread *spread)
{
	const struct placer *placer = spread->attempt->placer;

	spread->attempt->bandwidth_bound = true;
	for (u32 i = 0; spread->first_shape && i < placer->visited_count; i++)
		if (place_overloaded(&placer->domains[placer->visited[i]],
				     spread->attempt->job))
			*plan_append(spread->failed, spread->failed_count) =
				placer->visited[i];
}

static bool shape_may_win(const struct spread *spread)
{
	struct attempt *attempt = spread->attempt;
	const struct place_cost *best = &attempt->cost;
	int sign;

	if (!attempt->found ||
	    place_compare_hosts(attempt->order, &spread->fewest, best) < 0)
		return true;
	sign = compare_numbers(place_shape_traffic(attempt, spread->sizes,
						   spread->fewest.hosts),
			       best->traffic[0]);
	/* A wider scope only adds ways that cross the tier below it. */
	return sign < 0 || (!sign && (spread->tier == 1 ||
				      best->traffic[spread->tier - 1] > 0));
}

static void try_shape(struct spread *spread)
{
	struct attempt *attempt = spread->attempt;
	const struct domain *scope = spread->scope;
	u32 hosts = spread->fewest.hosts, sites = scope->cursor - scope->first;

	/* Long shapes are seldom in the memo. */
	spread->work -= hosts > 64 ? attempt->job->gpus : hosts;
	if (shape_may_win(spread)) {
		spread->work -= sites + attempt->job->gpus;
		place_choose_sites(attempt, spread->room,
				   spread->grouped + scope->first, sites,
				   spread->sizes, hosts, spread->shares);
		if (!place_offer_shares(attempt, spread->shares, hosts))
			note_overloads(spread);
	}
	spread->first_shape = false;
}

/* Takes @slack from the first @count sizes in every way that keeps them sorted. */
static void try_shapes(struct spread *spread, u32 count, u32 slack)
{
	u32 *sizes = spread->sizes;

	if (!slack) {
		try_shape(spread);
		return;
	}
	while (count-- && (spread->first_shape || spread->work-- > 0)) {
		u32 next = count + 1 < spread->fewest.hosts ? sizes[count + 1] :
							      1;
		u32 size = sizes[count];

		for (u32 cut = fmin(slack, size - next); cut; cut--) {
			sizes[count] = size - cut;
			try_shapes(spread, count, slack - cut);
		}
		sizes[count] = size;
	}
}

/* Whatever fits any choice of so many hosts also fits the roomiest ones. */
static void try_scope(struct spread *spread, struct domain *scope)
{
	const struct site *sites = spread->attempt->placer->sites;
	u32 idle = spread->fewest.idle_opened, count = 0, total = 0;
	u32 wanted[2] = { spread->fewest.hosts - idle, idle };

	for (u32 i = scope->first; count < spread->fewest.hosts; i++) {
		u32 site = spread->grouped[i];

		if (!wanted[site_is_idle(&sites[site])])
			continue;
		wanted[site_is_idle(&sites[site])]--;
		spread->sizes[count++] = spread->room[site];
		total += spread->room[site];
	}
	spread->scope = scope;
	spread->first_shape = true;
	try_shapes(spread, count, total - spread->attempt->job->gpus);
}

/* Finds spread->fewest, or with @try tries the scopes that reach it. */
static void walk_scopes(struct spread *spread, bool try)
{
	const struct placer *placer = spread->attempt->placer;

	for (u32 tier = 1; tier < placer->tiers; tier++) {
		group_sites(spread, tier);
		for (u32 i = placer->tier_start[tier];
		     i < placer->tier_start[tier + 1]; i++) {
			struct place_cost own;
			int sign;

			if (!fewest_in(spread, &placer->domains[i], &own))
				continue;
			sign = place_compare_hosts(spread->attempt->order, &own,
						   &spread->fewest);
			if (sign < 0)
				spread->fewest = own;
			if (try && !sign)
				try_scope(spread, &placer->domains[i]);
		}
	}
}

/* Whether something was overloaded, and is now asked for less. */
static bool back_off(struct spread *spread, u32 round)
{
	const struct placer *placer = spread->attempt->placer;

	for (u32 i = 0; i < spread->failed_count; i++) {
		u32 index = spread->failed[i];

		if (index < placer->site_count && round < 2)
			spread->room[index] /= 2;
		else
			placer->domains[index].blocked = true;
	}
	return spread->failed_count;
}

static bool run_round(struct spread *spread, u32 round)
{
	struct attempt *attempt = spread->attempt;
	const struct place_cost *best = &attempt->cost;

	attempt->fast_first = round;
	free(spread->sorted);
	/* NOLINTNEXTLINE(*.Malloc): the caller still has the room */
	spread->sorted =
		place_sort_sites(attempt->placer, spread->room, &spread->count);
	spread->fewest.hosts = spread->fewest.idle_opened = CLUSTER_NONE;
	spread->failed_count = 0;
	walk_scopes(spread, false);
	if (spread->fewest.hosts == CLUSTER_NONE ||
	    (attempt->found &&
	     place_compare_hosts(attempt->order, best, &spread->fewest) < 0))
		return false;
	walk_scopes(spread, true);
	if (attempt->found &&
	    !place_compare_hosts(attempt->order, best, &spread->fewest))
		return false;
	return back_off(spread, round);
}

void place_spread(struct attempt *attempt)
{
	struct placer *placer = attempt->placer;
	double least = place_least_gbps(attempt->job);
	u32 sites = placer->site_count;
	u32 rounds = sites < LARGE_CLUSTER ? ROUNDS : ROUNDS_LARGE;
	struct spread spread = {
		.attempt = attempt,
		.room = must_alloc(sites, sizeof(u32)),
		.grouped = must_alloc(sites, sizeof(u32)),
		.sizes = must_alloc(sites, sizeof(u32)),
		.shares = must_alloc(sites, sizeof(struct share)),
	};

	memcpy(spread.room, attempt->room, sites * sizeof(u32));
	for (u32 i = 0; i < placer->tier_start[placer->tiers]; i++) {
		struct domain *domain = &placer->domains[i];

		domain->blocked = least > 0 &&
				  least > domain->spare_gbps + 1e-6;
		attempt->bandwidth_bound |= domain->blocked && i < sites &&
					    attempt->room[i];
	}
	for (u32 round = 0; round < rounds && run_round(&spread, round);
	     round++)
		;
	free(spread.failed);
	free(spread.sorted);
	free(spread.shares);
	free(spread.sizes);
	free(spread.grouped);
	free(spread.room);
}
